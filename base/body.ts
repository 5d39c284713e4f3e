/** Reads a request or response body, or returns undefined as soon as it is known to pass the limit. */
export async function readCapped(source: Request | Response, limit: number): Promise<string | undefined> {
  const declared = source.headers.get("content-length");
  if (declared !== null && Number(declared) > limit) return undefined;
  // A request's length is enforced by the HTTP server. A response's may count compressed bytes.
  if (declared !== null && source instanceof Request) return await source.text();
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
