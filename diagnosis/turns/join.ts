import { isObject } from "../../base/json.ts";
import { parseCaptured } from "../../base/captured.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { wraps } from "../signs/names.ts";
import { type Call, listedAs, type Sent, type Step, type Turn } from "./turn.ts";
import { mayMeet, SLACK_MS } from "./timed-row.ts";
import { namesCall, turnIdOf } from "./stated-ids.ts";

/** How well a `tools/call` fits a call of the model. A higher one takes it from a lower. */
export const FIT = { none: 0, name: 1, arguments: 2, id: 3 } as const;

/** Few clients share an id between the wires, so most joins rest on the name, the arguments and the time. */
export function fitOf(turn: Turn, step: Step, call: Call, sent: Sent): number {
  const { exchange } = step;
  const { debug, tool = "" } = sent.row;
  if (!mayMeet(exchange, sent) || sent.start < exchange.start || debug?.source === "direct") return FIT.none;
  // Some clients start a call while the reply still streams, but none before a plain reply has come.
  if (!exchange.round.stream && sent.start < exchange.end - SLACK_MS) return FIT.none;
  const turnId = turnIdOf(sent.row);
  if (turnId !== undefined && turnId !== (turnIdOf(exchange.row) ?? turnId)) return FIT.none;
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

/** When the time for a step's calls ran out: the next request's start, or for a socket its end. */
export function deadlineOf({ steps }: Turn, index: number): number {
  const next = steps[index + 1];
  if (!next) return Infinity;
  const { exchange } = next.tries[0] ? { exchange: next.tries[0] } : next;
  return exchange.socket ? exchange.end + SLACK_MS : exchange.start;
}
