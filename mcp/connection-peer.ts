import { asObject } from "../base/json.ts";
import { checkBatch, noBatches } from "./batch.ts";
import type { Call, Link, Peer } from "./call.ts";
import { checkMessage, invalidRequest, isRequest, type RpcNotification, type RpcRequest } from "./jsonrpc.ts";
import type { McpServer } from "./server.ts";
import { claimedRevision, statelessPeer } from "./stateless.ts";

/** The client of a transport on which the connection is the session: stdio, or HTTP+SSE. */
export class ConnectionPeer {
  #peer?: Peer;
  #stopWatching?: () => void;

  /** `announce` sends what no request carries. Without `ttlMs` a session lasts as long as any other. */
  constructor(
    private readonly server: McpServer,
    private readonly announce: (message: RpcNotification) => void,
    private readonly ttlMs?: number,
  ) {}

  /** Takes a message or a batch, and adds each request that it starts to `calls`. */
  async take(body: unknown, link: Link & { channel: string }, calls: Call[]): Promise<void> {
    const batch = Array.isArray(body) ? body : undefined;
    const batchPeer = batch && await this.#batchPeer();
    for (const message of batchPeer ? checkBatch(batch, batchPeer.revision) : [checkMessage(body)]) {
      if (isRequest(message)) {
        calls.push(this.server.start(message, batchPeer ?? await this.#peerOf(message, link.scope), link));
      } else this.server.accept(message, link.channel);
    }
  }

  close(): void {
    this.#stopWatching?.();
  }

  async #peerOf(request: RpcRequest, scope: string): Promise<Peer> {
    const { server } = this;
    const opening = request.method === "initialize";
    const onlyStateless = server.sessionRevisions.length === 0 && !opening;
    if (server.speaksStateless && (claimedRevision(request) !== undefined || onlyStateless)) {
      return statelessPeer(asObject(request.params?._meta), server.settings.revisions);
    }
    if (opening) {
      const peer = this.#peer = server.negotiate(request, this.ttlMs);
      this.#stopWatching?.();
      this.#stopWatching = server.changes.watchSession(peer.session!, scope, this.announce);
      return peer;
    }
    // A client may ping before the handshake.
    if (request.method === "ping" && !this.#peer) {
      return { revision: server.sessionRevisions.at(-1)!, capabilities: {}, state: {} };
    }
    return await this.#session();
  }

  /** Only a session can send a batch, so all its members are that session's. */
  #batchPeer(): Promise<Peer> {
    const { sessionRevisions, settings } = this.server;
    if (sessionRevisions.length === 0) throw noBatches(settings.revisions.at(-1)!);
    return this.#session();
  }

  async #session(): Promise<Peer> {
    if (!this.#peer) throw invalidRequest("There is no session yet. Send initialize first.");
    const { sessions } = this.server;
    return { ...this.#peer, state: await sessions.stateOf(sessions.verify(this.#peer.session!.id)) };
  }
}
