import { isObject, type JsonObject } from "../../base/json.ts";
import type { AntipatternId } from "../../trace/diagnosis/catalog/antipatterns.ts";
import type { Diagnosed } from "../../trace/diagnosis/diagnoser.ts";
import type { Stage } from "../../trace/diagnosis/diagnosis.ts";
import { examine } from "../../trace/diagnosis/examine.ts";
import type { Leg, Turn } from "../../trace/diagnosis/turns/turn.ts";
import { parseCaptured } from "../../trace/mcp-messages.ts";
import { REDACTED } from "../../trace/redact.ts";
import { type HttpWire, safeToSend } from "./wires.ts";

/** A request to the model that went wrong, ready to be sent again. */
export interface Failure {
  cause: AntipatternId;
  /** Up to and with the failing request. */
  turn: Turn;
  leg: Leg;
  wire: HttpWire;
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
const REALTIME = "A Realtime response depends on a live session and its audio, so it cannot be sent again. " +
  "Say the same to a text model with chat --tool-choice required: a call there points at the voice model.";

/** The failing request of a broken turn, or why there is none to send. */
export async function failureIn(
  { turn, diagnosis }: Diagnosed,
  expectTool?: string,
): Promise<Failure | string> {
  const cause = (await examine(turn, expectTool)).findings.find(({ coped }) => !coped)!;
  if (cause.id === "TEMPLATE_DROPS_TOOLS") return "The cause is the server's chat template, not the request.";
  const at = turn.legs.findLastIndex(({ ask }) => cause.places.includes(ask.place));
  const leg = turn.legs[at];
  const ofCall = OF_A_CALL.includes(diagnosis.stage);
  if (!leg || !(ofCall || OTHER_CAUSES.includes(cause.id))) return "The cause is not in the model's reply.";
  const { row: { request, user_text_omitted: masked }, round: { wire } } = leg.ask;
  if (wire === "realtime") return REALTIME;
  const captured = parseCaptured(request?.body?.trimStart());
  if (!isObject(captured) || request?.omitted) return "The capture does not hold the whole request.";
  if (masked) return "The user's words were left out of the trace.";
  if (captured.conversation) return "The request would add to a conversation that the provider stores.";

  const { body, omitted } = safeToSend(captured);
  const notes = [];
  if (omitted.length > 0) {
    notes.push(`Left out, since they run tools or hold credentials: ${omitted.join(", ")}.`);
  }
  if (JSON.stringify(body).includes(REDACTED)) notes.push(`Secrets in the text are sent as ${REDACTED}.`);
  if (leg.ask.round.reply?.finish === "length") {
    notes.push("The captured reply ended at the limit on output tokens, and no change raises that.");
  }
  const mayBeAnswer = cause.id === "MODEL_STREAM_BROKEN" && leg.calls.length === 0;
  return {
    cause: cause.id,
    turn: { ...turn, legs: turn.legs.slice(0, at + 1) },
    leg,
    wire,
    body,
    wantsCall: ofCall && !mayBeAnswer,
    tolerated: diagnosis.warnings.map(({ antipattern_id: id }) => id),
    expectTool: cause.id === "EXPECTED_TOOL_NOT_CHOSEN" ? expectTool : undefined,
    notes,
  };
}
