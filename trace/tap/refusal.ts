import { Buffer } from "node:buffer";
import type { ServerResponse } from "node:http";
import { CODE, idOf, RpcError } from "../../mcp/jsonrpc.ts";
import { parseCaptured } from "../../base/captured.ts";
import type { Refusal } from "../../base/refusal.ts";
import { apiPathOf, renderRefusal, wireServing } from "../../wires/serving.ts";
import { DEFAULT_WIRE } from "../../wires/wires.ts";
import type { HttpLog } from "./http-log.ts";
import { headOf } from "./node-server.ts";
import type { Ending } from "./stretches.ts";

/** An answer of the tap's own, in the error format of the wire and on the record. */
export async function answerWith(
  { status, message }: Refusal,
  response: ServerResponse,
  log: HttpLog,
  ending?: Ending,
): Promise<void> {
  const { wire, request } = log.exchange;
  const code = status >= 500 ? CODE.internal : CODE.invalidRequest;
  const type = status >= 500 ? "api_error" : "invalid_request_error";
  const document = wire === "mcp"
    ? new RpcError(code, message).replyTo(idOf(parseCaptured(request.body)))
    : { error: { message, type, param: null, code: null } };
  const head = headOf(response.req);
  const path = apiPathOf(head);
  const isOtherApi = wire === "model" && wireServing(head, path) !== DEFAULT_WIRE;
  const own = isOtherApi ? await renderRefusal({ status, message }, head, path) : undefined;
  const body = Buffer.from(own?.body ?? JSON.stringify(document));
  const headers = {
    ...own?.headers,
    "content-type": "application/json",
    "content-length": String(body.length),
  };
  log.begin(status, headers);
  await log.responseChunk(body);
  await log.end(ending);
  response.writeHead(status, headers).end(body);
}
