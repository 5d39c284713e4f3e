// Which recorded calls changed the server, and which answers they may have changed. A recording cannot prove either,
// so these are guesses, and they lean towards a loud miss over an answer that was never earned.
import { isObject, type JsonObject, spelled, tryParse, valueAt } from "../../../base/json.ts";
import { splitNames } from "../../../tools/search/words.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { resultText } from "../../../trace/mcp-messages.ts";

export type Effect = "reads" | "writes" | "unknown";

/** A call, as far as the guesses need it. */
export interface Subject {
  tool: string;
  args: JsonObject;
  result?: JsonObject;
}

const words = (text: string): Set<string> => new Set(text.split(" "));
const READS = words(
  "get list read search find fetch show describe view lookup status diff count poll select",
);
const REMOVES = words("delete remove clear drop move rename close archive cancel reset unassign");
const WRITES = REMOVES.union(
  words(
    "create add write update set put edit insert save store append send post push commit merge upload patch",
  ),
);
const STATEMENT =
  /^\s*(select(?=\s)|insert(?=\s+into)|update(?=\s+\S+\s+set)|delete(?=\s+from)|(?:create|drop)(?=\s+table))/i;
const ADDRESS = /(?:^|\s)(?:path|file|filename|id|name|key|uri|url|number)$/;

/** The annotation decides. Servers from before annotations are read by the verb in the tool's name. */
export function effectOf({ tool, args }: Subject, definition: JsonObject | undefined): Effect {
  const hint = valueAt(definition, ["annotations", "readOnlyHint"]);
  if (hint === true || args.dryRun === true || args.dry_run === true) return "reads";
  const statement = [args.sql, args.query].map((text) =>
    typeof text === "string" && STATEMENT.exec(text)?.[1]
  )
    .find(Boolean);
  const verb = wordsOf(statement || tool).find((word) => READS.has(word) || WRITES.has(word));
  if (hint === false && !statement) return "writes";
  return verb === undefined ? "unknown" : READS.has(verb) ? "reads" : "writes";
}

/** Both name what they act on by the same argument, such as `path` or `id`, and it is not the same thing. */
export function actsElsewhere(write: Subject, read: Subject): boolean {
  return Object.keys(read.args).some((key) => {
    const [a, b] = [write.args[key], read.args[key]];
    if (a == null || b == null || isObject(a) || Array.isArray(a) || !ADDRESS.test(wordsOf(key).join(" "))) {
      return false;
    }
    // "." and "./a" hold "a".
    const [one = "", other = ""] = [a, b].map((value) =>
      `${spelled(value)}/`.replace(/^\.\//, "").replace(/[\\/]+/g, "/")
    );
    return !one.startsWith(other) && !other.startsWith(one);
  });
}

/** For an answer that was seen on only one side of the write, so that no change shows the link. */
export function mayAffect(write: Subject, read: Subject): boolean {
  if (actsElsewhere(write, read)) return false;
  const [written, asked] = [textsIn(write.args), textsIn(read.args)];
  const answer = resultText(read.result ?? {});
  const seen = [...asked, answer, ...textsIn(read.result?.structuredContent)];
  if (written.some((text) => seen.some((other) => other.includes(text)))) return true;
  const made = [...written, resultText(write.result ?? {})];
  if (asked.some((text) => made.some((other) => other.includes(text)))) return true;
  if (sharesNoun(write.tool, read.tool)) return true;
  // A list of everything shows any write, and no list shows what was removed from it.
  const seesAll = asked.length === 0 &&
    !Object.keys(read.args).some((key) => ADDRESS.test(wordsOf(key).join(" ")));
  return (seesAll || wordsOf(write.tool).some((word) => REMOVES.has(word))) &&
    holdsList(read.result?.structuredContent ?? tryParse(answer));
}

/** After the verb, since what stands before it is often the prefix of all of a server's tools. */
function sharesNoun(a: string, b: string): boolean {
  const [one, other] = [a, b].map((name) => {
    const all = wordsOf(name);
    const verb = all.findIndex((word) => READS.has(word) || WRITES.has(word));
    const nouns = verb === all.length - 1 ? all.slice(0, -1) : all.slice(verb + 1);
    return new Set(nouns.map((noun) => noun.replace(/(?:ies|y|s)$/, "")).filter((noun) => noun.length > 2));
  });
  return !one!.isDisjointFrom(other!);
}

function wordsOf(name: string): string[] {
  return splitNames(name).toLowerCase().split(/[^\p{L}\d]+/u).filter(Boolean);
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return value.length > 2 && value !== REDACTED ? [value] : [];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

function holdsList(value: unknown): boolean {
  return Array.isArray(value) || (isObject(value) && Object.values(value).some(Array.isArray));
}
