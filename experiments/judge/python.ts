// The Python lab's records, which hold less of a question than the lab's own.
import { type DataFile, valueError } from "../../base/data-file.ts";
import { asObject, asString, isObject, spelled } from "../../base/json.ts";
import { type Kind, KINDS, type Question } from "../../mock/judge/question.ts";
import { type Judged, readTruth } from "./judged.ts";
import { parseAnswer } from "./model-backend.ts";

const MAX_LEVELS = 1000;

export function readPythonFixture(file: DataFile, fallbackId: string): Judged {
  const { id, kind, options, criteria, raw_completion: raw, ground_truth: label, expected } = asObject(
    file.value,
  );
  if (raw === undefined) {
    throw file.error(
      [],
      'this is no recorded answer: it has no "raw_completion". "judge run" takes a labelled set.',
    );
  }
  if (!KINDS.includes(kind as Kind)) throw valueError(file, ["kind"], "expected noul, choice or score");
  if (expected != null && !isObject(expected)) throw valueError(file, ["expected"], "expected an object");
  const said = typeof raw === "string" ? parseAnswer(raw) : raw;
  const answer = inCurrentShape(kind as Kind, said);
  const question = questionFrom(kind as Kind, options ?? criteria, answer, label);
  const read = label == null ? { truth: undefined } : readTruth(question, label);
  if ("wanted" in read) throw valueError(file, ["ground_truth"], `expected ${read.wanted}`);
  const common = { id: asString(id) ?? fallbackId, name: question.type, backend: "fixture" };
  return { ...common, question, answer, truth: read.truth, expected: expected ?? undefined };
}

/** Where the options or levels were not recorded, those that the answer and the label name stand in. */
export function questionFrom(type: Kind, criteria: unknown, answer: unknown, label?: unknown): Question {
  if (type === "noul") return { type };
  const stated = Object.keys(asObject(asObject(answer).probabilities));
  if (type === "choice") {
    if (isObject(criteria)) return { type, criteria };
    const labels = Array.isArray(criteria) ? criteria : stated.length > 0 ? stated : [label ?? ""];
    return { type, criteria: Object.fromEntries(labels.map((option) => [spelled(option), null])) };
  }
  if (Array.isArray(criteria)) return { type, criteria };
  const length = Math.min(MAX_LEVELS, Math.max(2, stated.length, Math.ceil(Number(label) || 0) + 1));
  return { type, criteria: Array.from({ length }, () => null) };
}

/** Its model answerer writes `probability` and `distribution`, and neither `type` nor `legend`. */
function inCurrentShape(type: Kind, said: unknown): unknown {
  if (!isObject(said) || "type" in said) return said;
  const { probability, distribution, ...rest } = said;
  if (type === "noul") return probability === undefined ? said : { type, noul: probability };
  if (typeof distribution !== "object") return said;
  const probabilities = { ...distribution };
  const legend = Object.fromEntries(Object.keys(probabilities).map((level) => [level, null]));
  return { type, ...rest, probabilities, ...type === "score" && { legend } };
}
