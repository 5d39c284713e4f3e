import { isObject, tryParse } from "../../../base/json.ts";
import type { Random } from "../../../base/random.ts";

const WORDS = [
  ...[
    "",
    " ",
    "__proto__",
    "constructor",
    "toString",
    "length",
    "-1",
    "1e999",
    "NaN",
    "null",
    "0",
    "..",
    "#",
  ],
  ...[
    "\0",
    "\ud800",
    "\uFEFF",
    "\u2028",
    "\r\n",
    "\n\n",
    "\x1b[2J",
    "横浜😀",
    "%",
    "%E0%A4",
    "%00",
    "\\",
    '"',
    "'",
  ],
  ...[
    "{",
    "}",
    "[",
    "]",
    "(",
    "<",
    "{{",
    "}}",
    "{{arguments}}",
    "(a+)+$",
    "(?<",
    "*a",
    "&a ",
    "!!binary ",
    "- ",
  ],
  ...[": ", "? ", "---\n", "/*", "//", "```", "=", "&", ",", "\t", "#/", "9999-99-99T99:99:99Z", "<script>"],
];
const KEYS = [
  ...[
    "__proto__",
    "constructor",
    "toString",
    "toJSON",
    "then",
    "length",
    "",
    "type",
    "$ref",
    "$id",
    "$regex",
  ],
  ...[
    "enum",
    "const",
    "items",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "required",
    "properties",
    "pattern",
    "default",
  ],
  ...["minItems", "minLength", "minimum", "multipleOf", "format", "additionalProperties", "_meta", "error"],
];
const VALUES = [
  ...[
    "null",
    "true",
    "false",
    "0",
    "-1",
    "0.5",
    "4294967296",
    "1e21",
    "-1e308",
    "[]",
    "{}",
    "[null]",
    "[[]]",
  ],
  ...[
    "[{}]",

    '{"__proto__":{"a":1}}',
    '{"$ref":"#"}',
    '{"length":1e9}',
    '["a",1]',
  ],
];
/** Stands for nesting that `JSON.stringify` could not write. */
const DEEP = /"@deep(\d+)"/g;

type Holder = Record<string, unknown>;

/** One to three changes. Most keep JSON valid, so that they get past the syntax to the code behind it. */
export function mutate(text: string, random: Random): string {
  for (let left = random.int(1, 3); left > 0; left--) text = mutateOnce(text, random);
  return text.replace(DEEP, (_, depth) => '{"a":['.repeat(depth / 2) + "]}".repeat(depth / 2));
}

function mutateOnce(text: string, random: Random): string {
  if (random.next() < 0.12 || text.length > 2 ** 19) return mutateText(text, random);
  const value = tryParse(text);
  if (typeof value === "object" && value) return JSON.stringify(mutateValue(value, random));
  // JSON Lines and event streams.
  const lines = [...text.matchAll(/(?<=^(?:data: ?)?)\{.*\}$/gm)].filter(([line]) => tryParse(line));
  if (lines.length === 0) return mutateText(text, random);
  const { 0: line, index } = random.pick(lines);
  return text.slice(0, index) + mutateOnce(line, random) + text.slice(index + line.length);
}

function mutateValue(root: unknown, random: Random): unknown {
  const box = { root };
  const places: [Holder, string][] = [[box, "root"]];
  for (const [holder, key] of places) {
    const value = holder[key];
    if (typeof value !== "object" || value === null) continue;
    for (const name of Object.keys(value)) places.push([value as Holder, name]);
  }
  // Bodies within rows are few, and hold most of what is parsed.
  const nested = places.filter(([holder, key]) => typeof holder[key] === "string" && /\{"/.test(holder[key]));
  const inside = nested.length > 0 && random.next() < 0.6;
  const [holder, key] = random.pick(inside ? nested : places);
  const [other, otherKey] = random.pick(places);
  const old = holder[key];
  const odd = (): unknown =>
    random.next() < 0.15
      ? { toString: 1 }
      : random.next() < 0.3
      ? random.pick(WORDS)
      : JSON.parse(random.pick(VALUES));
  const choice = random.int(0, 11);
  if (typeof old === "string" && (inside || choice < 3)) holder[key] = mutateOnce(old, random);
  else if (isObject(old) && choice < 4) {
    const name = random.next() < 0.5 ? otherKey : random.pick(KEYS);
    Object.defineProperty(old, name, { value: odd(), enumerable: true, writable: true, configurable: true });
  } else if (Array.isArray(old) && choice < 4) old.push(...structuredClone(old), ...choice ? [] : [odd()]);
  else if (choice === 4 && holder !== box) delete holder[key];
  else if (choice === 5) holder[key] = structuredClone(other[otherKey]);
  else if (choice === 6) {
    holder[key] = random.next() < 0.5 ? [old] : `@deep${random.pick([180, 900, 20_000])}`;
  } else holder[key] = odd();
  return box.root;
}

export function mutateText(text: string, random: Random): string {
  const start = random.int(0, text.length);
  const end = Math.min(text.length, start + random.pick([1, 2, 8, 60]));
  const [before, piece, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
  const word = random.pick(WORDS);
  // A long run is what makes a pattern backtrack, or a parser recurse.
  const run = (unit: string): string => unit.repeat(Math.ceil(50_000 / (unit.length || 1)));
  return random.pick([
    () => before,
    () => before + after,
    () => word,
    () => before + word + after,
    () => before + word + piece + after,
    () => before + text.slice(random.int(0, text.length)),
    () => before + run(random.next() < 0.5 ? word : piece) + after,
  ])();
}
