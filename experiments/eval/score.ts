import { isObject, tryParse } from "../../base/json.ts";
import { clip, plural, quote } from "../../base/text.ts";
import { coerce } from "../../schema/coerce.ts";
import { misfits } from "../../schema/validate.ts";
import { describeDifference, differences, matches } from "../../mock/server/match.ts";
import type { Stage } from "../../diagnosis/diagnosis.ts";
import type { Trial } from "../results/trial.ts";
import type { Evidence, Expectation, MadeCall } from "./evidence.ts";

export type Score = Pick<Trial, "outcome"> & Partial<Trial>;
export type ScoreFailure = NonNullable<Evidence["broken"]>;
type Expected = Expectation["expected"][number];

/** A break at one of these fails a trial whatever its calls were. */
const MODEL_STAGES: readonly Stage[] = ["choose", "emit", "answer"];

/**
 * A trial passes where the calls that the server accepted are the expected ones, one for one and in any order, and no
 * other tool was tried. A refused call that the model then got right is forgiven.
 */
export async function score(evidence: Evidence, expectation: Expectation): Promise<Score> {
  const { broken } = evidence;
  const calls = evidence.calls.filter(({ name }) =>
    !expectation.allow.includes(name) || expectation.expected.some((call) => call.name === name)
  );
  const fault = wrongChoice(calls, expectation.expected, evidence.answer) ??
    wrongCalls(calls, expectation.expected, evidence);
  const ofTheModel = broken && MODEL_STAGES.includes(broken.stage) ? broken : undefined;
  const scored = await scoreWith(fault ?? ofTheModel, { ...evidence, calls }, expectation.expected);
  if (!fault || scored.outcome !== "fail" || !wasRightUntilMadeUp(calls, expectation.expected, evidence)) {
    return scored;
  }
  const detail = `${scored.detail} It was right until it got an answer that the lab made up.`;
  return { ...scored, detail, after_made_up: true };
}

/** Such a trial still fails: to set aside only failures would flatter the model. */
function wasRightUntilMadeUp(calls: MadeCall[], expected: Expected[], evidence: Evidence): boolean {
  const until = evidence.calls.find(({ made_up }) => made_up)?.round;
  if (until === undefined) return false;
  const early = calls.filter(({ round = 0 }) => round <= until);
  const wentOn = early.length < calls.length || evidence.answer !== null;
  return wentOn && pairUp(expected, early.filter(isAccepted), fitsUnder(evidence)).size === early.length;
}

function takenUnder({ strict }: Evidence, call: MadeCall): unknown {
  return strict ? call.arguments : coerce(call.arguments, call.schema);
}

function fitsUnder(evidence: Evidence): (want: Expected, call: MadeCall) => boolean {
  return (want, call) => call.name === want.name && matches(want.arguments ?? {}, takenUnder(evidence, call));
}

/** The measures, and the outcome that follows from a fault or from none. */
export async function scoreWith(
  fault: ScoreFailure | undefined,
  evidence: Evidence,
  expected: Expected[],
): Promise<Score> {
  const { calls, broken, failure } = evidence;
  const shown = { expected, calls: calls.map((call) => ({ name: call.name, arguments: call.arguments })) };
  if (failure && !provoked(evidence)) {
    return { ...shown, outcome: "endpoint_error", ...broken, detail: failure.message };
  }
  const cause = failure ? broken : fault && (broken && explains(broken, fault, calls) ? broken : fault);
  const ofCalls = (holds: boolean): boolean | null => calls.length > 0 ? holds : null;
  const seen = calls.every(({ outcome }) => outcome !== "unseen");
  return {
    ...shown,
    outcome: cause ? "fail" : seen ? "pass" : "inconclusive",
    right_tool: expected.length > 0 ? !wrongChoice(calls, expected, null) : null,
    invented_tool: calls.some(({ schema }) => !schema),
    schema_valid: ofCalls((await Promise.all(calls.map(fitsAsSent))).every(Boolean)),
    server_accepted: seen ? ofCalls(calls.every(({ outcome }) => outcome === "success")) : null,
    rightly_no_call: expected.length === 0 ? calls.length === 0 && !cause : null,
    ...cause ?? (seen ? {} : { detail: "The trace does not show whether the server accepted the call." }),
  };
}

/** An error that the model's own output caused is a wrong answer. To set it aside would flatter the model. */
function provoked({ failure, broken }: Evidence): boolean {
  return [200, 400, 422, 500].includes(failure?.status ?? 0) &&
    ["choose", "emit", "arguments"].includes(broken?.stage ?? "");
}

/** `why` does not know what was expected, so it is heard only where it names the cause and not an echo. */
function explains({ stage }: ScoreFailure, fault: ScoreFailure, calls: MadeCall[]): boolean {
  if (stage === "offer" || stage === "choose" || stage === "emit") return true;
  if (fault.stage === "choose") return calls.length === 0 && (stage === "answer" || stage === "arguments");
  return fault.stage === "execute" && stage !== "deliver" && stage !== "answer" ||
    stage === "arguments" && fault.stage === "arguments" && !calls.some(isAccepted);
}

export function wrongChoice(
  calls: MadeCall[],
  expected: Expected[],
  answer: string | null,
): ScoreFailure | undefined {
  const count = (list: { name: string }[], name: string): number =>
    list.filter((call) => call.name === name).length;
  const missing = expected.find(({ name }) => count(calls, name) < count(expected, name));
  const extra = calls.find(({ name }) => count(expected, name) === 0);
  if (!missing && !extra) return;
  const did = calls.length > 0 ? `called ${namesOf(calls)}` : `answered ${quote(answer ?? "", 120)}`;
  return {
    stage: "choose",
    antipattern_id: missing ? "EXPECTED_TOOL_NOT_CHOSEN" : null,
    detail: `Expected ${namesOf(expected) || "no call"}, and the model ${did}.`,
  };
}

function wrongCalls(calls: MadeCall[], expected: Expected[], evidence: Evidence): ScoreFailure | undefined {
  const fault = (stage: Stage, detail: string): ScoreFailure => ({ stage, antipattern_id: null, detail });
  const fits = fitsUnder(evidence);
  const accepted = calls.filter(isAccepted);
  const pairs = pairUp(expected, accepted, fits);
  const unmet = expected.find((_, index) => ![...pairs.values()].includes(index));
  if (!unmet) {
    if (accepted.length === expected.length) return;
    return fault(
      "choose",
      `Expected ${plural(expected.length, "call")}, and the model made ${accepted.length}.`,
    );
  }
  const spare = calls.filter((call) => call.name === unmet.name && !pairs.has(call));
  if (spare.some((call) => fits(unmet, call))) {
    return fault("execute", `The call to ${unmet.name} was not answered without error.`);
  }
  const [difference] = differences(unmet.arguments ?? {}, takenUnder(evidence, spare.at(-1)!));
  return fault("arguments", `In the call to ${unmet.name}, ${describeDifference(difference!)}.`);
}

/** For each call, the index of the expectation that it meets. A loose pattern must not take a strict one's call. */
function pairUp(
  expected: Expected[],
  calls: MadeCall[],
  fits: (want: Expected, call: MadeCall) => boolean,
): Map<MadeCall, number> {
  const pairs = new Map<MadeCall, number>();
  const assign = (index: number, tried: Set<MadeCall>): boolean =>
    calls.some((call) => {
      if (tried.has(call) || !fits(expected[index]!, call)) return false;
      tried.add(call);
      if (pairs.has(call) && !assign(pairs.get(call)!, tried)) return false;
      pairs.set(call, index);
      return true;
    });
  for (const index of expected.keys()) assign(index, new Set());
  return pairs;
}

function isAccepted({ outcome }: MadeCall): boolean {
  return outcome === "success" || outcome === "unseen";
}

async function fitsAsSent({ arguments: given, outcome, schema }: MadeCall): Promise<boolean> {
  // The client parses no arguments of a call that it drops.
  const args = outcome === "dropped" && typeof given === "string" ? tryParse(given) : given;
  return schema !== undefined && outcome !== "unusable" && isObject(args) &&
    (await misfits(schema, args)).length === 0;
}

function namesOf(calls: { name: string }[]): string {
  return clip(calls.map(({ name }) => name || "a tool with no name").join(", "), 200);
}
