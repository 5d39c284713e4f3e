import { Buffer } from "node:buffer";
import type { JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import { invalidParams } from "../jsonrpc.ts";

/** One page of a list. Without a page size that is all of it, since some clients read only the first page. */
export function page<Item extends { definition: JsonObject }>(
  call: Call,
  field: string,
  items: readonly Item[],
  show = (item: Item): JsonObject => item.definition,
): JsonObject {
  const start = offsetOf(call.params.cursor, field, items.length);
  const end = start + (call.server.settings.pageSize ?? Infinity);
  return {
    [field]: items.slice(start, end).map((item) => show(item)),
    nextCursor: end < items.length ? Buffer.from(`${field}:${end}`).toString("base64url") : undefined,
  };
}

function offsetOf(cursor: unknown, field: string, length: number): number {
  if (cursor === undefined || cursor === null || cursor === "") return 0;
  const [list, offset = ""] = typeof cursor === "string"
    ? Buffer.from(cursor, "base64url").toString().split(":")
    : [];
  if (list === field && /^\d+$/.test(offset) && Number(offset) <= length) return Number(offset);
  throw invalidParams(`Invalid cursor ${quote(cursor)}. Send the nextCursor of the previous page, or none.`);
}
