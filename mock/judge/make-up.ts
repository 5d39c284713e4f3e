import { createHash } from "node:crypto";
import { asObject, type JsonObject, spelled } from "../../base/json.ts";
import { seededRandom } from "../../base/random.ts";
import { outcomesOf, type Question } from "./question.ts";

const SCRIPTED_CONFIDENCE = 0.9;
/** The SDK draws a new reference for an image in each process. */
const IMAGE_REFERENCE = /<image:[0-9a-f]{32}>/g;

/** Stands for a value of any size in a seed. Users' tests hold the answers, so it must never change. */
export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value).replace(IMAGE_REFERENCE, "")).digest("hex");
}

/** A valid answer that depends on the state and the question alone, and understands neither. */
export function madeUpAnswer(stateDigest: string, question: Question): JsonObject {
  const { type, instructions = null, criteria = null } = question;
  const random = seededRandom(digestOf([stateDigest, type, instructions, criteria]));
  if (type === "noul") return { type, noul: round(random.next()) };
  const weights = outcomesOf(question).map((outcome) => [outcome, 0.01 + random.next() ** 4] as const);
  const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
  const probabilities = Object.fromEntries(weights.map(([key, weight]) => [key, round(weight / total)]));
  return completeAnswer(question, { probabilities });
}

/** Works out the fields that are left out from those that are given. The result is not checked. */
export function completeAnswer(question: Question, given: JsonObject): JsonObject {
  const { type } = question;
  if (type === "noul") {
    const { noul } = given;
    const sure = typeof noul === "boolean"
      ? round(noul ? SCRIPTED_CONFIDENCE : 1 - SCRIPTED_CONFIDENCE)
      : noul;
    return { type, ...given, noul: sure };
  }
  const probabilities = given.probabilities ?? spread(question, given);
  const entries = Object.entries(asObject(probabilities)) as [string, number][];
  const [top, most] = entries.reduce((best, entry) => entry[1] > best[1] ? entry : best, ["", 0]);
  if (type === "choice") {
    const confidence = asObject(probabilities)[spelled(given.choice ?? top)];
    return { type, choice: top, confidence, probabilities, ...given };
  }
  const mean = round(entries.reduce((sum, [level, share]) => sum + Number(level) * share, 0));
  const score = Math.min(mean, question.criteria.length - 1);
  return { type, score, confidence: most, legend: { ...question.criteria }, probabilities, ...given };
}

function spread(
  question: Question,
  { choice, score, confidence = SCRIPTED_CONFIDENCE }: JsonObject,
): JsonObject {
  const outcomes = outcomesOf(question);
  const own = outcomes.length === 1 ? 1 : Number(confidence);
  return Object.fromEntries(outcomes.map((outcome) => {
    if (question.type === "score") return [outcome, round(shareOf(Number(outcome), Number(score)))];
    return [outcome, outcome === choice ? own : round((1 - own) / (outcomes.length - 1))];
  }));
}

/** How much of a score belongs to a level. 2.25 is three quarters level 2 and one quarter level 3. */
export function shareOf(level: number, score: number): number {
  return Math.max(0, 1 - Math.abs(level - score));
}

function round(value: number): number {
  return Math.round(value * 1e6) / 1e6;
}
