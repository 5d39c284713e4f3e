// Values that change by themselves, known by their shape.

const DAY_MS = 24 * 60 * 60_000;
const TIME = String.raw`\d{1,2}:\d\d:\d\d(?:[.,]\d+)?`;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const SHAPES = new RegExp(
  [
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
    String.raw`\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|[+-]\d\d:?\d\d))?`,
    // As JavaScript, HTTP and Git write a time.
    String
      .raw`\b[a-z]{3},? (?:${MONTH} +\d\d?|\d\d? ${MONTH})(?: \d{4})? ${TIME}(?: \d{4})?(?: GMT)?(?: ?[+-]\d{4})?(?: \([\w ]{1,50}\))?`,
    String.raw`\b(?:\d\d?/\d\d?/\d{4},? )?${TIME}(?:\s[AP]M)?`,
    String.raw`\b\d{1,9}(?:\.\d+)? ?(?:ms|µs)\b`,
  ].join("|"),
  "gi",
);
const DATE = /\b\d{4}-\d\d-\d\d\b/g;
const EPOCH = /\b(?:\d{13}|\d{10}(?:\.\d+)?)\b/g;
const CLOCK_KEY =
  /(?:^|_)(?:time|timestamp|ts|at|now|elapsed|took|latency|uptime|mtime|atime|ctime)(?:_?ms)?$/i;
const REQUEST_KEY = /^(?:request|trace|correlation|span)_?id$/i;

/** Whether two values of one key differ only in times, durations and random ids. */
export function differOnlyByChance(key: string, recorded: unknown, live: unknown): boolean {
  if (typeof recorded !== typeof live) return false;
  if (typeof live === "number") {
    return isNow(live) || CLOCK_KEY.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, "_"));
  }
  if (typeof recorded !== "string" || typeof live !== "string") return false;
  if (REQUEST_KEY.test(key)) return true;
  const tellsTime = live.match(EPOCH)?.every((digits) => isNow(Number(digits)));
  const [was = "", is = ""] = [recorded, live].map((text) =>
    (tellsTime ? text.replace(EPOCH, "\0") : text).replace(SHAPES, "\0")
  );
  // A date alone is data, unless it is today's.
  const isToday = is.match(DATE)?.every((date) =>
    Math.abs(Date.parse(date) + DAY_MS / 2 - Date.now()) < 1.1 * DAY_MS
  );
  return was === is || (isToday === true && was.replace(DATE, "") === is.replace(DATE, ""));
}

/** In seconds or milliseconds since 1970. */
function isNow(number: number): boolean {
  return [number, number * 1000].some((ms) => Math.abs(ms - Date.now()) < 10 * 60_000);
}

/** Whether a line differs from the live ones only in the words in which they differ from each other. */
export function differsOnlyWhereTheyDo(recorded: string, lives: string[]): boolean {
  const [was, first, ...others] = [recorded, ...lives].map((line) => line.split(/\s+/));
  if (others.some((words) => words.length !== first!.length)) return true;
  return was!.length === first!.length &&
    was!.every((word, i) =>
      differOnlyByChance("", word, first![i]) || word === first![i] ||
      others.some((words) => words[i] !== first![i])
    );
}
