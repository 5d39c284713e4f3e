import { parseCaptured } from "../../base/captured.ts";
import { asObject, asString } from "../../base/json.ts";
import type { Row } from "../../trace/row.ts";

const TURN_KEY = /^(?:x-)?turn[-_]?id$/i;
const CALL_KEY = /(?:call|tool_?use)[-_]?id$/i;

const turnIds = new WeakMap<Row, string | undefined>();

/** The turn that the client named: in `_meta` or a header, by itself or within an object of metadata. */
export function turnIdOf(row: Row): string | undefined {
  if (!turnIds.has(row)) turnIds.set(row, turnIdIn({ ...row.request?.headers, ...row.meta }));
  return turnIds.get(row);
}

/** Whether a `tools/call` names a call of the model's in its `_meta`, under any client's key. */
export function namesCall({ meta }: Row, id: string): boolean {
  return meta !== undefined && Object.keys(meta).some((key) => meta[key] === id && CALL_KEY.test(key));
}

function turnIdIn(members: Record<string, unknown>): string | undefined {
  for (const [key, value] of Object.entries(members)) {
    if (!/turn/i.test(key)) continue;
    const inner = asObject(typeof value === "string" ? parseCaptured(value) : value);
    const id = asString(TURN_KEY.test(key) ? value : inner.turn_id ?? inner.turnId);
    if (id) return id;
  }
}
