import type { JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { outcomesOf, type Question } from "../../mock/judge/question.ts";

export type Truth = boolean | string | number;

/** One question about one state. */
export interface Item {
  id: string;
  name: string;
  state: unknown;
  question: Question;
  truth: Truth;
}

/** What a back end made of an item. It has a `failure`, or else an `answer`, which may be malformed. */
export interface Judged extends Pick<Item, "id" | "name" | "question"> {
  backend: string;
  model?: string;
  truth?: Truth;
  answer?: unknown;
  failure?: string;
  /** What a Python fixture says that its audit holds. */
  expected?: JsonObject;
}

/** For a set or a replay, since each answer is listed in the report. */
export const MAX_ITEMS = 100_000;

/** The label as the question's kind has it, or what it should have been. */
export function readTruth(question: Question, value: unknown): { truth: Truth } | { wanted: string } {
  if (question.type === "noul") {
    return typeof value === "boolean" ? { truth: value } : { wanted: "true or false" };
  }
  const outcomes = outcomesOf(question);
  if (question.type === "choice") {
    // YAML reads the label 404 as a number, and the same key as text.
    const known = typeof value !== "object" && outcomes.includes(String(value));
    return known ? { truth: String(value) } : { wanted: `one of ${clip(outcomes.join(", "), 200)}` };
  }
  const top = outcomes.length - 1;
  const fits = typeof value === "number" && value >= 0 && value <= top;
  return fits ? { truth: value } : { wanted: `a number from 0 to ${top}` };
}
