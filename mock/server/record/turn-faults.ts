import { asObject, asString, type JsonObject } from "../../../base/json.ts";
import { METHODS } from "../../../mcp/methods/table.ts";
import { messagesIn } from "../../../trace/mcp-messages.ts";
import type { Row } from "../../../trace/row.ts";
import type { PlantedFault } from "../faults/schema.ts";
import type { Reply } from "./replies.ts";
import { HANDSHAKES } from "./servers.ts";

/** A quicker answer is replayed at once. */
const SLOW_MS = 1000;

/** The faults that make the same requests go wrong again. Rules replay the calls that got an answer. */
export function faultsIn(exchanges: { row: Row; reply: Reply }[]): PlantedFault[] {
  const known = exchanges.filter(({ row }) => METHODS.has(methodOf(row)));
  const shookHands = known.some(({ row, reply }) => HANDSHAKES.includes(row.event) && reply.result);
  const groups = Map.groupBy(known, ({ row }) => JSON.stringify([methodOf(row), row.tool]));
  return [...groups.values()].flatMap((group): PlantedFault[] => {
    const method = methodOf(group[0]!.row);
    const faults = group.map(({ row, reply }) => faultOf(row, reply));
    const last = faults.at(-1);
    if (method === "tools/list") return last ? [{ ...last, method }] : [];
    // Another client may open with the other handshake.
    if (HANDSHAKES.includes(method)) {
      const isLast = group.at(-1) === known.findLast(({ row }) => HANDSHAKES.includes(methodOf(row)));
      return last && isLast && !shookHands ? HANDSHAKES.map((method) => ({ ...last, method })) : [];
    }
    const { tool } = group[0]!.row;
    if (method !== "tools/call" || !tool) return [];
    if (last && faults.every((fault) => fault?.fault === last.fault)) return [{ ...last, tool }];
    return faults.flatMap((fault, index) => fault ? [{ ...fault, tool, call: index + 1 }] : []);
  });
}

function methodOf({ event, awaiting }: Row): string {
  return awaiting ?? event;
}

function faultOf(row: Row, { result, error }: Reply): PlantedFault | undefined {
  const { status = 200, headers = {}, body = "" } = row.response ?? {};
  const ms = Math.min(Math.round(row.duration_ms ?? 0), 86_400_000);
  if (result || (error && row.event === "tools/call")) {
    return ms < SLOW_MS ? undefined : { fault: "delay", ms };
  }
  if (error) return rpcError(error);
  const message = asString(asObject(messagesIn(body)[0]?.error).message) ?? (body.slice(0, 300) || undefined);
  if (status === 401) return { fault: "unauthorized", message };
  const isSession = row.fault === "expiredSession" || row.request?.headers?.["mcp-session-id"] !== undefined;
  if (status === 404 && isSession && !HANDSHAKES.includes(row.event)) return { fault: "expiredSession" };
  if (status >= 400 && status < 600) {
    const retryAfter = /^\d{1,9}$/.test(headers["retry-after"] ?? "")
      ? Number(headers["retry-after"])
      : undefined;
    return { fault: "httpStatus", status, retryAfter, message };
  }
  if (row.event === "pending" || row.cut === "client_closed" || row.cut === "cancelled") {
    return { fault: "hang" };
  }
  if (row.outcome !== "error" || status >= 300) return;
  if (row.cut) return { fault: "droppedStream" };
  return { fault: /\{/.test(body) ? "truncatedJson" : "hang" };
}

function rpcError({ code, message, data }: JsonObject): PlantedFault {
  const known = Number.isSafeInteger(code) ? code as number : undefined;
  return { fault: "rpcError", code: known, message: asString(message), data };
}
