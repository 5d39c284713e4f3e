import { reasonOf, UserError } from "../../base/errors.ts";
import { DEFAULT_MAX_DEPTH, type JsonObject, nestsDeeperThan, tryParse } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { parseExact } from "../../base/exact-json.ts";
import { branchesOfArgument, choicesOf, typeOfValue, typesOf } from "../../schema/branches.ts";

/** By key: the text of `key=text`, or the value of `key:=JSON`. */
export type Pairs = Map<string, { text: string } | { value: unknown }>;

/** Needs no schema, so bad usage is refused before a server is started. */
export function parsePairs(words: readonly string[]): Pairs {
  const pairs: Pairs = new Map();
  for (const word of words) {
    const [, key, colon, text] = /^([^=]*?)(:?)=(.*)$/s.exec(word) ?? [];
    if (!key || text === undefined || key.startsWith("{")) {
      throw new UserError(`The argument ${quote(word)} is not in the form key=value or key:=JSON.`);
    }
    if (pairs.has(key)) {
      throw new UserError(
        `The argument ${quote(key)} is given twice. Write a list as JSON: ${key}='["a","b"]'.`,
      );
    }
    pairs.set(key, colon ? { value: parseJson(key, text) } : { text });
  }
  return pairs;
}

export function typeArguments(pairs: Pairs, inputSchema: unknown): JsonObject {
  return Object.fromEntries(Array.from(pairs, ([key, given]) => [
    key,
    "value" in given ? given.value : typed(key, given.text, branchesOfArgument(inputSchema, key)),
  ]));
}

/** Text that fits no branch stays text, so that the server's own complaint about it shows. */
function typed(key: string, text: string, branches: JsonObject[]): unknown {
  const parsed = tryParse(text);
  if (parsed === undefined || typeof parsed === "string") return text;
  const type = typeOfValue(parsed);
  const types = branches.flatMap(typesOf);
  const fits = types.includes(type) || (type === "integer" && types.includes("number"));
  const fitsAsText = branches.some((branch) =>
    typesOf(branch).includes("string") && (choicesOf(branch)?.includes(text) ?? true)
  );
  const structured = type === "object" || type === "array";
  return fits && (structured || !fitsAsText) ? parseJson(key, text) : text;
}

function parseJson(key: string, text: string): unknown {
  if (nestsDeeperThan(text, DEFAULT_MAX_DEPTH)) {
    throw new UserError(
      `The argument ${quote(key)} is nested over the limit of ${DEFAULT_MAX_DEPTH} levels.`,
    );
  }
  try {
    return parseExact(text);
  } catch (error) {
    throw new UserError(
      `The argument ${quote(key)} is not JSON: ${reasonOf(error)}. For text, write ${key}=….`,
    );
  }
}
