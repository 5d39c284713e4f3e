import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";

export const KINDS = ["noul", "choice", "score"] as const;
export type Kind = typeof KINDS[number];

export type Question =
  & { instructions?: unknown }
  & (
    | { type: "noul"; criteria?: JsonObject | null }
    | { type: "choice"; criteria: JsonObject }
    | { type: "score"; criteria: unknown[] }
  );

export interface Problem {
  path: string[];
  message: string;
}

/** Text, an object or a list, which is what a state, instructions and a description may be. */
export function isContent(value: unknown): boolean {
  return typeof value === "string" || (typeof value === "object" && value !== null);
}

/** Why a value is no `Question`, by the rules of the official SDK. */
export function questionProblem(value: unknown): Problem | undefined {
  if (!isObject(value)) return { path: [], message: "expected an object with a type" };
  const { type, instructions, criteria } = value;
  if (!KINDS.includes(type as Kind)) {
    const hint = typeof type === "string" ? didYouMean(type, KINDS) : "";
    return { path: ["type"], message: `expected noul, choice or score${hint && `.${hint}`}` };
  }
  if (instructions != null && !isContent(instructions)) {
    return { path: ["instructions"], message: "expected text, an object or a list" };
  }
  const message = criteriaProblem(type as Kind, criteria);
  if (message) return { path: ["criteria"], message };
  const descriptions = Object.entries(criteria ?? {}).filter(([, description]) => description != null);
  const odd = descriptions.find(([, description]) => !isContent(description));
  if (odd) return { path: ["criteria", odd[0]], message: "expected text, an object, a list or null" };
  if (type === "noul" && instructions == null && descriptions.length === 0) {
    return { path: ["instructions"], message: "a noul question needs instructions or criteria" };
  }
}

function criteriaProblem(kind: Kind, criteria: unknown): string | undefined {
  const labels = Object.keys(asObject(criteria));
  if (kind === "choice") return labels.length > 0 ? undefined : "expected a map of labels to descriptions";
  if (kind === "score") {
    return Array.isArray(criteria) && criteria.length >= 2
      ? undefined
      : "expected a list of 2 or more levels";
  }
  if (criteria != null && !isObject(criteria)) return 'expected an object with "true" and "false"';
  const other = labels.find((label) => label !== "true" && label !== "false");
  return other === undefined ? undefined : `expected the keys "true" and "false", not ${quote(other)}`;
}

/** The keys of an answer's `probabilities`: the labels of a choice, or "0", "1"… for the levels of a score. */
export function outcomesOf(question: Question): string[] {
  return question.type === "noul" ? [] : Object.keys(question.criteria);
}
