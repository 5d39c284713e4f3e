import { withoutKey } from "../../base/credentials.ts";
import type { Fetch } from "../../mcp/capture.ts";
import type { Row } from "../../trace/row.ts";
import { ModelError } from "../../wires/client/errors.ts";
import { checkKey, send } from "../../wires/client/send.ts";
import { baseUrl, urlBelow } from "../../wires/client/url.ts";
import type { Wire } from "../../wires/wire.ts";
import type { Variant } from "./changes.ts";
import type { Failure } from "./failure.ts";

export interface Endpoint {
  /** An origin, a base, or the whole URL of any API. */
  url: string;
  /** Without it, the model that the captured request names. */
  name?: string;
  keyFor(wire: Wire): string | undefined;
  timeoutMs: number;
  fetch?: Fetch;
}

export type Resent = Required<Pick<Row, "request" | "response">>;

/** Sends a body on the wire of the failing request. Where no whole reply comes, it gives the reason. */
export async function resend(
  { wire, step: { exchange: { round, row } } }: Failure,
  variant: Omit<Variant, "detail">,
  endpoint: Endpoint,
): Promise<Resent | string> {
  const target = { model: endpoint.name ?? round.model, stream: variant.stream ?? round.stream };
  const url = urlBelow(baseUrl(endpoint.url), (base) => wire.address!.path(base, target));
  const key = endpoint.keyFor(wire);
  checkKey(key);
  const body = JSON.stringify(wire.edits.withTarget(variant.body!, target));
  try {
    const { status, text } = await send(
      url,
      wire.address!.headers(key, row.request?.headers),
      body,
      endpoint,
    );
    return {
      request: { method: "POST", url: url.origin + url.pathname, body },
      // An endpoint may echo the key that it refuses.
      response: { status, body: status >= 400 ? withoutKey(text, key) : text },
    };
  } catch (error) {
    if (error instanceof ModelError) return error.message;
    throw error;
  }
}
