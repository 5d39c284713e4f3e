import type { Advice } from "../../base/advice.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Revision } from "../revisions.ts";
import type { Program } from "./child.ts";
import type { Elicit } from "./elicitation.ts";
import type { Fetch } from "./http-faults.ts";
import type { Listing, ListName } from "./pages.ts";
import type { StdioListener } from "./stdio.ts";

/** An HTTP endpoint, or a program and its arguments. With `transport`, Streamable HTTP is not tried first. */
export type Target = { url: string | URL; headers?: HeadersInit; transport?: "sse" } | Program;

/** Gives the `fetch` for one server, which adds the token of its login. */
export type Authorize = (server: URL, send: Fetch) => Fetch;

export interface ConnectOptions {
  authorize?: Authorize;
  /** Without it, the client offers no elicitation. */
  elicit?: Elicit;
  /** How the hints of errors are worded. */
  advice?: Advice;
  /** Gets every HTTP request, and its responses are read as they are. */
  fetch?: Fetch;
  /** Wraps `fetch` to record it. On HTTP+SSE it sees each reply as the body of its request. */
  capture?: (send: Fetch) => Fetch;
  /** What `capture` is to HTTP: called for each child process, to watch its lines. */
  listen?: () => StdioListener;
  headers?: HeadersInit;
  /** For the handshake, and then for each request. */
  timeoutMs?: number;
  /** Speak this revision or fail. Without it, the newest that both sides know. */
  revision?: Revision;
  /** Closes the connection, during the handshake too. */
  signal?: AbortSignal;
  /** Hears of oddities that the client coped with. */
  warn?: (message: string) => void;
}

/** Everything from the server is as it was sent, valid or not. Failures are `ConnectionError` or `ServerError`. */
export interface Connection {
  /** How messages name the server. */
  readonly label: string;
  readonly revision: string;
  /** Set where the server speaks the old HTTP+SSE transport. */
  readonly transport?: "sse";
  readonly serverInfo: JsonObject;
  readonly capabilities: JsonObject;
  readonly instructions?: string;
  /** The whole result of `server/discover` or `initialize`. */
  readonly handshake: JsonObject;
  /** Aborts when the connection is closed, for work that has no use without it. */
  readonly closed: AbortSignal;
  listTools(): Promise<Listing>;
  list(name: ListName): Promise<Listing>;
  callTool(name: string, args?: JsonObject, meta?: JsonObject): Promise<JsonObject>;
  request(method: string, params?: JsonObject): Promise<unknown>;
  /** Ends the session, or the child process. It never fails, and may be called again. */
  close(): Promise<void>;
}
