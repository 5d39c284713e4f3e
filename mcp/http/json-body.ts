import { readCapped } from "../../base/body.ts";
import { formatBytes, quote } from "../../base/text.ts";
import { invalidRequest, parseJson } from "../jsonrpc.ts";
import type { McpSettings } from "../server.ts";
import type { IncomingRequest } from "./incoming-request.ts";

/** The body of a POST, which is also put on record. */
export async function readJsonBody(
  { request, headers, exchange }: IncomingRequest,
  { maxRequestBytes, maxDepth }: McpSettings,
): Promise<unknown> {
  const text = exchange.request.body = await readCapped(request, maxRequestBytes, headers);
  if (text === undefined) {
    throw invalidRequest(
      `The request is past the limit of ${formatBytes(maxRequestBytes)} (--max-request-mb).`,
      413,
    );
  }
  const type = headers["content-type"];
  if (type !== "application/json" && !/^application\/json\s*(;|$)/i.test(type ?? "")) {
    throw invalidRequest(
      `Content-Type must be application/json, but it is ${type ? quote(type) : "missing"}.`,
      415,
    );
  }
  return parseJson(text, maxDepth);
}
