import type { FetchLike, JSONRPCMessage } from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";
import { readCapped } from "../../base/body.ts";
import { secretsInRequest, withoutEchoes } from "../../base/credentials.ts";
import { asObject, tryParse } from "../../base/json.ts";
import { ConnectionError } from "./errors.ts";
import {
  badReply,
  badStatus,
  type Fetch,
  networkFault,
  oldTransport,
  speaksOldTransport,
} from "./http-faults.ts";
import { MAX_REPLY_BYTES, requestId, tooLarge } from "./link.ts";
import { answers, isUnaddressed, seal } from "./sealed.ts";

/** How an event stream reports on its request, after the fetch itself has returned. */
interface Reports {
  listens(): boolean;
  fail(id: string | number, error: ConnectionError): void;
  /** What to blame if the stream ends with no answer. */
  suspect(id: string | number, error: ConnectionError): void;
}

/** The fetch beneath the SDK. It seals what the server answers, and throws an explanation for all else. */
export function sealingFetch(label: string, fetch: Fetch, reports: Reports): FetchLike {
  return async (url, init) => {
    const request = new Request(url, { ...init, redirect: "manual" });
    // A client that listens for nothing outside its own requests sends only a GET that resumes one.
    if (request.method === "GET" && !request.headers.has("last-event-id") && !reports.listens()) {
      return new Response(null, { status: 405 });
    }
    const sent = asObject(typeof init?.body === "string" ? tryParse(init.body) : undefined);
    const id = requestId(sent);
    const { headers } = request;
    const asked = {
      url: request.url,
      headers: new Headers(headers),
      method: String(sent.method ?? request.method),
    };
    try {
      const response = await fetch(request);
      if (
        staysOnOrigin(request.url, response) || (response.ok && id === undefined && request.method !== "GET")
      ) {
        response.body?.cancel().catch(() => {});
        return new Response(null, response);
      }
      const streams = /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
      if (response.ok && streams && response.body) {
        const events = response.body.pipeThrough(sealEvents(label, id, reports), { signal: request.signal });
        return new Response(events, { headers: response.headers });
      }
      const text = await readCapped(response, MAX_REPLY_BYTES);
      if (text === undefined) throw tooLarge(label);
      const reply = id === undefined ? undefined : findReply(seal(text, label), id, response, text);
      // A 400 with a JSON-RPC error is a newer server's own refusal.
      const mayBeOld = asked.method === "initialize" && [404, 405, !reply && 400].includes(response.status);
      if (mayBeOld && await speaksOldTransport(fetch, asked)) throw oldTransport(label);
      if (reply) return Response.json(reply, { headers: sessionOf(response) });
      if (response.ok) throw badReply(label, text, response);
      // Before the text is cut short, which would leave the start of a long token.
      throw badStatus(
        label,
        asked,
        response,
        withoutEchoes(text, secretsInRequest(asked.url, asked.headers)),
      );
    } catch (error) {
      throw error instanceof ConnectionError ? error : networkFault(label, error);
    }
  };
}

/** The SDK follows these. Any other redirect would drop the body, or carry the headers to another server. */
function staysOnOrigin(url: string, response: Response): boolean {
  const location = response.headers.get("location");
  if (location === null || ![307, 308].includes(response.status)) return false;
  return URL.parse(location, url)?.origin === new URL(url).origin;
}

function findReply(
  messages: JSONRPCMessage[],
  id: string | number,
  { ok, status }: Response,
  text: string,
): JSONRPCMessage | undefined {
  const reply = messages.find((message) => answers(message, id));
  if (ok) {
    const found = reply ?? messages.find(isUnaddressed);
    return found && { ...found, id };
  }
  // These statuses are about the caller or its session, whatever the body says. 2026-07-28 also has a 404
  // for an unknown method.
  const unknownMethod = asObject(asObject(tryParse(text)).error).code === -32601;
  if ([401, 403, 429].includes(status) || (status === 404 && !unknownMethod)) return undefined;
  return reply && "error" in reply ? { ...reply, id } : undefined;
}

function sessionOf(response: Response): HeadersInit {
  const session = response.headers.get("mcp-session-id");
  return session === null ? {} : { "mcp-session-id": session };
}

/** Event ids and retry times pass through, since the SDK resumes a stream by them. */
function sealEvents(
  label: string,
  id: string | number | undefined,
  reports: Reports,
): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  const encoder = new TextEncoder();
  let output = "";
  let size = 0;
  const parser = createParser({
    onRetry: (ms) => output += `retry: ${ms}\n\n`,
    onEvent(event) {
      if (event.event === "endpoint") throw oldTransport(label);
      const messages = seal(event.data, label);
      if (messages.length === 0 && event.data.trim() !== "") {
        if (id !== undefined) reports.suspect(id, badReply(label, event.data));
        return;
      }
      if (event.id) output += `id: ${event.id}\ndata: \n\n`;
      for (const message of messages) {
        if (id !== undefined && !("method" in message) && !answers(message, id)) {
          reports.suspect(id, badReply(label, event.data));
        }
        output += `data: ${JSON.stringify(isUnaddressed(message) ? { ...message, id } : message)}\n\n`;
      }
    },
  });
  const feed = (text: string, controller: TransformStreamDefaultController<Uint8Array>): void => {
    try {
      if (size > MAX_REPLY_BYTES) throw tooLarge(label);
      parser.feed(text);
    } catch (error) {
      if (id !== undefined && error instanceof ConnectionError) reports.fail(id, error);
      throw error;
    }
    if (output) controller.enqueue(encoder.encode(output));
    output = "";
  };
  return new TransformStream({
    transform(chunk, controller): void {
      size += chunk.length;
      feed(decoder.decode(chunk, { stream: true }), controller);
    },
    // Some servers leave the blank line off their last event.
    flush: (controller) => feed("\n\n", controller),
  });
}
