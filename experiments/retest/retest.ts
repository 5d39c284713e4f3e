import { clip, plural } from "../../base/text.ts";
import { type Change, CHANGES, type Variant } from "./changes.ts";
import { decide, type Decision, type Tally, tally } from "./decide.ts";
import type { Failure } from "./failure.ts";
import { judge, type Outcome } from "./judge.ts";
import { type Endpoint, resend } from "./send.ts";

/** The `retest` of a turn in `why --json`. docs/why.md describes each field. */
export type Retest = { skipped: string } | {
  wire: string;
  model: string | null;
  requests: number;
  baseline: Tally & { reproduced: number };
  hypotheses: Hypothesis[];
  conclusion: string;
  notes: string[];
};

export interface Hypothesis extends Tally {
  change: string;
  hypothesis: string;
  detail: string;
  result: Decision["result"] | "not_applicable";
  p: number | null;
  fix: string | null;
}

export interface Plan {
  failure: Failure;
  trials: (Variant & { change: Change })[];
  repeats: number;
  /** At most so many are sent. */
  requests: number;
}

export function planFor(failure: Failure, repeats: number): Plan {
  const trials = CHANGES.map((change) => ({ change, ...change.apply(failure) }));
  return { failure, trials, repeats, requests: repeats * (1 + trials.filter(({ body }) => body).length) };
}

/** Sends the request unchanged, and then, if that shows the failure, with each change. One at a time, and no tool runs. */
export async function retest({ failure, trials, repeats }: Plan, endpoint: Endpoint): Promise<Retest> {
  let requests = 0;
  async function attempt(variant: Omit<Variant, "detail">): Promise<Outcome> {
    requests++;
    const resent = await resend(failure, variant, endpoint);
    return typeof resent === "string" ? { error: resent } : await judge(failure, resent);
  }

  const unchanged = [];
  for (let i = 0; i < repeats; i++) unchanged.push(await attempt({ body: failure.body }));
  const counted = tally(unchanged);
  const baseline = { reproduced: counted.failures[failure.cause] ?? 0, ...counted };
  const applicable = trials.filter(({ body }) => body);
  const outcomes = applicable.map((): Outcome[] => []);
  // In turn, so that an endpoint that drifts or runs out of quota favours no change.
  for (let i = 0; i < repeats && baseline.reproduced > 0; i++) {
    for (const [at, trial] of applicable.entries()) outcomes[at]!.push(await attempt(trial));
  }
  const tallies = outcomes.map(tally);
  const decisions = decide(failure.cause, baseline, tallies);
  const hypotheses = trials.map((trial): Hypothesis => {
    const at = applicable.indexOf(trial);
    const { id, hypothesis, fix } = trial.change;
    const { result, p } = decisions[at] ?? { result: "not_applicable" as const };
    return {
      change: id,
      hypothesis,
      detail: trial.detail,
      result,
      ...tallies[at] ?? tally([]),
      p: p !== undefined && baseline.reproduced > 0 ? Number(p.toPrecision(3)) : null,
      fix: result === "confirmed" ? fix : null,
    };
  });
  return {
    wire: failure.wire.name,
    model: endpoint.name ?? failure.step.exchange.round.model ?? null,
    requests,
    baseline,
    hypotheses,
    conclusion: conclude(baseline, hypotheses),
    notes: failure.notes,
  };
}

function conclude(baseline: Tally & { reproduced: number }, hypotheses: Hypothesis[]): string {
  const judged = baseline.passed + baseline.failed;
  if (judged === 0) return `The endpoint gave no reply to judge. ${clip(baseline.error ?? "", 300)}`;
  if (baseline.reproduced === 0) {
    return `The failure did not come back in ${
      plural(judged, "unchanged request")
    }, so no change was tried. ` +
      "It is rare, or this is not the same model.";
  }
  const { confirmed, undecided, rejected } = Object.groupBy(hypotheses, ({ result }) => result);
  if (confirmed) return `Helped: ${confirmed.map(({ detail }) => detail).join("; ")}.`;
  if (undecided) return "Too few replies were judged to tell. Raise --repeats.";
  return rejected
    ? "No change cured it, so the cause is none of these alone."
    : "No change applies to this request.";
}
