import { asString, isObject, type JsonObject } from "../base/json.ts";
import { Roster } from "../base/roster.ts";
import { didYouMean, quote } from "../base/text.ts";
import type { State } from "../store/store.ts";
import { Call, type Link, type Peer } from "./call.ts";
import type { Awaitable, Catalog } from "./catalog.ts";
import { Changes } from "./changes.ts";
import type { Interceptor } from "./damage.ts";
import { CODE, invalidParams, optionalObject, requireString, RpcError } from "./jsonrpc.ts";
import type { RpcNotification, RpcReply, RpcRequest } from "./jsonrpc.ts";
import { type Method, METHODS } from "./methods/table.ts";
import { Questions } from "./questions.ts";
import { isStateless, META, type Revision } from "./revisions.ts";
import { earlierAnswers, InputRequired } from "./round-trips.ts";
import { Served } from "./served.ts";
import { Sessions } from "./sessions.ts";
import { Signer } from "./signer.ts";
import { noHandshake } from "./stateless.ts";
import type { TaskRunner } from "./tasks/runner.ts";

export interface McpSettings {
  /** Oldest first. */
  revisions: readonly Revision[];
  sessionSecret: string;
  sessionTtlSeconds: number;
  toolDelaySeconds: number;
  /** Turns coercion off. */
  strict: boolean;
  /** How an unknown tool is reported. By default, as each revision's servers do. */
  unknownTool?: "result" | "error";
  pageSize?: number;
  maxRequestBytes: number;
  maxDepth: number;
}

/** Answers MCP requests from a catalog, whatever transport they came by. */
export class McpServer {
  readonly signer: Signer;
  readonly sessions: Sessions;
  readonly changes: Changes;
  readonly questions: Questions = new Questions();
  readonly speaksStateless: boolean;
  /** The enabled revisions that begin with `initialize`. */
  readonly sessionRevisions: readonly Revision[];
  served: Served;
  interceptor?: Interceptor;
  /** Made on first use. */
  tasks?: TaskRunner;
  readonly #running = new Roster<Call>();
  #closed = false;

  constructor(
    catalog: Catalog,
    readonly settings: McpSettings,
    readonly state: State,
    readonly now: () => number = Date.now,
  ) {
    this.served = new Served(catalog);
    this.signer = new Signer(settings.sessionSecret);
    this.sessions = new Sessions(this.signer, state, settings.sessionTtlSeconds * 1000, now);
    this.changes = new Changes(this.sessions);
    this.speaksStateless = settings.revisions.some(isStateless);
    this.sessionRevisions = settings.revisions.filter((revision) => !isStateless(revision));
  }

  /** Opens the session that an `initialize` request asks for. */
  negotiate({ params = {} }: RpcRequest, ttlMs?: number): Peer {
    const newest = this.sessionRevisions.at(-1);
    if (!newest) throw noHandshake(asString(params.protocolVersion) ?? "", this.settings.revisions);
    const asked = requireString(params, "protocolVersion");
    const revision = this.sessionRevisions.find((known) => known === asked) ?? newest;
    const session = this.sessions.open(revision, optionalObject(params, "capabilities"), ttlMs);
    return { revision, capabilities: session.capabilities, session, state: {} };
  }

  /** Starts to answer. The reply is on the call once it has ended. */
  start(request: RpcRequest, peer: Peer, link: Link): Call {
    const call = new Call(this, request, peer, link);
    const place = this.#running.join(call);
    call.ended.then(() => place.leave());
    this.#answer(call).then(
      (result) => call.end({ jsonrpc: "2.0", id: request.id, result }),
      (thrown) => {
        const error = RpcError.from(thrown);
        call.end(error.replyTo(request.id), error.status);
      },
    );
    return call;
  }

  /** Takes a message that gets no reply. */
  accept(message: RpcNotification | RpcReply, channel: string): void {
    if (!("method" in message)) return this.questions.answered(channel, message);
    if (message.method !== "notifications/cancelled") return;
    for (const call of this.#running.members()) {
      if (call.link.channel === channel && call.request.id === message.params?.requestId) call.abort();
    }
  }

  /** Cancels what a session that has ended left running. */
  abandon(channel: string): void {
    for (const call of this.#running.members()) if (call.link.channel === channel) call.abort();
    this.tasks?.abandon(channel);
  }

  /** Ends subscriptions, gives running calls a moment, and answers the rest with an error. */
  async close(graceMs: number): Promise<void> {
    this.changes.stop();
    for (const call of this.#running.members()) {
      if (call.damage?.kind === "silence") call.abort(shuttingDown().replyTo(call.request.id), 503);
    }
    const cutShort = (): void => {
      this.#closed = true;
      for (const call of this.#running.members()) call.abort(shuttingDown().replyTo(call.request.id), 503);
    };
    const timer = setTimeout(cutShort, graceMs);
    // A request may still arrive meanwhile.
    while (this.#running.members().length > 0) {
      await Promise.all(this.#running.members().map((call) => call.ended));
    }
    clearTimeout(timer);
    this.#closed = true;
    await this.tasks?.close();
  }

  async #answer(call: Call): Promise<JsonObject> {
    if (this.#closed) throw shuttingDown();
    const name = call.request.method;
    const stateless = isStateless(call.revision);
    const method = METHODS.get(name);
    if (
      !method || method.only === (stateless ? "session" : "stateless") || call.revision < (method.since ?? "")
    ) {
      const hint = method
        ? ` It is not part of revision ${call.revision}.`
        : didYouMean(name, METHODS.keys());
      throw new RpcError(
        CODE.methodNotFound,
        `Method not found: ${quote(name)}.${hint}`,
        stateless ? 404 : 200,
      );
    }
    if (!isObject(call.params._meta ?? {})) throw invalidParams(`"_meta" must be an object.`);
    if (!stateless) return await this.#run(method, call);

    let result: JsonObject;
    try {
      if (method.asks) call.answers = earlierAnswers(call);
      result = await this.#run(method, call);
      // A malformed result goes out as it is, since a mock may have planted it.
      if (!isObject(result)) return result;
      result = { resultType: "complete", ...result };
      // The catalog can be edited at any time, so nothing may be cached.
      if (method.cacheable) Object.assign(result, { ttlMs: 0, cacheScope: "private" });
    } catch (error) {
      if (!(error instanceof InputRequired)) throw error;
      result = error.result;
    }
    const { _meta = {} } = result;
    if (isObject(_meta)) result._meta = { [META.serverInfo]: this.served.info, ..._meta };
    return result;
  }

  #run(method: Method, call: Call): Awaitable<JsonObject> {
    return this.interceptor ? this.interceptor(call, () => method.answer(call)) : method.answer(call);
  }
}

function shuttingDown(): RpcError {
  return new RpcError(CODE.internal, "The server is shutting down.", 503);
}
