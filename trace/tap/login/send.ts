import { Buffer } from "node:buffer";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { asObject, type JsonObject, tryParse } from "../../../base/json.ts";
import type { Dialer } from "../dial.ts";
import { endToEnd, type RawHeaders, recordOf } from "../headers.ts";

export const MAX_LOGIN_BYTES = 2 ** 20;
const ANSWER_SECONDS = 60;
const MAX_REDIRECTS = 3;

export interface WholeRequest {
  method: string;
  url: URL;
  rawHeaders: RawHeaders;
  body?: Buffer;
}

export interface WholeResponse {
  status: number;
  rawHeaders: RawHeaders;
  body: Buffer;
}

/** A step of a login is small, and is read whole and uncompressed so that it can be rewritten. */
export async function sendWhole(
  dialer: Dialer,
  { method, url, body, ...given }: WholeRequest,
): Promise<WholeResponse> {
  const rawHeaders = without(given.rawHeaders, "content-length", "accept-encoding", "expect");
  if (body?.length) rawHeaders.push("Content-Length", String(body.length));
  const outgoing = dialer.open(
    { method, rawHeaders, headers: recordOf(rawHeaders) },
    { upstream: { wire: "mcp", url, mount: "" }, target: url.pathname + url.search },
    () => {},
  );
  const late = (): unknown => outgoing.destroy(new Error(`no answer within ${ANSWER_SECONDS} seconds`));
  const timer = setTimeout(late, ANSWER_SECONDS * 1000);
  try {
    const [answer] = await once(outgoing.on("error", () => {}).end(body), "response") as [IncomingMessage];
    const read = await readWhole(answer);
    if (!read) throw new Error("its answer is over 1 MiB");
    return { status: answer.statusCode!, rawHeaders: answer.rawHeaders, body: read };
  } finally {
    clearTimeout(timer);
  }
}

/** Follows redirects within the origin. A client that did so itself would get the document unchanged. */
export async function sendForMetadata(
  dialer: Dialer,
  request: WholeRequest,
  left = MAX_REDIRECTS,
): Promise<WholeResponse> {
  const response = await sendWhole(dialer, request);
  const url = locationOf(response, request.url);
  if (left === 0 || url?.origin !== request.url.origin) return response;
  return await sendForMetadata(dialer, { ...request, url }, left - 1);
}

/** Undefined past the limit. */
export async function readWhole(message: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of message) if ((size += chunk.length) <= MAX_LOGIN_BYTES) chunks.push(chunk);
  return size > MAX_LOGIN_BYTES ? undefined : Buffer.concat(chunks);
}

export function locationOf({ status, rawHeaders }: WholeResponse, asked: URL): URL | null {
  const { location } = recordOf(rawHeaders);
  return status >= 300 && status < 400 && location ? URL.parse(location, asked) : null;
}

/** The JSON object of a successful answer. */
export function documentIn({ status, body }: WholeResponse): JsonObject | undefined {
  const document = asObject(status < 300 ? tryParse(new TextDecoder().decode(body)) : undefined);
  return Object.keys(document).length > 0 ? document : undefined;
}

/** The end-to-end headers, but for those named. */
export function without(raw: RawHeaders, ...names: string[]): RawHeaders {
  return endToEnd(raw, recordOf(raw).connection, (name, value) => names.includes(name) ? undefined : value);
}
