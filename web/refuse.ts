import { readCapped } from "../base/body.ts";
import { tryParse } from "../base/json.ts";
import { type IncomingRequest, JSON_HEADERS } from "../mcp/http/incoming-request.ts";
import { idOf, invalidRequest } from "../mcp/jsonrpc.ts";
import type { Refusal } from "../base/refusal.ts";

/** Enough to show in the trace what was refused, without letting a stranger fill it. */
const MAX_EVIDENCE_BYTES = 64 * 1024;

export interface RenderedRefusal {
  headers?: Record<string, string>;
  body: string;
}

/** Turns a request away in the error format of its wire, and on the record. */
export async function refuseIncoming(
  incoming: IncomingRequest,
  { status, message, headers }: Refusal,
  rendered?: Promise<RenderedRefusal>,
): Promise<void> {
  const sent = incoming.exchange.request.body = await readCapped(incoming.request, MAX_EVIDENCE_BYTES).catch(
    () => undefined,
  );
  const own = await rendered;
  if (own) return await incoming.reply(status, { ...JSON_HEADERS, ...headers, ...own.headers }, own.body);
  const body = incoming.exchange.wire === "mcp"
    ? invalidRequest(message).replyTo(idOf(tryParse(sent ?? "")))
    : {
      error: {
        message,
        type: "invalid_request_error",
        param: null,
        code: status === 401 ? "invalid_api_key" : null,
      },
    };
  await incoming.reply(status, { ...JSON_HEADERS, ...headers }, JSON.stringify(body));
}

export function refusalResponse({ status, message, headers }: Refusal): Response {
  return Response.json({ error: message }, { status, headers });
}

export function nothingAt(path: string): Refusal {
  const message = `There is nothing at ${path}. The MCP endpoint is /mcp, and the model is under /v1.`;
  return { status: 404, message };
}
