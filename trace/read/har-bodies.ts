import { Buffer, isUtf8 } from "node:buffer";
import { messagesIn } from "../mcp-messages.ts";
import type { Captured } from "./har-entry.ts";

/** Undoes what the program that wrote a HAR file did to the bodies of responses. */
export function restoreBodies(captures: Captured[], creator: string): void {
  const isMitmproxy = /mitmproxy/i.test(creator);
  const answered = captures.filter(({ response, cut }) => response?.status === 200 && !cut);
  const byType = Map.groupBy(answered, ({ response }) => response!.headers?.["content-type"]?.split(";")[0]);
  for (const alike of byType.values()) {
    const unsaved = isMitmproxy || wentOnWithout(alike);
    for (const { response } of alike) {
      const length = Number(response!.headers?.["content-length"]);
      if (!response!.body && (length > 0 || (unsaved && length !== 0))) response!.omitted ??= length || 1;
    }
  }
  for (const { response } of isMitmproxy ? captures : []) {
    const type = response?.headers?.["content-type"] ?? "";
    if (response?.body && !/json|charset/i.test(type)) response.body = fromLatin1(response.body);
  }
}

/** A client that went from one kind of request to the next did get the replies. */
function wentOnWithout(captures: Captured[]): boolean {
  const posts = captures.filter(({ request }) => request.method === "POST");
  if (posts.some(({ response }) => response!.body)) return false;
  const kinds = posts.map(({ request }) => messagesIn(request.body)[0]?.method ?? request.body);
  return new Set(kinds.filter((kind) => kind !== "server/discover")).size > 1;
}

/** mitmproxy reads a body with no charset as Latin-1, though an event stream is always UTF-8. */
function fromLatin1(text: string): string {
  const bytes = Buffer.from(text, "latin1");
  return bytes.toString("latin1") === text && isUtf8(bytes) ? bytes.toString() : text;
}
