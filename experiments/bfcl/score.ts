import {
  asArray,
  asObject,
  DEFAULT_MAX_DEPTH,
  type JsonObject,
  nestsDeeperThan,
  spelled,
} from "../../base/json.ts";
import { plural, quote } from "../../base/text.ts";
import { argumentProblem, MAY_BE_ABSENT } from "./argument.ts";
import type { Answer, BfclCase } from "./case.ts";
import { isDict, parseSpelt } from "./values.ts";

export interface ModelCall {
  name: string;
  /** Best the text that the model wrote: only that shows whether it was `5` or `5.0`. Parsed, both pass. */
  arguments?: unknown;
}

export interface BfclScore {
  pass: boolean;
  /** Why it did not pass. */
  detail: string | null;
}

interface ParsedCall {
  name: string;
  args: JsonObject;
}

/** Scores the calls of the model's first reply, by the names in the case's `tools`. Nothing is executed. */
export function scoreBfcl(bfclCase: BfclCase, calls: readonly ModelCall[]): BfclScore {
  const detail = problemIn(bfclCase, calls) ?? null;
  return { pass: detail === null, detail };
}

function problemIn({ wants, answers }: BfclCase, calls: readonly ModelCall[]): string | undefined {
  const parsed = calls.map(({ name, arguments: args }) => ({ name, args: parse(args) }));
  const broken = parsed.find(({ args }) => !isDict(args));
  // For BFCL a reply that it cannot decode holds no call.
  if (wants === "none") {
    return broken || calls.length === 0 ? undefined : `${calls[0]!.name} was called, where no call is right.`;
  }
  if (broken) return `The arguments of ${broken.name} are not a JSON object.`;
  if (calls.length === 0) return "No tool was called.";
  if (wants === "any") return undefined;
  if (calls.length !== answers.length) {
    return `The model made ${plural(calls.length, "call")}, not ${answers.length}.`;
  }
  return unmatched(answers, parsed as ParsedCall[]);
}

function parse(args: unknown): unknown {
  if (typeof args !== "string") return args;
  try {
    return nestsDeeperThan(args, DEFAULT_MAX_DEPTH) ? undefined : parseSpelt(args);
  } catch {
    return undefined;
  }
}

/** Each answer takes the first call that meets it and never gives it back, as in BFCL. */
function unmatched(answers: Answer[], left: ParsedCall[]): string | undefined {
  for (const answer of answers) {
    const at = left.findIndex(({ name, args }) => name === answer.name && !callProblem(answer, args));
    if (at === -1) {
      const near = left.find(({ name }) => name === answer.name);
      if (near) return `${answer.name}: ${callProblem(answer, near.args)}.`;
      return `The model called ${left[0]!.name}, where ${answer.name} is expected.`;
    }
    left.splice(at, 1);
  }
}

function callProblem({ parameters, accepted }: Answer, args: JsonObject): string | undefined {
  const needed = Object.keys(accepted).filter((name) => !accepted[name]!.includes(MAY_BE_ABSENT));
  const missing = [...asArray(parameters.required).map(spelled), ...needed]
    .find((name) => !Object.hasOwn(args, name));
  if (missing !== undefined) return `${quote(missing)} is missing`;
  const properties = asObject(parameters.properties);
  for (const [name, value] of Object.entries(args)) {
    if (!Object.hasOwn(properties, name) || !Object.hasOwn(accepted, name)) {
      return `${quote(name)} is not expected`;
    }
    const problem = argumentProblem(value, asObject(properties[name]), accepted[name]!);
    if (problem) return `${quote(name)} is ${quote(value)}, which ${problem}`;
  }
}
