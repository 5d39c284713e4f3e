import { checkAnswer, checkLoop } from "../../diagnosis/checks/answer.ts";
import { checkArguments } from "../../diagnosis/checks/arguments.ts";
import { checkChoice, checkExpected } from "../../diagnosis/checks/choose.ts";
import { checkEmission } from "../../diagnosis/checks/emit.ts";
import { checkEndpoint } from "../../diagnosis/checks/endpoint.ts";
import { trackCalls } from "../../diagnosis/checks/tracked-call.ts";
import { checkOffer } from "../../diagnosis/checks/offer.ts";
import type { Finding } from "../../diagnosis/finding.ts";
import { stepOf } from "../../diagnosis/turns/steps.ts";
import type { Step } from "../../diagnosis/turns/turn.ts";
import { decodeRound } from "../../wires/decode.ts";
import type { Failure } from "./failure.ts";
import type { Resent } from "./send.ts";

/** `failed` holds an anti-pattern's id, or NO_CALL. An `error` says nothing about the hypothesis. */
export type Outcome = { passed: true } | { failed: string } | { error: string };

/** These are about the caller or the moment, whatever was asked. */
const NOT_ABOUT_THE_REQUEST = [401, 402, 403, 404, 405, 408, 409, 429, 502, 503, 504, 529];
const VAGUE_REFUSALS = ["MODEL_REFUSED", "FOLLOW_UP_REFUSED"];

/** Judges a new reply by the checks of the diagnosis, in the place of the one that failed. */
export async function judge(failure: Failure, resent: Resent): Promise<Outcome> {
  const step = stepFor(failure, resent);
  const { reply } = step.exchange.round;
  if (!reply) return { error: `HTTP ${resent.response.status} with an empty body.` };
  if (reply.error) return judgeRefusal(failure, step);
  // An odd envelope fails only where it is what this client was seen to choke on.
  // The exception is a reply that ran out of tokens: a client may well drop its calls.
  const odd = await faultsOf(failure, step, true);
  const fault = odd.find(({ id }) => id === failure.cause) ??
    odd.find(({ id }) => id === "LENGTH_FINISH_ENDS_LOOP" && !failure.tolerated.includes(id)) ??
    (await faultsOf(failure, step, false)).find(({ id }) => !failure.tolerated.includes(id));
  if (fault) return { failed: fault.id };
  return failure.wantsCall && step.calls.length === 0 ? { failed: "NO_CALL" } : { passed: true };
}

function stepFor({ step: original }: Failure, resent: Resent): Step {
  const row = { v: 1 as const, at: original.exchange.row.at, event: original.exchange.event, ...resent };
  const exchange = { ...original.exchange, row, round: decodeRound(resent)!, blind: false, pending: false };
  const step = stepOf(exchange, original.prompted ? original.tools : []);
  // Arguments have to fit the real schema, and not only a simplified one.
  const offered = new Set(step.tools.map(({ name }) => name));
  return { ...step, tools: original.tools.filter(({ name }) => offered.has(name)) };
}

function judgeRefusal({ cause, turn }: Failure, step: Step): Outcome {
  const { status = 200, message } = step.exchange.round.reply!.error!;
  const { id } = checkEndpoint(step, turn.steps.length === 1)[0]!;
  const isBadRequest = status >= 400 && status < 500;
  const isEvidence = !NOT_ABOUT_THE_REQUEST.includes(status) &&
    (id === "TOOL_PARSER_ERROR" || (id === cause && (isBadRequest || !VAGUE_REFUSALS.includes(id))));
  return isEvidence ? { failed: id } : { error: `HTTP ${status}: ${message}` };
}

/** `strict` takes it that the client copes with no oddity. */
async function faultsOf(failure: Failure, step: Step, strict: boolean): Promise<Finding[]> {
  const steps = [...failure.turn.steps.slice(0, -1), step];
  const turn = { ...failure.turn, steps };
  const isFirst = steps.length === 1;
  const earlier = steps.slice(0, -1).flatMap((_, index) => trackCalls(turn, index));
  const trackedCalls = trackCalls(turn, steps.length - 1);
  const findings = [
    ...isFirst
      ? checkOffer(turn, trackedCalls, undefined).filter(({ id }) => id === "CONTEXT_TRUNCATED")
      : [],
    ...checkChoice(step, trackedCalls, earlier, []),
    ...failure.expectTool ? checkExpected(step, trackedCalls, failure.expectTool) : [],
    ...checkEmission(step, trackedCalls, strict, isFirst),
    ...(await Promise.all(trackedCalls.map((tracked) => checkArguments(tracked, strict)))).flat(),
    ...checkAnswer(step, isFirst) ?? [],
    checkLoop(steps) ?? [],
  ];
  return findings.flat().filter(({ coped }) => !coped);
}
