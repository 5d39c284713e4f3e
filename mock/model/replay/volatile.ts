// What differs between two runs of one program: ids, dates, timings, ports and the folders that it runs in.

export interface Volatile {
  kind: keyof typeof KINDS;
  value: string;
}

const MONTH =
  "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\\.?";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:day|sday|nesday|rsday|urday)?";
const CLOCK =
  "\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?(?: ?[AaPp][Mm])?(?:Z| ?(?:UTC|GMT)?[+-]\\d\\d:?\\d\\d| (?:UTC|GMT|[A-Z]{1,2}[SD]T|CET)\\b)?";
const DATE = [
  "\\d{4}[-/]\\d\\d?[-/]\\d\\d?",
  "\\d\\d?[/.]\\d\\d?[/.]\\d{4}",
  `${MONTH} {1,2}${DAY},?(?: ${CLOCK})? \\d{4}`,
  `${DAY} ${MONTH},? \\d{4}`,
  "\\d{4}年\\d\\d?月\\d\\d?日",
].join("|");
/** Where systems and CI services keep homes, checkouts and temporary files. `/api/users` is no such path. */
const ROOTS = "home|Users|root|tmp|private|var|mnt|media|Volumes|opt|srv|data|app|src|code|repo|project|" +
  "work|workspaces?|builds?|github|runner|__w|ci|agent|drone|codebuild";
const SEGMENT = "[\\p{L}\\p{N}_.@+~%-]*[\\p{L}\\p{N}_]";

const KINDS = {
  path:
    `(?:(?<![\\w/.~:-])|(?<=file://))/(?:${ROOTS})(?![\\w.-])(?:/${SEGMENT})*|\\b[A-Za-z]:(?:(?:\\\\\\\\?|/)${SEGMENT})+`,
  id: "(?<![\\da-fA-F])[\\da-fA-F]{8}(?:-[\\da-fA-F]{4}){3}-[\\da-fA-F]{12}|" +
    "(?<![^\\W_])(?=\\d{0,63}[a-f])(?=[a-f]{0,63}\\d)[\\da-f]{8,64}(?![^\\W_])|" +
    "(?<=\\b[a-z]{2,12}_)(?=\\w{0,63}\\d)(?=\\w{0,63}[A-Za-z])[A-Za-z\\d]{16,64}\\b|" +
    "\\b0[1-7][\\dA-HJKMNP-TV-Z]{24}\\b|(?<=\\bat )0x[\\da-f]{6,16}\\b|" +
    "(?<=\\b(?:[Cc]hunk|[Rr]equest|[Ss]ession|[Tt]race|[Rr]un|[Cc]all)[ _-]?(?:ID|[Ii]d)[:=] ?)[\\w-]{4,64}",
  date: `(?<![\\w-])(?:${WEEKDAY},? )?(?:${DATE})(?:(?:T|,? (?:at )?)${CLOCK})?(?!\\d)` +
    `(?: \\([A-Z][A-Za-z ]{1,40} Time\\))?(?:,? \\(${WEEKDAY}\\))?|(?<=\\b[Tt]ime(?: is|:) )${CLOCK}|` +
    `(?<![\\w:])(?=\\d\\d?:\\d\\d:\\d\\d(?![\\d:]))${CLOCK}|` +
    "(?<![\\w.])1[6-9]\\d{8}(?:\\d{3}|\\.\\d{3,9})(?!\\w)|" +
    // A number of ten digits may as well be a price.
    "(?<=(?:[Tt]ime|[Tt]imestamp|[Ee]poch|[Nn]ow|at|ts)\\b.{1,6})(?<![\\w.])1[6-9]\\d{8}(?!\\w)",
  duration: "(?<=\\b(?:[Tt]ook|[Ee]lapsed|[Dd]uration|[Ll]atency|Wall time|(?:ed|[Dd]one) in):? )" +
    "\\d{1,9}(?:\\.\\d{1,18})? ?(?:ms|s|seconds?|milliseconds?)\\b",
  port: "(?<=(?:localhost|127\\.0\\.0\\.1|\\[::1\\]):)\\d{2,5}",
};
const VOLATILE = new RegExp(
  Object.entries(KINDS).map(([kind, source]) => `(?<${kind}>${source})`).join("|"),
  "gu",
);

/** Members whose number is a time or a timing, and those whose value is made anew for each run. */
const TIME_KEY = /time|date|elapsed|duration|latency|took|^(?:ts|now|created|updated|expires)$|_at$|_ms$/i;
const RUN_ID_KEY = /^(?:request|session|trace|span|run|call|tool_?call|correlation)[_-]?id$|^(?:nonce|pid)$/i;
const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders)\/|\/_?Temp\//i;
/** A name such as mktemp and its like make. */
const RANDOM_NAME =
  /^\.?te?mp[\w.-]{6}|\d[A-Za-z]+\d|[a-z]\d+[a-z]|[-_.](?=[a-z]*[A-Z\d])[A-Za-z\d]{6}(?:\.|$)|\d{5}|^pytest-\d/;
const DATA_ROOT = /^\/(?:data|srv|opt|mnt|media|Volumes|app|var(?!\/(?:tmp|folders|lib\/jenkins)))\//;
const EXTENSION = /(?<=.)\.[a-z][a-z\d]{0,4}$/;

/** The text with `<date>` and the like in place of each volatile value, and those values. Blank space is evened out. */
export function masked(text: string, folder?: string): { text: string; values: Volatile[] } {
  const values: Volatile[] = [];
  const rest = withKnownRoot(text, folder).replace(VOLATILE, (value, ...more) => {
    const groups = more.at(-1) as Record<string, string | undefined>;
    const kind = (Object.keys(KINDS) as Volatile["kind"][]).find((kind) => groups[kind] !== undefined)!;
    values.push({ kind, value: kind === "path" ? value.replace(/^\/workspace\/~here(?=\/)/, "") : value });
    return `<${kind}>`;
  });
  return { text: rest.replace(/\s+/g, " ").trim(), values };
}

/** A folder in an unusual place is a path too. */
function withKnownRoot(text: string, folder: string | undefined): string {
  if (!folder?.startsWith("/") || folder === "/" || new RegExp(`^/(?:${ROOTS})(?:/|$)`).test(folder)) {
    return text;
  }
  return text.replaceAll(folder, `/workspace/~here${folder}`);
}

export function isVolatileMember(key: string, recorded: unknown, got: unknown): boolean {
  if (typeof recorded !== typeof got || typeof got === "object") return false;
  if (RUN_ID_KEY.test(key)) return true;
  if (typeof got !== "number" || !(TIME_KEY.test(key) || /[a-z](?:At|Ms)$/.test(key))) return false;
  return /elapsed|duration|latency|took/i.test(key) || (got > 1e9 && (recorded as number) > 1e9);
}

/** Whether two paths are one place in two runs. `folder` is where this run is. */
export function isSamePlace(recorded: string, got: string, folder?: string): boolean {
  const [was, is, here] = [recorded, got, folder ?? "/"].map((path) => path.replace(/\\+/g, "/")) as string[];
  const isBelow = (path: string): boolean => here !== "/" && `${path}/`.startsWith(`${here}/`);
  const [before, after] = [was!.split("/"), is!.split("/")];
  const isTemporary = TEMPORARY.test(was!) && TEMPORARY.test(is!);
  const isSameName = (a = "", b = ""): boolean =>
    a === b || (isTemporary && RANDOM_NAME.test(a) && RANDOM_NAME.test(b) &&
      EXTENSION.exec(a)?.[0] === EXTENSION.exec(b)?.[0]);
  if (isBelow(is!)) {
    const own = after.slice(here!.split("/").length);
    if (isBelow(was!) && before.length !== after.length) return false;
    if (own.length === 0) return !EXTENSION.test(before.at(-1)!) || before.at(-1) === after.at(-1);
    return own.every((name, index) => isSameName(before.at(index - own.length), name));
  }
  // Within one tree that is no home and no temporary folder, only the same path is the same place.
  if (before[1] === after[1] && DATA_ROOT.test(is!)) return false;
  if (isSameName(before.at(-1), after.at(-1))) return true;
  const areFolders = !EXTENSION.test(before.at(-1)!) && !EXTENSION.test(after.at(-1)!);
  // Two folders side by side are two places. Two with nothing in common at their ends are two checkouts.
  return areFolders && !isSameName(before.at(-2), after.at(-2));
}
