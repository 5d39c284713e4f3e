import { quote } from "../../base/text.ts";
import { idOf, invalidRequest, RpcError } from "../jsonrpc.ts";
import type { McpServer } from "../server.ts";
import { type IncomingRequest, JSON_HEADERS } from "./incoming-request.ts";
import { readJsonBody } from "./json-body.ts";
import { SseConnection } from "./sse-connection.ts";

/** The HTTP+SSE transport of 2024-11-05. Messages are posted to the stream's own path, with its id as the query. */
export class SseEndpoint {
  readonly #open = new Map<string, SseConnection>();

  constructor(private readonly server: McpServer, closed: AbortSignal) {
    closed.addEventListener("abort", () => this.#open.forEach((connection) => connection.close()));
  }

  /** Answers through the request. It never rejects. */
  async serve(incoming: IncomingRequest): Promise<void> {
    const { method, url } = incoming.request;
    let body: unknown;
    try {
      const { pathname, searchParams } = new URL(url);
      if (method === "GET") return this.#listen(incoming, pathname);
      if (method === "POST") body = await readJsonBody(incoming, this.server.settings);
      const id = searchParams.get("sessionId");
      if (method !== "POST" || id === null) {
        throw invalidRequest(
          "This is the HTTP+SSE transport: GET opens a stream, whose endpoint event says where to POST. " +
            "Streamable HTTP is at /mcp.",
          405,
        );
      }
      await this.#connection(id, incoming.scope).post(incoming, body);
    } catch (thrown) {
      const error = RpcError.from(thrown);
      const headers = error.status === 405 ? { ...JSON_HEADERS, allow: "GET" } : JSON_HEADERS;
      const status = error.status !== 200 ? error.status : error === thrown ? 400 : 500;
      await incoming.reply(status, headers, JSON.stringify(error.replyTo(idOf(body))));
    }
  }

  #listen(incoming: IncomingRequest, path: string): void {
    if (!/text\/event-stream|\*\/\*/i.test(incoming.headers.accept ?? "*/*")) {
      throw invalidRequest("GET opens an event stream, so Accept must include text/event-stream.", 406);
    }
    const connection = new SseConnection(this.server, incoming, path, () => this.#open.delete(connection.id));
    this.#open.set(connection.id, connection);
  }

  #connection(id: string, scope: string): SseConnection {
    const connection = this.#open.get(id);
    if (connection?.stream.scope === scope) return connection;
    throw invalidRequest(
      `Session not found: no stream with the id ${quote(id)} is open here. Open a new one with GET. ` +
        "HTTP+SSE needs its stream and its messages on one instance; with several, use /mcp.",
      404,
    );
  }
}
