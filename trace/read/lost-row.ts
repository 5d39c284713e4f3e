import { asObject, asString, type JsonObject, tryParse } from "../../base/json.ts";
import { LOST, type Row } from "../row.ts";
import { checkedRow } from "./checked-row.ts";

const COMPACT_START = /^\{"v":2,"at":"([^"]+)"/;

/** Stands in for a compact row that cannot be made whole. It has no wire, so that nothing takes it for traffic. */
export function lostRow(
  { at, event, awaiting, duration_ms, chat_id, id, scope }: JsonObject,
  reason: string,
): Row {
  const was = asString(awaiting ?? event);
  const fields = { v: 1, at, event: LOST, outcome: "error", error: reason, duration_ms, chat_id, id, scope };
  return checkedRow({ ...fields, awaiting: was });
}

/** The same for a compact line that is not valid JSON, from what its start still tells. */
export function tornRow(line: string, reason: string): Row | undefined {
  const at = COMPACT_START.exec(line)?.[1];
  if (at === undefined) return undefined;
  const head = line.slice(0, Math.max(0, line.lastIndexOf(',"compact":{"series":')));
  return lostRow({ at, ...asObject(tryParse(`${head}}`)) }, reason);
}

/** A writer that was killed leaves its line open, and another that is still running goes on right after it. */
export function splitAtLastRow(line: string): [torn: string, rest: string] | undefined {
  if (!line.startsWith("{")) return undefined;
  const start = Math.max(line.lastIndexOf('{"v":1,"at":"'), line.lastIndexOf('{"v":2,"at":"'));
  const rest = line.slice(start);
  return start > 0 && tryParse(rest) !== undefined ? [line.slice(0, start), rest] : undefined;
}
