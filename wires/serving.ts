// For a lab or a tap, which must tell a request's API before it has the body.
import type { Refusal } from "../base/refusal.ts";
import { ApiError } from "./api-error.ts";
import type { Wire } from "./wire.ts";
import { DEFAULT_WIRE, WIRES } from "./wires.ts";

type Head = Pick<Request, "headers" | "url">;

/** What a gateway or a scope puts before an API's own paths. */
const PREFIX = /^.*?(?=\/(?:v\d\w*|api(?!\/v\d)|model)\/)/;

/** The API that a path belongs to, if any. */
function wireServing(whole: string, { headers, url }: Head): Wire | undefined {
  const path = whole.replace(PREFIX, "");
  return WIRES.find((wire) => wire.path.test(path)) ??
    WIRES.find(({ mock }) => mock?.serves(path, headers, url));
}

/** The key, where the request's API has a place of its own for it. */
export function ownKeyIn(path: string, request: Head): string | undefined {
  return wireServing(path, request)?.keyIn?.(request.headers, request.url);
}

/** A refusal of the lab's or the tap's own, in the error shape of the request's API. */
export async function renderRefusal(
  { status, message }: Refusal,
  path: string,
  request: Head,
): Promise<{ headers?: Record<string, string>; body: string } | undefined> {
  const wire = wireServing(path, request);
  if (!wire?.mock || wire === DEFAULT_WIRE) return;
  const error = new ApiError(message, null, status === 401 ? "invalid_api_key" : null, status);
  const { headers, body } = (await wire.mock.load()).renderError(error);
  return { headers, body: [body].flat().join("") };
}
