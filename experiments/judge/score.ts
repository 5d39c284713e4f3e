import { type Kind, KINDS } from "../../mock/judge/question.ts";
import { type Audit, audit } from "./audit.ts";
import { type Bin, binsOf, calibrationError, type Claim, type Estimate, estimate } from "./calibration.ts";
import type { Judged } from "./judged.ts";

/** What `--json` prints. docs/judge.md defines each figure. */
export interface Report {
  v: 1;
  /** No answer was malformed or missing, but for those that a fixture expects, and no fixture failed. */
  ok: boolean;
  backends: BackendScore[];
}

export interface BackendScore extends Tally {
  backend: string;
  model: string | null;
  kinds: Partial<Record<Kind, KindScore>>;
  audits: Audit[];
}

export interface Tally {
  asked: number;
  malformed: number;
  failed: number;
  validity: Estimate | null;
  accuracy: Estimate | null;
}

export interface KindScore extends Tally {
  brier: Estimate | null;
  calibration_error: Estimate | null;
  reliability: Bin[];
}

export function score(answers: readonly Judged[]): Report {
  const groups = Map.groupBy(answers, ({ backend, model }) => JSON.stringify([backend, model]));
  const backends = [...groups.values()].map((own): BackendScore => {
    const { backend, model = null } = own[0]!;
    const audits = own.map(audit);
    const byKind = Map.groupBy(audits, ({ kind }) => kind);
    const kinds = KINDS.filter((kind) => byKind.has(kind))
      .map((kind) => [kind, scoreKind(kind, byKind.get(kind)!)]);
    return { backend, model, ...tally(audits), kinds: Object.fromEntries(kinds), audits };
  });
  const isFine = ({ verdict, problem }: Audit): boolean => verdict ? verdict === "PASS" : problem === null;
  return { v: 1, ok: backends.every(({ audits }) => audits.every(isFine)), backends };
}

function tally(audits: Audit[]): Tally {
  const answered = audits.filter(({ schema_valid }) => schema_valid !== null);
  const labelled = answered.filter(({ ground_truth }) => ground_truth !== null);
  return {
    asked: audits.length,
    malformed: answered.filter(({ schema_valid }) => !schema_valid).length,
    failed: audits.length - answered.length,
    validity: estimate(answered.map(({ schema_valid }) => Number(schema_valid))),
    accuracy: estimate(labelled.map(({ correct }) => Number(correct === true))),
  };
}

function scoreKind(kind: Kind, audits: Audit[]): KindScore {
  const scored = audits.filter(({ brier }) => brier !== null);
  const reliability = binsOf(scored.map(claimOf));
  return {
    ...tally(audits),
    brier: estimate(scored.map(({ brier }) => brier!), kind === "noul" ? 1 : 2),
    calibration_error: calibrationError(reliability),
    reliability,
  };
}

function claimOf({ kind, predicted_probability, ground_truth, confidence, correct }: Audit): Claim {
  return kind === "noul"
    ? { declared: predicted_probability!, held: ground_truth === true }
    : { declared: confidence!, held: correct! };
}
