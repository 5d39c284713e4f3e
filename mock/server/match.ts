import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import * as z from "zod";
import { reasonOf } from "../../base/errors.ts";
import { magnitudeOf } from "../../base/exact-json.ts";
import { formatPath, isObject, isRawNumber, type JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";

export type Path = (string | number)[];

export interface Difference {
  path: Path;
  /** In words: `7`, `text that matches "^Crash"`, `nothing`. */
  wanted: string;
  /** Undefined where the value has nothing at the path. */
  got: unknown;
}

/**
 * Where a value departs from a pattern. An object matches one that has at least its keys, or with `exact` no others.
 * A list matches one of the same length. Keys that start with `$` are operators, and `$$name` is the key `$name`.
 */
export function differences(pattern: unknown, value: unknown, exact = false, path: Path = []): Difference[] {
  const differs = (wanted: string): Difference[] => [{ path, wanted, got: value }];
  if (Array.isArray(pattern)) {
    if (!Array.isArray(value) || value.length !== pattern.length) return differs(quote(pattern));
    return pattern.flatMap((item, i) => differences(item, value[i], exact, [...path, i]));
  }
  if (!isObject(pattern)) {
    return pattern === value || (typeof pattern !== "string" && compare(value, pattern) === 0)
      ? []
      : differs(quote(pattern));
  }

  const keys = Object.keys(pattern);
  if (keys.some(isOperator)) {
    return keys.flatMap((key) => {
      const { holds, words } = OPERATORS[key]!;
      return holds(pattern[key] as never, value) ? [] : differs(words(pattern[key] as never));
    });
  }
  if (!isObject(value)) return differs(quote(pattern));
  const named = keys.map((key) => key.replace(/^\$\$/, "$"));
  const found = named.flatMap((name, i) =>
    differences(pattern[keys[i]!], Object.hasOwn(value, name) ? value[name] : undefined, exact, [
      ...path,
      name,
    ])
  );
  if (!exact) return found;
  const known = new Set(named);
  const further = Object.keys(value).filter((key) => !known.has(key));
  return [...found, ...further.map((key) => ({ path: [...path, key], wanted: "nothing", got: value[key] }))];
}

export function matches(pattern: unknown, value: unknown, exact = false): boolean {
  return differences(pattern, value, exact).length === 0;
}

/** `arguments.id: expected 7, got 8`. */
export function describeDifference({ path, wanted, got }: Difference, root = "arguments"): string {
  return `${formatPath([root, ...path])}: expected ${wanted}, got ${
    got === undefined ? "nothing" : quote(got)
  }`;
}

/** The pattern for a value as it is, such as recorded arguments, whose own `$` keys are no operators. */
export function literal<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(literal) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map((
    [key, item],
  ) => [key[0] === "$" ? `$${key}` : key, literal(item)]);
  return Object.fromEntries(entries);
}

/** The one value that a pattern spells out, or undefined where it has an operator. */
export function valueOfPattern(pattern: unknown): unknown {
  if (!Array.isArray(pattern) && !isObject(pattern)) return pattern;
  const entries = Object.entries(pattern).map(([key, item]) => [key, valueOfPattern(item)] as const);
  if (entries.some(([key, item]) => isOperator(key) || item === undefined)) return undefined;
  if (Array.isArray(pattern)) return entries.map(([, item]) => item);
  return Object.fromEntries(entries.map(([key, item]) => [key.replace(/^\$\$/, "$"), item]));
}

/** A zod check for a field that holds a pattern. `differences` takes only patterns that have passed it. */
export function checkPattern(pattern: unknown, context: z.RefinementCtx): void {
  for (const { path, message } of problemsIn(pattern, [])) {
    context.addIssue({ code: "custom", path, message });
  }
}

/** A pattern for a tool's arguments. */
export const ARGUMENTS_PATTERN: z.ZodType<JsonObject, JsonObject> = z.record(z.string(), z.unknown())
  .superRefine(checkPattern);

interface Operator {
  /** What the operand must be. A `pattern` is checked in turn. */
  takes: keyof typeof OPERANDS;
  holds(operand: never, value: unknown): boolean;
  words(operand: never): string;
}

const OPERANDS = {
  "text": z.string(),
  "a list": z.array(z.unknown()),
  "true or false": z.boolean(),
  "a number or text": z.union([z.number(), z.string(), z.custom(isRawNumber)]),
  "a pattern": z.unknown(),
};

/** NaN for values of different kinds. Long integers count by their digits where both sides still have them. */
function compare(a: unknown, b: unknown): number {
  if (typeof a === "string" && typeof b === "string") return a < b ? -1 : Number(a > b);
  const [x, y] = [magnitudeOf(a), magnitudeOf(b)];
  return typeof x === "bigint" && typeof y === "bigint" ? Number(x - y) : Number(x) - Number(y);
}

function comparison(words: string, holds: (order: number) => boolean): Operator {
  return {
    takes: "a number or text",
    holds: (bound, value) => holds(compare(value, bound)),
    words: (bound) => `${words} ${quote(bound)}`,
  };
}

const OPERATORS: Record<string, Operator> = {
  $regex: {
    takes: "text",
    holds: (source: string, value) => typeof value === "string" && REGEXES.memo(source).test(value),
    words: (source) => `text that matches ${quote(source)}`,
  },
  $contains: {
    takes: "a pattern",
    holds: (part: unknown, value) =>
      Array.isArray(value)
        ? value.some((item) => matches(part, item))
        : typeof value === "string" && typeof part === "string" && value.includes(part),
    words: (part) => `something that contains ${quote(part)}`,
  },
  $in: {
    takes: "a list",
    holds: (options: unknown[], value) => options.some((option) => matches(option, value)),
    words: (options) => `one of ${quote(options)}`,
  },
  $not: {
    takes: "a pattern",
    holds: (pattern, value) => !matches(pattern, value),
    words: (pattern) => `anything but ${quote(pattern)}`,
  },
  $exists: {
    takes: "true or false",
    holds: (wanted: boolean, value) => wanted === (value !== undefined),
    words: (wanted) => wanted ? "a value" : "nothing",
  },
  $gt: comparison("more than", (order) => order > 0),
  $gte: comparison("at least", (order) => order >= 0),
  $lt: comparison("less than", (order) => order < 0),
  $lte: comparison("at most", (order) => order <= 0),
};

const MAX_REGEX_LENGTH = 2000;

/** RE2 takes time linear in the text, so no argument can hang the server. */
const REGEXES = new LRUCache<string, RE2JS>({
  maxSize: 1_000_000,
  sizeCalculation: (regex) => 50 + regex.programSize(),
  memoMethod: (source) => RE2JS.compile(RE2JS.translateRegExp(source)),
});

function isOperator(key: string): boolean {
  return key[0] === "$" && key[1] !== "$";
}

function* problemsIn(pattern: unknown, path: Path): Generator<{ path: Path; message: string }> {
  if (Array.isArray(pattern)) {
    for (const [i, item] of pattern.entries()) yield* problemsIn(item, [...path, i]);
  }
  if (!isObject(pattern)) return;
  const plain = Object.keys(pattern).find((key) => !isOperator(key));
  for (const [key, operand] of Object.entries(pattern)) {
    const message = isOperator(key) ? operatorProblem(key, operand, plain) : undefined;
    if (message) yield { path: [...path, key], message };
    else yield* problemsIn(operand, [...path, key]);
  }
}

function operatorProblem(key: string, operand: unknown, plain: string | undefined): string | undefined {
  const escape = `For a key of that name, write ${quote(`$${key}`)}`;
  const operator = OPERATORS[key];
  if (!operator) {
    const names = Object.keys(OPERATORS);
    return `${quote(key)} is no operator.${
      didYouMean(key, names) || ` There are ${names.join(", ")}.`
    } ${escape}`;
  }
  if (plain !== undefined) {
    return `the operator ${key} cannot stand beside the key ${quote(plain)}. ${escape}`;
  }
  if (!OPERANDS[operator.takes].safeParse(operand).success) {
    return `${key} takes ${operator.takes}, not ${quote(operand)}`;
  }
  return key === "$regex" ? regexProblem(operand as string) : undefined;
}

function regexProblem(source: string): string | undefined {
  if (source.length > MAX_REGEX_LENGTH) {
    return `the regex is past the limit of ${MAX_REGEX_LENGTH} characters`;
  }
  try {
    REGEXES.memo(source);
  } catch (error) {
    const reason = reasonOf(error).replace("error parsing regexp: ", "");
    return `${
      quote(source)
    } is no valid regex (${reason}). The syntax is RE2's, without lookaround or backreferences`;
  }
}
