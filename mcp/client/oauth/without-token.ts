import { MIN_ECHO_LENGTH, REDACTED } from "../../../base/credentials.ts";

/** A server may quote the token, in an error or a tool's result, and the user who reads that never typed it. */
export function withoutToken(response: Response, token: string): Response {
  if (!response.body || token.length < MIN_ECHO_LENGTH) return response;
  let held = "";
  const hiding = new TransformStream<string, string>({
    transform(chunk, out): void {
      const text = (held + chunk).replaceAll(token, REDACTED);
      // The next chunk may complete a token that this one begins.
      let end = Math.max(0, text.length - token.length);
      while (!token.startsWith(text.slice(end))) end++;
      held = text.slice(end);
      out.enqueue(text.slice(0, end));
    },
    flush: (out) => out.enqueue(held),
  });
  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(hiding);
  return new Response(text.pipeThrough(new TextEncoderStream()), response);
}
