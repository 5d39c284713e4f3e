// For a lab or a tap, which must tell a request's API before it has the body.
import type { Refusal } from "../base/refusal.ts";
import { ApiError } from "./api-error.ts";
import type { Wire } from "./wire.ts";
import { DEFAULT_WIRE, WIRES } from "./wires.ts";

type Head = Pick<Request, "headers" | "url">;

/** `path` is an API's own, with no prefix. */
export function wireServing({ headers, url }: Head, path: string): Wire {
  return WIRES.find(({ mock }) => mock?.serves(path, headers, url)) ?? DEFAULT_WIRE;
}

/** The key, where the request's API has a place of its own for it. */
export function keyIn(request: Head, path: string): string | undefined {
  return wireServing(request, path).keyIn?.(request.headers, request.url);
}

/** A refusal of the lab's or the tap's own, as the API's SDK can read it. */
export async function renderRefusal(
  { status, message }: Refusal,
  request: Head,
  path: string,
): Promise<{ headers?: Record<string, string>; body: string }> {
  const api = await wireServing(request, path).mock!.load();
  const { headers, body } = api.renderError(
    new ApiError(message, null, status === 401 ? "invalid_api_key" : null, status),
  );
  return { headers, body: String(body) };
}

/** The path of a request without what a gateway or a scope puts before the API's own. */
export function apiPathOf({ url }: Head): string {
  return (URL.parse(url)?.pathname ?? "").replace(/^.*?(?=\/(?:v\d\w*|api(?!\/v\d)|model)\/)/, "");
}
