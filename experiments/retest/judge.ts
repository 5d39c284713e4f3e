import { checkAnswer, checkLoop } from "../../trace/diagnosis/checks/answer.ts";
import { checkArguments } from "../../trace/diagnosis/checks/arguments.ts";
import { checkChoice, checkExpected } from "../../trace/diagnosis/checks/choose.ts";
import { checkEmission } from "../../trace/diagnosis/checks/emit.ts";
import { checkEndpoint } from "../../trace/diagnosis/checks/endpoint.ts";
import { fatesOf } from "../../trace/diagnosis/checks/fate.ts";
import { checkOffer } from "../../trace/diagnosis/checks/offer.ts";
import type { Finding } from "../../trace/diagnosis/finding.ts";
import { legOf } from "../../trace/diagnosis/turns/legs.ts";
import type { Leg } from "../../trace/diagnosis/turns/turn.ts";
import { decodeRound } from "../../trace/wires/decode.ts";
import type { Failure } from "./failure.ts";
import type { Resent } from "./send.ts";

/** `failed` holds an anti-pattern's id, or NO_CALL. An `error` says nothing about the hypothesis. */
export type Outcome = { passed: true } | { failed: string } | { error: string };

/** These are about the caller or the moment, whatever was asked. */
const NOT_ABOUT_THE_REQUEST = [401, 402, 403, 404, 405, 408, 409, 429, 502, 503, 504, 529];
const VAGUE_REFUSALS = ["MODEL_REFUSED", "FOLLOW_UP_REFUSED"];

/** Judges a new reply by the checks of the diagnosis, in the place of the one that failed. */
export async function judge(failure: Failure, resent: Resent): Promise<Outcome> {
  const leg = legFor(failure, resent);
  const { reply } = leg.ask.round;
  if (!reply) return { error: `HTTP ${resent.response.status} with an empty body.` };
  if (reply.error) return judgeRefusal(failure, leg);
  // An odd envelope fails only where it is what this client was seen to choke on.
  // The exception is a reply that ran out of tokens: a client may well drop its calls.
  const odd = await faultsOf(failure, leg, true);
  const fault = odd.find(({ id }) => id === failure.cause) ??
    odd.find(({ id }) => id === "LENGTH_FINISH_ENDS_LOOP" && !failure.tolerated.includes(id)) ??
    (await faultsOf(failure, leg, false)).find(({ id }) => !failure.tolerated.includes(id));
  if (fault) return { failed: fault.id };
  return failure.wantsCall && leg.calls.length === 0 ? { failed: "NO_CALL" } : { passed: true };
}

function legFor({ leg: original }: Failure, resent: Resent): Leg {
  const row = { v: 1 as const, at: original.ask.row.at, event: original.ask.event, ...resent };
  const ask = { ...original.ask, row, round: decodeRound(resent)!, blind: false, pending: false };
  const leg = legOf(ask, original.prompted ? original.tools : []);
  // Arguments have to fit the real schema, and not only a simplified one.
  const offered = new Set(leg.tools.map(({ name }) => name));
  return { ...leg, tools: original.tools.filter(({ name }) => offered.has(name)) };
}

function judgeRefusal({ cause, turn }: Failure, leg: Leg): Outcome {
  const { status = 200, message } = leg.ask.round.reply!.error!;
  const { id } = checkEndpoint(leg, turn.legs.length === 1)[0]!;
  const isBadRequest = status >= 400 && status < 500;
  const isEvidence = !NOT_ABOUT_THE_REQUEST.includes(status) &&
    (id === "TOOL_PARSER_ERROR" || (id === cause && (isBadRequest || !VAGUE_REFUSALS.includes(id))));
  return isEvidence ? { failed: id } : { error: `HTTP ${status}: ${message}` };
}

/** `strict` takes it that the client copes with no oddity. */
async function faultsOf(failure: Failure, leg: Leg, strict: boolean): Promise<Finding[]> {
  const legs = [...failure.turn.legs.slice(0, -1), leg];
  const turn = { ...failure.turn, legs };
  const isFirst = legs.length === 1;
  const earlier = legs.slice(0, -1).flatMap((_, index) => fatesOf(turn, index));
  const fates = fatesOf(turn, legs.length - 1);
  const findings = [
    ...isFirst ? checkOffer(turn, fates, undefined).filter(({ id }) => id === "CONTEXT_TRUNCATED") : [],
    ...checkChoice(leg, fates, earlier, []),
    ...failure.expectTool ? checkExpected(leg, fates, failure.expectTool) : [],
    ...checkEmission(leg, fates, strict, isFirst),
    ...(await Promise.all(fates.map((fate) => checkArguments(fate, strict)))).flat(),
    ...checkAnswer(leg, isFirst) ?? [],
    checkLoop(legs) ?? [],
  ];
  return findings.flat().filter(({ coped }) => !coped);
}
