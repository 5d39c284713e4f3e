import { reasonOf, UserError } from "./errors.ts";

/** The client left, or broke the framing, so it is no error of the server's. */
export class BrokenRequest extends UserError {}

/** Reads a request or response body, or returns undefined as soon as it is known to pass the limit. */
export async function readCapped(
  source: Request | Response,
  limit: number,
  declared = source.headers.get("content-length"),
): Promise<string | undefined> {
  if (declared !== null && Number(declared) > limit) return undefined;
  try {
    // A request's length is enforced by the HTTP server. A response's may count compressed bytes.
    return await (declared !== null && source instanceof Request
      ? source.text()
      : readCounting(source, limit));
  } catch (error) {
    throw source instanceof Request ? new BrokenRequest(`The request broke off: ${reasonOf(error)}.`) : error;
  }
}

async function readCounting(source: Request | Response, limit: number): Promise<string | undefined> {
  if (source.body === null) return "";
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const chunk of source.body) {
    size += chunk.length;
    if (size > limit) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}
