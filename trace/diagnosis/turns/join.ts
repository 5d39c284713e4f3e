import { isObject } from "../../../base/json.ts";
import { parseCaptured } from "../../mcp-messages.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { wraps } from "../signs/names.ts";
import { type Call, type Leg, listedAs, type Sent, type Turn } from "./turn.ts";
import { mayMeet, SLACK_MS } from "./step.ts";

/** How well a `tools/call` fits a call of the model. A higher one takes it from a lower. */
export const FIT = { none: 0, name: 1, arguments: 2, id: 3 } as const;

/** Real clients share no id between the wires, so most joins rest on the name, the arguments and the time. */
export function fitOf(turn: Turn, leg: Leg, call: Call, sent: Sent): number {
  const { ask } = leg;
  const { debug, tool = "" } = sent.row;
  if (!mayMeet(ask, sent) || sent.start < ask.start || debug?.source === "direct") return FIT.none;
  // Some clients start a call while the reply still streams, but none before a plain reply has come.
  if (!ask.round.stream && sent.start < ask.end - SLACK_MS) return FIT.none;
  const named = listedAs(turn, call.name)?.tool.name === tool || wraps(call.name, tool) ||
    wraps(tool, call.name);
  if (call.id !== undefined && debug?.call_id_source === "meta") {
    if (debug.call_id === call.id && (named || sent.chat !== undefined)) return FIT.id;
    if (debug.source === "chat") return FIT.none;
  }
  if (!named) return FIT.none;
  const given = parseCaptured(call.arguments || "{}");
  const same = isObject(given) && !changeIn(given, sent.row.arguments) &&
    (Object.keys(given).length > 0 || !changeIn(sent.row.arguments, given));
  return same ? FIT.arguments : FIT.name;
}

/** When the time for a leg's calls ran out: the next request's start, or for a socket its end. */
export function deadlineOf({ legs }: Turn, index: number): number {
  const next = legs[index + 1];
  if (!next) return Infinity;
  const { ask } = next.tries[0] ? { ask: next.tries[0] } : next;
  return ask.socket ? ask.end + SLACK_MS : ask.start;
}
