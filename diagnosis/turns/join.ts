import { isObject } from "../../base/json.ts";
import { parseCaptured } from "../../base/captured.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { wraps } from "../signs/names.ts";
import { type Call, listedAs, type Sent, type Step, type Turn } from "./turn.ts";
import { mayMeet, SLACK_MS } from "./timed-row.ts";
import { namesCall, turnIdOf } from "./stated-ids.ts";
import { mentions, type Program } from "../signs/programs.ts";

/** How well a `tools/call` fits a call of the model. A higher one takes it from a lower. */
export const FIT = { none: 0, time: 0.5, name: 1, arguments: 2, id: 3 } as const;

/** Few clients share an id between the wires, so most joins rest on the name, the arguments and the time. */
export function fitOf(turn: Turn, step: Step, call: Call, sent: Sent): number {
  const { exchange } = step;
  const { debug, tool = "" } = sent.row;
  if (!mayMeet(exchange, sent) || sent.start < exchange.start || debug?.source === "direct") return FIT.none;
  // Some clients start a call while the reply still streams, but none before a plain reply has come.
  if (!exchange.round.stream && sent.start < exchange.end - SLACK_MS) return FIT.none;
  const turnId = turnIdOf(sent.row);
  if (turnId !== undefined && turnId !== (turnIdOf(exchange.row) ?? turnId)) return FIT.none;
  if (call.inner && !listedAs(turn, call.name) && !wraps(call.name, tool)) {
    return fitOf(turn, step, { ...call.inner, sent: [] }, sent);
  }
  if (call.program && (call.program.inText || !(listedAs(turn, call.name) || wraps(call.name, tool)))) {
    return fitInProgram(turn, step, call.program, sent);
  }
  const named = listedAs(turn, call.name)?.tool.name === tool || wraps(call.name, tool) ||
    wraps(tool, call.name);
  if (call.id !== undefined && debug?.call_id_source === "meta") {
    if (debug.call_id === call.id && (named || sent.chat !== undefined)) return FIT.id;
    if (debug.source === "chat") return FIT.none;
  }
  if (!named) return FIT.none;
  if (call.id !== undefined && namesCall(sent.row, call.id)) return FIT.id;
  const given = parseCaptured(call.arguments || "{}");
  const same = isObject(given) && !changeIn(given, sent.row.arguments) &&
    (Object.keys(given).length > 0 || !changeIn(sent.row.arguments, given));
  return same ? FIT.arguments : FIT.name;
}

/** Code can compute a tool's name as well as its arguments, so the time between two requests may be all there is. */
function fitInProgram(turn: Turn, step: Step, program: Program, sent: Sent): number {
  const { tool = "", arguments: given } = sent.row;
  const isLiteral = program.sites.some((site) =>
    site.arguments !== "" && wraps(site.name, tool) && !changeIn(parseCaptured(site.arguments), given)
  );
  if (isLiteral) return FIT.arguments;
  if (mentions(program, tool)) return FIT.name;
  return program.hasTools && step !== turn.steps.at(-1) ? FIT.time : FIT.none;
}

/** When the time for a step's calls ran out: the next request's start, or for a socket its end. */
export function deadlineOf({ steps }: Turn, index: number): number {
  const next = steps[index + 1];
  if (!next) return Infinity;
  const { exchange } = next.tries[0] ? { exchange: next.tries[0] } : next;
  return exchange.socket ? exchange.end + SLACK_MS : exchange.start;
}
