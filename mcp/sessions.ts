import { LRUCache } from "lru-cache";
import { flat } from "../base/flat.ts";
import { mintId } from "../base/ids.ts";
import { isObject, type JsonObject, valueAt } from "../base/json.ts";
import type { State } from "../store/store.ts";
import type { LogLevel } from "./catalog.ts";
import { invalidRequest, type RpcError } from "./jsonrpc.ts";
import { isRevision, type Revision } from "./revisions.ts";
import type { Signer } from "./signer.ts";

/** What a session id carries. Any instance with the same secret can read it back. */
export interface Session {
  id: string;
  /** Short, unique, and the session's key in the store. */
  key: string;
  expiresAt: number;
  revision: Revision;
  capabilities: JsonObject;
}

/** What changes during a session, and so lives in the store. */
export interface SessionState {
  ended?: boolean;
  chatId?: string;
  logLevel?: LogLevel;
  subscriptions?: string[];
}

/** The client capabilities that a server acts on, one bit each. Append only: the order is in issued ids. */
const CAPABILITY_BITS = [
  ["sampling"],
  ["sampling", "tools"],
  ["sampling", "context"],
  ["elicitation"],
  ["elicitation", "form"],
  ["elicitation", "url"],
  ["roots"],
] as const;

export class Sessions {
  /** Checking a signature costs as much as the rest of a call. */
  readonly #verified = new LRUCache<string, Session>({ max: 1024 });

  constructor(
    private readonly signer: Signer,
    private readonly state: State,
    private readonly ttlMs: number,
    private readonly now: () => number,
  ) {}

  open(revision: Revision, capabilities: JsonObject, ttlMs = this.ttlMs): Session {
    const bits = CAPABILITY_BITS.reduce(
      (sum, path, i) => sum | +isObject(valueAt(capabilities, path)) << i,
      0,
    );
    const expiresAt = Math.ceil(this.now() + ttlMs);
    const text = [mintId("sess_"), expiresAt.toString(36), revision, bits.toString(36)].join(".");
    return this.#read(this.signer.seal("session", text));
  }

  /** Throws a 404 for an id that is forged or has expired. */
  verify(id: string): Session {
    const session = this.#verified.get(id) ?? this.#read(id);
    if (session.expiresAt <= this.now()) throw sessionGone("it has expired (MCP_SESSION_TTL_SECONDS)");
    return session;
  }

  /** Throws a 404 for a session that was ended. */
  async stateOf(session: Session): Promise<SessionState> {
    const state = await this.state.get<SessionState>(session.key) ?? {};
    if (state.ended) throw sessionGone("it was ended");
    return state;
  }

  update(session: Session, change: (state: SessionState) => SessionState): Promise<SessionState> {
    return this.state.update<SessionState>(
      session.key,
      (state = {}) => ({ ...state, ...change(state) }),
      session.expiresAt - this.now(),
    );
  }

  /** The same on every instance, with nothing stored. */
  mintedChatId(session: Session): string {
    return flat("chat_", this.signer.digest("chat", session.key).toString("hex", 0, 12));
  }

  #read(id: string): Session {
    const [key, expiry = "", revision, bits = ""] = this.signer.open("session", id)?.split(".") ?? [];
    if (key === undefined || !isRevision(revision)) {
      throw sessionGone(
        "this server did not issue it (set MCP_SESSION_SECRET to keep sessions over a restart)",
      );
    }
    const capabilities: Record<string, JsonObject> = {};
    CAPABILITY_BITS.forEach(([name, part], i) => {
      if (parseInt(bits, 36) & 1 << i) capabilities[name] = part ? { ...capabilities[name], [part]: {} } : {};
    });
    if (revision < "2025-06-18") delete capabilities.elicitation;
    const session = { id, key, expiresAt: parseInt(expiry, 36), revision, capabilities };
    this.#verified.set(id, session);
    return session;
  }
}

export function sessionGone(why: string): RpcError {
  return invalidRequest(`Session not found: ${why}. Send initialize again.`, 404);
}
