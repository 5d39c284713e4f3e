import type { IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { Readable } from "node:stream";

/** One HTTPS exchange on a connection of its own. A redirect is handed back, not followed. */
export async function fetchOverNode(request: Request): Promise<Response> {
  const { url, method, signal } = request;
  const body = request.body ? await request.bytes() : undefined;
  const options = { method, signal, headers: Object.fromEntries(request.headers), agent: false };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    httpsRequest(url, options, resolve).on("error", (error) => reject(signal.aborted ? signal.reason : error))
      .end(body);
  });
  const headers = Object.entries(reply.headersDistinct)
    .flatMap(([name, values = []]) => values.map((value): [string, string] => [name, value]));
  const init = { status: reply.statusCode!, headers };
  if (![204, 205, 304].includes(init.status)) {
    return new Response(Readable.toWeb(reply) as ReadableStream, init);
  }
  reply.resume();
  return new Response(null, init);
}
