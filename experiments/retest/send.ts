import { UserError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { networkFault } from "../../mcp/client/http-faults.ts";
import { baseUrl } from "../../mock/chat/endpoint.ts";
import { fetchUnpooled } from "../../mock/chat/fetch-unpooled.ts";
import { BodyError, fetchWhole } from "../../mock/chat/fetch-whole.ts";
import type { Fetch } from "../../trace/capture.ts";
import { REDACTED } from "../../trace/redact.ts";
import type { Row } from "../../trace/row.ts";
import type { Failure } from "./failure.ts";
import { type HttpWire, WIRES } from "./wires.ts";

export interface Endpoint {
  url: string;
  /** Without it, the model that the captured request names. */
  name?: string;
  keyFor(wire: HttpWire): string | undefined;
  timeoutMs: number;
  fetch?: Fetch;
}

export type Resent = Required<Pick<Row, "request" | "response">>;

/** No other header of the capture is sent, so no credential is, redacted or not. */
const REPLAYED_HEADERS = ["anthropic-version", "anthropic-beta"];

/** Sends a body on the wire of the failing request. Where no whole reply comes, it gives the reason. */
export async function resend(
  failure: Failure,
  body: JsonObject,
  endpoint: Endpoint,
): Promise<Resent | string> {
  const url = urlFor(endpoint.url, failure.wire);
  const label = url.origin + url.pathname;
  const key = endpoint.keyFor(failure.wire);
  const text = JSON.stringify({ ...body, model: endpoint.name ?? body.model ?? failure.leg.ask.round.model });
  const headers = headersFor(failure, key);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), endpoint.timeoutMs);
  try {
    const request = new Request(url, {
      method: "POST",
      headers,
      body: text,
      redirect: "manual",
      signal: late.signal,
    });
    const { status, text: reply } = await fetchWhole(endpoint.fetch ?? fetchUnpooled, request);
    // An endpoint may echo the key that it refuses.
    const shown = status >= 400 && key && key.length >= 8 ? reply.replaceAll(key, REDACTED) : reply;
    return { request: { method: "POST", url: label, body: text }, response: { status, body: shown } };
  } catch (error) {
    if (late.signal.aborted) {
      return `${label} did not finish its reply within ${endpoint.timeoutMs / 1000} s.`;
    }
    return error instanceof BodyError ? `${label} ${error.message}.` : networkFault(label, error).message;
  } finally {
    clearTimeout(timer);
  }
}

/** The user may give an origin, a base, or the whole URL of any wire. */
export function urlFor(given: string, wire: HttpWire): URL {
  const url = baseUrl(given.replace(/\/(?:responses|messages|api\/chat)\/?(?=\?|$)/, ""));
  const base = wire === "ollama.chat" ? url.pathname.replace(/\/api\/v1$/, "") : url.pathname;
  url.pathname = WIRES[wire].path(base.replace(/\/$/, ""));
  return url;
}

function headersFor({ wire, leg }: Failure, key: string | undefined): Headers {
  if (/[^ -~]/.test(key ?? "")) {
    throw new UserError("The API key holds a line break or another character that a header cannot carry.");
  }
  const headers = new Headers({ "content-type": "application/json", "user-agent": `${NAME}/${VERSION}` });
  if (wire !== "messages") {
    if (key) headers.set("authorization", `Bearer ${key}`);
    return headers;
  }
  if (key) headers.set("x-api-key", key);
  headers.set("anthropic-version", "2023-06-01");
  for (const name of REPLAYED_HEADERS) {
    const value = leg.ask.row.request?.headers?.[name];
    if (value && /^[\w ,.-]+$/.test(value)) headers.set(name, value);
  }
  return headers;
}
