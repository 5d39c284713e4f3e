import { asObject, type JsonObject } from "../base/json.ts";
import { type CallContext, type Change, LOG_LEVELS, type LogLevel, type Question } from "./catalog.ts";
import { type ChatId, statedChatId } from "./chat-id.ts";
import type { Damage } from "./damage.ts";
import type { Handled } from "./exchange.ts";
import { isId, type RpcMessage, type RpcReply, type RpcRequest } from "./jsonrpc.ts";
import { isStateless, type Revision } from "./revisions.ts";
import { answersFromRetry } from "./round-trips.ts";
import type { Served } from "./served.ts";
import type { McpServer } from "./server.ts";
import type { Session, SessionState } from "./sessions.ts";

/** Who is asking: a session, or what a stateless request says of itself. */
export interface Peer {
  revision: Revision;
  capabilities: JsonObject;
  session?: Session;
  state: SessionState;
}

/** What a transport gives the server for one request. */
export interface Link {
  readonly scope: string;
  readonly address: string;
  readonly headers: Record<string, string>;
  /** Names the connection within which request ids are unique, where the client can cancel by id. */
  readonly channel?: string;
  /** The client has hung up. */
  readonly gone?: boolean;
  /** Sends a message ahead of the reply. False where the caller cannot take one. */
  send(message: RpcMessage): boolean;
  disconnect?(): void;
}

/** One request while it is being answered. */
export class Call implements CallContext, Handled {
  readonly params: JsonObject;
  readonly meta: JsonObject;
  readonly notes: JsonObject = {};
  /** Resolves once the call is answered or cancelled. It never rejects. */
  readonly ended: Promise<void>;
  /** Absent after the end of a cancelled call. */
  reply?: RpcReply;
  status = 200;
  chat?: ChatId;
  /** Where its tools come from. A fault may give one scope other tools. */
  served: Served;
  damage?: Damage;
  /** In the stateless revisions, the answers from earlier rounds. */
  answers: JsonObject = {};
  #over = false;
  #end!: () => void;
  #abort?: AbortController;
  #beforeEnd?: (() => void)[];

  constructor(
    readonly server: McpServer,
    readonly request: RpcRequest,
    readonly peer: Peer,
    readonly link: Link,
  ) {
    this.served = server.served;
    this.params = request.params ?? {};
    this.meta = asObject(this.params._meta);
    this.ended = new Promise((resolve) => this.#end = resolve);
  }

  get revision(): Revision {
    return this.peer.revision;
  }

  get capabilities(): JsonObject {
    return this.peer.capabilities;
  }

  get address(): string {
    return this.link.address;
  }

  get scope(): string {
    return this.link.scope;
  }

  get caller(): string {
    return this.peer.session?.key ?? statedChatId(this.meta, this.link.headers)?.id ?? "";
  }

  /** Made on first use: most calls never need one, and it costs more than their validation. */
  get signal(): AbortSignal {
    return (this.#abort ??= new AbortController()).signal;
  }

  get over(): boolean {
    return this.#over;
  }

  /** Runs while the link can still carry a message. */
  beforeEnd(action: () => void): void {
    (this.#beforeEnd ??= []).push(action);
  }

  /** Only the first ending counts. */
  end(reply: RpcReply | undefined, status = 200): void {
    if (this.#over) return;
    this.#over = true;
    this.#beforeEnd?.forEach((action) => action());
    this.reply = reply;
    this.status = status;
    this.#end();
  }

  /** Ends the call while its handler is still at work. */
  abort(reply?: RpcReply, status?: number): void {
    if (this.#over) return;
    this.damage = undefined;
    this.end(reply, status);
    (this.#abort ??= new AbortController()).abort(new Error("The request was cancelled."));
  }

  notify(method: string, params: JsonObject): void {
    if (!this.#over) this.link.send({ jsonrpc: "2.0", method, params });
  }

  progress(progress: number, total?: number, message?: string): void {
    const { progressToken } = this.meta;
    if (isId(progressToken)) {
      this.notify("notifications/progress", { progressToken, progress, total, message });
    }
  }

  log(level: LogLevel, data: unknown): void {
    const least = this.peer.state.logLevel ?? (isStateless(this.revision) ? undefined : "info");
    if (least && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least)) {
      this.notify("notifications/message", { level, data });
    }
  }

  async ask<Key extends string>(questions: Record<Key, Question>): Promise<Record<Key, JsonObject>> {
    if (this.#over) throw new Error("The request has ended, so it can ask nothing more.");
    const entries = Object.entries<Question>(questions);
    const answers = isStateless(this.revision)
      ? answersFromRetry(this, entries)
      : await this.server.questions.ask(this, entries);
    return Object.fromEntries(entries.map(([key], i) => [key, answers[i]])) as Record<Key, JsonObject>;
  }

  announce(change: Change): void {
    this.server.changes.announce(change, this.link.scope);
  }

  disconnect(): void {
    this.link.disconnect?.();
  }
}
