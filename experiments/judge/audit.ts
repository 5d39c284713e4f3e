import { valueAt } from "../../base/json.ts";
import { clip, quote } from "../../base/text.ts";
import { type Answer, answerProblem } from "../../mock/judge/answer.ts";
import { shareOf } from "../../mock/judge/make-up.ts";
import type { Kind } from "../../mock/judge/question.ts";
import type { Judged, Truth } from "./judged.ts";

/** One answer, scored. The names are the Python lab's, and a field that does not apply is null. */
export interface Audit {
  id: string;
  name: string;
  kind: Kind;
  /** Whether a fixture's `expected` was met. */
  verdict: "PASS" | "FAIL" | null;
  /** Null where the back end gave no answer. */
  schema_valid: boolean | null;
  ground_truth: Truth | null;
  predicted_probability: number | null;
  predicted_choice: string | null;
  predicted_score: number | null;
  confidence: number | null;
  correct: boolean | null;
  /** How far a score is from the truth. */
  error: number | null;
  brier: number | null;
  problem: string | null;
  /** The start of a malformed answer. */
  raw: string | null;
  unmet: string[];
}

const EPSILON = 1e-9;

export function audit({ id, name, question, truth, answer, failure, expected }: Judged): Audit {
  const problem = failure ?? answerProblem(question, answer) ?? null;
  const valid = problem === null ? answer as Answer : undefined;
  const malformed = !valid && failure === undefined;
  const result: Audit = {
    id,
    name,
    kind: question.type,
    verdict: null,
    schema_valid: failure === undefined ? !malformed : null,
    ground_truth: truth ?? null,
    predicted_probability: valid?.type === "noul" ? valid.noul : null,
    predicted_choice: valid?.type === "choice" ? valid.choice : null,
    predicted_score: valid?.type === "score" ? valid.score : null,
    confidence: valid && valid.type !== "noul" ? valid.confidence : null,
    correct: null,
    error: null,
    brier: null,
    ...valid && truth !== undefined && marks(valid, truth),
    problem,
    raw: !malformed ? null : typeof answer === "string" ? clip(answer, 500) : quote(answer, 500),
    unmet: [],
  };
  if (!expected) return result;
  const unmet = unmetIn(result, expected);
  return { ...result, verdict: unmet.length === 0 ? "PASS" : "FAIL", unmet };
}

function marks(answer: Answer, truth: Truth): Partial<Audit> {
  if (answer.type === "noul") {
    return { correct: answer.noul >= 0.5 === truth, brier: (answer.noul - Number(truth)) ** 2 };
  }
  const brier = (target: (outcome: string) => number): number =>
    Object.entries(answer.probabilities).reduce((sum, [outcome, p]) => sum + (p - target(outcome)) ** 2, 0);
  if (answer.type === "choice") {
    return { correct: answer.choice === truth, brier: brier((label) => Number(label === truth)) };
  }
  const error = Math.abs(answer.score - Number(truth));
  return {
    correct: error <= 0.5 + EPSILON,
    error,
    brier: brier((level) => shareOf(Number(level), Number(truth))),
  };
}

function unmetIn(result: Audit, expected: NonNullable<Judged["expected"]>): string[] {
  return Object.entries(expected).flatMap(([field, wanted]) => {
    // The Python lab calls no score right or wrong, and its fixtures expect that.
    if (field === "correct" && wanted === null && result.kind === "score") return [];
    const got = field === "verdict" ? "PASS" : valueAt(result, [field]) ?? null;
    const near = typeof got === "number" && typeof wanted === "number" && Math.abs(got - wanted) <= EPSILON;
    return near || got === wanted ? [] : [`${field} is ${quote(got)}: expected ${quote(wanted)}`];
  });
}
