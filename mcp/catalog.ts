import type { JsonObject } from "../base/json.ts";
import type { Revision } from "./revisions.ts";

/** All that the server knows about what it serves. */
export interface Catalog {
  /** Replaces the lab's own name and version in the handshake. */
  server?: { name?: string; version?: string; instructions?: string };
  tools: readonly Tool[];
  prompts?: readonly Prompt[];
  resources?: readonly Resource[];
  templates?: readonly ResourceTemplate[];
}

export type Awaitable<T> = T | Promise<T>;

/** Definitions and results go on the wire as given, so their types ask only for what the server reads. */
export interface ToolDefinition extends JsonObject {
  name: string;
  inputSchema: JsonObject;
}

export interface ToolResult extends JsonObject {
  content: JsonObject[];
  structuredContent?: unknown;
  isError?: boolean;
}

export interface Tool {
  definition: ToolDefinition;
  /** Its schemas and structured content go as they are even to a revision that cannot carry them. */
  verbatim?: boolean;
  /** Checks arguments strictly. Each problem names the field, what came and what is wanted. */
  parse(args: JsonObject): Awaitable<Parsed>;
  /** A thrown `RpcError` becomes a protocol error. Any other error becomes an `isError` result. */
  call(args: JsonObject, context: CallContext): Awaitable<ToolResult>;
}

export type Parsed = { value: JsonObject } | { problems: string[] };

/** The values that an argument or template variable may take. The server filters them by what was typed. */
export type Completions = Readonly<Record<string, readonly string[]>>;

export interface Prompt {
  definition: JsonObject & {
    name: string;
    arguments?: (JsonObject & { name: string; required?: boolean })[];
  };
  completions?: Completions;
  get(args: Record<string, string>, context: CallContext): Awaitable<JsonObject & { messages: JsonObject[] }>;
}

/** The server adds the `uri`, and the definition's `mimeType` where there is none. */
export type ResourceContent = { mimeType?: string } & ({ text: string } | { blob: string });

export interface Resource {
  definition: JsonObject & { uri: string; name: string; mimeType?: string };
  read(context: CallContext): Awaitable<ResourceContent>;
}

export interface ResourceTemplate {
  definition: JsonObject & { uriTemplate: string; name: string; mimeType?: string };
  completions?: Completions;
  /** Undefined means that there is no such resource. */
  read(variables: Record<string, string>, context: CallContext): Awaitable<ResourceContent | undefined>;
}

export const LOG_LEVELS = [
  "debug",
  "info",
  "notice",
  "warning",
  "error",
  "critical",
  "alert",
  "emergency",
] as const;
export type LogLevel = typeof LOG_LEVELS[number];

/** Something that only the client can answer. */
export interface Question {
  method: "elicitation/create" | "sampling/createMessage" | "roots/list";
  params?: JsonObject;
}

export type Change = { list: "tools" | "prompts" | "resources" } | { updated: string };

export interface TaskOptions {
  /** How long the task is kept, from its start. */
  ttlMs?: number;
  /** How often the client should poll. */
  pollMs?: number;
  /** The status message while it works. */
  message?: string;
}

export interface TaskControl {
  /** Answers the request with the task, while the handler goes on. Without it, that happens when the handler ends. */
  start(options?: TaskOptions): Promise<void>;
  /** Ends a task that has started, with no result. */
  cancel(statusMessage: string): Promise<void>;
}

/** What a handler may know and do while it answers. It hides the differences between revisions. */
export interface CallContext {
  readonly revision: Revision;
  readonly capabilities: JsonObject;
  /** The caller's network address, or `stdio`. */
  readonly address: string;
  /** Empty outside `/scope/{name}/`. */
  readonly scope: string;
  /** Tells callers apart: the session's key, else the chat id that the request states, else empty. */
  readonly caller: string;
  /** The request's parameters as they were sent, before coercion and defaults. */
  readonly params: JsonObject;
  /** Fields for this request's trace row. */
  readonly notes: JsonObject;
  /** Aborts when the caller cancels or the server stops. */
  readonly signal: AbortSignal;
  /** Only where the call runs as a task, which the tool's `execution.taskSupport` has to allow. */
  readonly task?: TaskControl;
  /** Sent only where the caller asked for progress. */
  progress(progress: number, total?: number, message?: string): void;
  /** Sent only where the caller's log level lets it through. */
  log(level: LogLevel, data: unknown): void;
  /**
   * Asks the client. From 2026-07-28 the request ends here and the client repeats it with the answers, so the
   * handler runs again from its start: do nothing before `ask` that must happen only once.
   */
  ask<Key extends string>(questions: Record<Key, Question>): Promise<Record<Key, JsonObject>>;
  /** Tells every client that listens for it. */
  announce(change: Change): void;
  /** Ends the HTTP response early, so that the client has to resume it. Only 2025-11-25 allows that. */
  disconnect(): void;
}

export function textResult(text: string): ToolResult {
  return { content: [{ type: "text", text }], isError: false };
}

export function errorResult(text: string): ToolResult {
  return { content: [{ type: "text", text }], isError: true };
}

/** Structured content has to be an object before 2026-07-28, so a list is wrapped. The text never is. */
export function dataResult(data: JsonObject | unknown[]): ToolResult {
  return {
    content: [{ type: "text", text: JSON.stringify(data) }],
    structuredContent: Array.isArray(data) ? { result: data } : data,
    isError: false,
  };
}

export function mergeCatalogs(catalogs: readonly Catalog[]): Catalog {
  return {
    server: catalogs.find((catalog) => catalog.server)?.server,
    tools: catalogs.flatMap((catalog) => catalog.tools),
    prompts: catalogs.flatMap((catalog) => catalog.prompts ?? []),
    resources: catalogs.flatMap((catalog) => catalog.resources ?? []),
    templates: catalogs.flatMap((catalog) => catalog.templates ?? []),
  };
}
