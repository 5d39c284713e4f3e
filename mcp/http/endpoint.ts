import { asObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { checkBatch, noBatches } from "../batch.ts";
import type { Peer } from "../call.ts";
import { checkMessage, idOf, invalidRequest, isRequest, RpcError } from "../jsonrpc.ts";
import { isRevision, isStateless, type Revision } from "../revisions.ts";
import type { McpServer } from "../server.ts";
import type { Session } from "../sessions.ts";
import { claimedRevision, statelessPeer } from "../stateless.ts";
import { readJsonBody } from "./json-body.ts";
import { checkHeader, checkMirroredHeaders } from "./mirrored-headers.ts";
import { PostLink } from "./post-link.ts";
import { SessionStreams } from "./session-streams.ts";
import { type IncomingRequest, JSON_HEADERS } from "./incoming-request.ts";

/** Streamable HTTP: both eras of the protocol on one path. */
export class McpEndpoint {
  readonly #streams: SessionStreams;

  constructor(private readonly server: McpServer) {
    this.#streams = new SessionStreams(server.changes, () => server.now());
  }

  /** Answers through the visit. It never rejects. */
  async serve(incoming: IncomingRequest): Promise<void> {
    let body: unknown;
    try {
      if (incoming.request.method !== "POST") return await this.#serveSessionVerb(incoming);
      body = await readJsonBody(incoming, this.server.settings);
      if (this.#isStateless(incoming, body)) await this.#postStateless(incoming, body);
      else await this.#postInSession(incoming, body);
    } catch (thrown) {
      const error = RpcError.from(thrown);
      const allow = this.server.sessionRevisions.length > 0 ? "GET, POST, DELETE" : "POST";
      const headers = error.status === 405 ? { ...JSON_HEADERS, allow } : JSON_HEADERS;
      const status = error === thrown || error.status !== 200 ? error.status : 500;
      await incoming.reply(status, headers, JSON.stringify(error.replyTo(idOf(body))));
    }
  }

  close(): void {
    this.#streams.close();
  }

  /** A server that predates the stateless era must not answer with that era's errors, or no client falls back. */
  #isStateless({ headers }: IncomingRequest, body: unknown): boolean {
    const { speaksStateless, sessionRevisions } = this.server;
    if (!speaksStateless) return false;
    const named = headers["mcp-protocol-version"];
    if (claimedRevision(body) !== undefined || (isRevision(named) && isStateless(named))) return true;
    return sessionRevisions.length === 0 && asObject(body).method !== "initialize";
  }

  async #postStateless(incoming: IncomingRequest, body: unknown): Promise<void> {
    if (Array.isArray(body)) throw noBatches(this.server.settings.revisions.at(-1)!);
    const message = checkMessage(body);
    if (!("method" in message)) {
      throw invalidRequest("A stateless client posts no responses. Use inputResponses.");
    }
    if (!isRequest(message)) return await incoming.reply(202, {});
    const claimed = claimedRevision(message);
    if (typeof claimed === "string") {
      checkHeader("MCP-Protocol-Version", incoming.headers["mcp-protocol-version"], claimed);
    }
    const peer = statelessPeer(asObject(message.params?._meta), this.server.settings.revisions);
    checkMirroredHeaders(incoming.headers, message, this.server.served);
    const sse = acceptsSse(incoming) || message.method === "subscriptions/listen";
    const link = new PostLink(incoming, sse, this.#streams);
    link.calls.push(this.server.start(message, peer, link));
    await link.finish(false);
  }

  async #postInSession(incoming: IncomingRequest, body: unknown): Promise<void> {
    const single = Array.isArray(body) ? undefined : checkMessage(body);
    const opening = single && isRequest(single) && single.method === "initialize";
    const peer = opening ? this.server.negotiate(single) : await this.#peerOf(incoming);
    const link = new PostLink(incoming, acceptsSse(incoming), this.#streams, peer.session);
    for (const message of single ? [single] : checkBatch(body as unknown[], peer.revision)) {
      if (isRequest(message)) link.calls.push(this.server.start(message, peer, link));
      else this.server.accept(message, link.channel!);
    }
    await (link.calls.length > 0 ? link.finish(!single) : incoming.reply(202, {}));
  }

  async #serveSessionVerb(incoming: IncomingRequest): Promise<void> {
    const { method } = incoming.request;
    const named = incoming.headers["mcp-protocol-version"];
    const stateless = this.server.speaksStateless && isRevision(named) && isStateless(named);
    if ((method !== "GET" && method !== "DELETE") || stateless || this.server.sessionRevisions.length === 0) {
      throw invalidRequest(`${method} is not allowed here. POST a JSON-RPC message.`, 405);
    }
    const { session } = await this.#peerOf(incoming);
    if (method === "DELETE") {
      await this.server.sessions.update(session, () => ({ ended: true }));
      this.server.abandon(session.key);
      this.#streams.endSession(session.key);
      return await incoming.reply(200, {});
    }
    if (!acceptsSse(incoming) && !(incoming.headers.accept ?? "*/*").includes("*/*")) {
      throw invalidRequest("GET opens an event stream, so Accept must include text/event-stream.", 406);
    }
    await this.#streams.listen(session, incoming);
  }

  async #peerOf({ headers, request }: IncomingRequest): Promise<Peer & { session: Session }> {
    const { sessions, sessionRevisions } = this.server;
    const named = headers["mcp-protocol-version"];
    if (named !== undefined && !sessionRevisions.includes(named as Revision)) {
      const supported = sessionRevisions.join(", ");
      throw invalidRequest(
        `Unsupported protocol version ${quote(named)} in MCP-Protocol-Version. Use: ${supported}.`,
      );
    }
    const id = headers["mcp-session-id"];
    if (!id) {
      const hint = request.method === "GET"
        ? " This is Streamable HTTP, not the older HTTP+SSE transport, which is at /sse."
        : "";
      throw invalidRequest(
        `Missing session ID: POST initialize, then send its Mcp-Session-Id header back.${hint}`,
      );
    }
    const session = sessions.verify(id);
    const { revision, capabilities } = session;
    return { revision, capabilities, session, state: await sessions.stateOf(session) };
  }
}

function acceptsSse({ headers }: IncomingRequest): boolean {
  return /text\/event-stream(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i.test(headers.accept ?? "");
}
