import { isObject, type JsonObject, without } from "../../base/json.ts";
import type { AntipatternId } from "../../diagnosis/catalog/antipatterns.ts";
import type { Diagnosed } from "../../diagnosis/diagnoser.ts";
import type { Stage } from "../../diagnosis/diagnosis.ts";
import { examine } from "../../diagnosis/examine.ts";
import type { Step, Turn } from "../../diagnosis/turns/turn.ts";
import { parseCaptured } from "../../base/captured.ts";
import { REDACTED } from "../../trace/redact.ts";
import type { Wire } from "../../wires/wire.ts";
import { socketWireNamed, wireNamed } from "../../wires/wires.ts";

/** A request to the model that went wrong, ready to be sent again. */
export interface Failure {
  cause: AntipatternId;
  /** Up to and with the failing request. */
  turn: Turn;
  step: Step;
  wire: Wire;
  body: JsonObject;
  /** Only a reply with a call cures it. */
  wantsCall: boolean;
  /** What the client was seen to cope with. */
  tolerated: string[];
  expectTool?: string;
  /** How the request differs from what the client sent. */
  notes: string[];
}

const OF_A_CALL: (Stage | null)[] = ["choose", "emit", "arguments"];
/** The causes at other stages that lie with the model or its endpoint. */
const OTHER_CAUSES: AntipatternId[] = [
  "TOOL_PARSER_OFF",
  "TOOL_NAME_REFUSED",
  "TOOL_SCHEMA_REFUSED",
  "TOO_MANY_TOOLS",
  "CONTEXT_OVERFLOW",
  "CONTEXT_TRUNCATED",
  "MODEL_REFUSED",
  "FOLLOW_UP_REFUSED",
  "RESULT_OVERFLOWS_CONTEXT",
  "EMPTY_ANSWER",
  "ANSWER_CUT_OFF",
  "CALL_LOOP",
];

/** The failing request of a broken turn, or why there is none to send. */
export async function failureIn(
  { turn, diagnosis }: Diagnosed,
  expectTool?: string,
): Promise<Failure | string> {
  const cause = (await examine(turn, expectTool)).findings.find(({ coped }) => !coped)!;
  if (cause.id === "TEMPLATE_DROPS_TOOLS") return "The cause is the server's chat template, not the request.";
  const at = turn.steps.findLastIndex(({ exchange }) => cause.places.includes(exchange.place));
  const step = turn.steps[at];
  const ofCall = OF_A_CALL.includes(diagnosis.stage);
  if (!step || !(ofCall || OTHER_CAUSES.includes(cause.id))) return "The cause is not in the model's reply.";
  const { row: { request, user_text_omitted: masked }, round } = step.exchange;
  const wire = step.exchange.socket ? undefined : wireNamed(round.wire);
  if (!wire?.address) {
    return socketWireNamed(round.wire)?.noRetest ?? `The lab cannot send a request to ${wire?.title}.`;
  }
  const captured = parseCaptured(request?.body?.trimStart());
  if (!isObject(captured) || request?.omitted) return "The capture does not hold the whole request.";
  if (masked) return "The user's words were left out of the trace.";
  const harm = wire.edits.unrepeatable?.(captured);
  if (harm) return harm;

  const secrets = Object.keys(captured).filter((key) => captured[key] === REDACTED);
  const { body, omitted: hosted } = wire.edits.withoutHostedTools(without(captured, secrets));
  const members = Object.keys(captured).filter((key) => secrets.includes(key) || hosted.includes(key));
  const omitted = [...new Set([...members, ...hosted])];
  const notes = [];
  if (omitted.length > 0) {
    notes.push(`Left out, since they run tools or hold credentials: ${omitted.join(", ")}.`);
  }
  if (JSON.stringify(body).includes(REDACTED)) notes.push(`Secrets in the text are sent as ${REDACTED}.`);
  if (step.exchange.round.reply?.finish === "length") {
    notes.push("The captured reply ended at the limit on output tokens, and no change raises that.");
  }
  const mayBeAnswer = cause.id === "MODEL_STREAM_BROKEN" && step.calls.length === 0;
  return {
    cause: cause.id,
    turn: { ...turn, steps: turn.steps.slice(0, at + 1) },
    step,
    wire,
    body,
    wantsCall: ofCall && !mayBeAnswer,
    tolerated: diagnosis.warnings.map(({ antipattern_id: id }) => id),
    expectTool: cause.id === "EXPECTED_TOOL_NOT_CHOSEN" ? expectTool : undefined,
    notes,
  };
}
