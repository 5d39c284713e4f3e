import * as z from "zod";
import { quote } from "../../base/text.ts";
import { ARGUMENTS_PATTERN } from "../server/match.ts";

const TOOL = z.string().min(1);
const COUNT = z.int().min(0);
const ARGUMENTS = ARGUMENTS_PATTERN.optional()
  .describe("Only calls whose arguments hold these, matched as in a rule");
const EXACT = z.boolean().optional().describe("With arguments: the call has no others");

const STEP = z.union([TOOL, z.strictObject({ tool: TOOL, arguments: ARGUMENTS, exact: EXACT })], {
  error: "expected a tool's name, or {tool, arguments}",
});

const FIELDS = z.strictObject({
  called: TOOL.optional().describe("This tool was called: at least once, unless a count is given"),
  notCalled: TOOL.optional().describe("This tool was never called"),
  delivered: TOOL.optional().describe(
    "The model asked for this tool, the server ran it, and the model got the result",
  ),
  order: z.array(STEP).min(2).optional().describe("These calls began in this order. Others may come between"),
  noMisses: z.literal(true).optional().describe("Every call found its tool, and its rule or fixture"),
  times: COUNT.optional().describe("Exactly this many calls"),
  atLeast: COUNT.optional().describe("This many calls or more"),
  atMost: COUNT.optional().describe("This many calls or fewer"),
  arguments: ARGUMENTS,
  exact: EXACT,
});

export type Expectation = z.output<typeof FIELDS>;

/** The key that names each kind of expectation, and the keys that may go with it. */
const OPTIONS = {
  called: ["times", "atLeast", "atMost", "arguments", "exact"],
  notCalled: ["arguments", "exact"],
  delivered: ["arguments", "exact"],
  order: [],
  noMisses: [],
} as const satisfies Partial<Record<keyof Expectation, readonly (keyof Expectation)[]>>;

export type KindName = keyof typeof OPTIONS;
const KIND_NAMES = Object.keys(OPTIONS) as KindName[];

/** One entry of `expect`. */
export const EXPECTATION = FIELDS.superRefine((expectation, context) => {
  for (const [path, message] of conflicts(expectation)) context.addIssue({ code: "custom", path, message });
});

export function kindOf(expectation: Expectation): KindName | undefined {
  return KIND_NAMES.find((name) => expectation[name] !== undefined);
}

function* conflicts(expectation: Expectation): Generator<[path: string[], message: string]> {
  const kind = kindOf(expectation);
  if (!kind) return yield [[], `an expectation needs one of ${KIND_NAMES.join(", ")}`];
  const allowed: readonly string[] = [kind, ...OPTIONS[kind]];
  for (const key of Object.keys(expectation)) {
    if (allowed.includes(key)) continue;
    const remedy = Object.hasOwn(OPTIONS, key) ? "Make it an expectation of its own" : "Remove it";
    yield [[key], `${quote(key)} does not go with ${quote(kind)}. ${remedy}`];
  }
  const { times, atLeast, atMost } = expectation;
  if (times !== undefined && (atLeast ?? atMost) !== undefined) {
    yield [["times"], `give "times", or "atLeast" and "atMost", not both`];
  }
  if ((atLeast ?? 0) > (atMost ?? Infinity)) {
    yield [["atMost"], `it is below "atLeast", so it can never hold`];
  }
  if (expectation.exact && !expectation.arguments) yield [["exact"], `"exact" needs "arguments"`];
}
