import { isObject, type JsonObject } from "../../base/json.ts";
import { clip, quote } from "../../base/text.ts";
import { outcomesOf, type Question } from "./question.ts";

interface Spread {
  confidence: number;
  probabilities: Record<string, number>;
}

export type Answer =
  | { type: "noul"; noul: number }
  | { type: "choice"; choice: string } & Spread
  | { type: "score"; score: number; legend: JsonObject } & Spread;

/** Room for probabilities that were rounded. The last digits keep a sum of 0.95 or 1.05 inside. */
const SUM_TOLERANCE = 0.05 + 1e-9;

/** Why a value is no `Answer` to the question. Keys that the shape does not have are ignored. */
export function answerProblem(question: Question, answer: unknown): string | undefined {
  if (!isObject(answer)) return wrong("the answer", answer, "a JSON object");
  if (answer.type !== question.type) return wrong("type", answer.type, quote(question.type));
  if (question.type === "noul") return outside("noul", answer.noul, 1);
  const outcomes = outcomesOf(question);
  const own = question.type === "score"
    ? outside("score", answer.score, outcomes.length - 1)
    : outcomes.includes(answer.choice as string)
    ? undefined
    : wrong("choice", answer.choice, `one of ${listed(outcomes)}`);
  return own ?? outside("confidence", answer.confidence, 1) ??
    spreadProblem(answer.probabilities, outcomes) ??
    (question.type === "score" ? keysProblem("legend", answer.legend, outcomes) : undefined);
}

function spreadProblem(probabilities: unknown, outcomes: string[]): string | undefined {
  const keys = keysProblem("probabilities", probabilities, outcomes);
  if (keys) return keys;
  let sum = 0;
  for (const [outcome, value] of Object.entries(probabilities as JsonObject)) {
    const problem = outside(`the probability of ${quote(outcome)}`, value, 1);
    if (problem) return problem;
    sum += value as number;
  }
  if (Math.abs(sum - 1) > SUM_TOLERANCE) return `the probabilities sum to ${Number(sum.toFixed(4))}, not 1`;
}

function keysProblem(field: string, value: unknown, outcomes: string[]): string | undefined {
  if (!isObject(value)) return wrong(field, value, `an object with the keys ${listed(outcomes)}`);
  const known = new Set(outcomes);
  const unknown = Object.keys(value).find((key) => !known.has(key));
  if (unknown !== undefined) return `${field} has ${quote(unknown)}, which is not one of ${listed(outcomes)}`;
  const absent = outcomes.find((outcome) => !Object.hasOwn(value, outcome));
  if (absent !== undefined) return `${field} lacks ${quote(absent)}`;
}

function outside(field: string, value: unknown, max: number): string | undefined {
  const fits = typeof value === "number" && value >= 0 && value <= max;
  return fits ? undefined : wrong(field, value, `a number from 0 to ${max}`);
}

function wrong(field: string, value: unknown, wanted: string): string {
  return `${field} is ${value === undefined ? "missing" : quote(value, 60)}: expected ${wanted}`;
}

function listed(outcomes: string[]): string {
  return clip(outcomes.join(", "), 200);
}
