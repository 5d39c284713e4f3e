import { BrokenRequest } from "../base/body.ts";
import { isObject, type JsonObject, nestsDeeperThan } from "../base/json.ts";
import { reasonOf } from "../base/errors.ts";
import { notingDigits } from "../base/exact-json.ts";
import { quote } from "../base/text.ts";
import { StoreFailure } from "../store/store.ts";

export type RpcId = string | number;

export interface RpcNotification {
  jsonrpc: "2.0";
  method: string;
  params?: JsonObject;
}

export interface RpcRequest extends RpcNotification {
  id: RpcId;
}

export interface RpcReply {
  jsonrpc: "2.0";
  id: RpcId | null;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

export type RpcMessage = RpcRequest | RpcNotification | RpcReply;

export const CODE = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  cancelled: -32800,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

/** An error that goes on the wire. `status` is the HTTP status that carries it. */
export class RpcError extends Error {
  constructor(readonly code: number, message: string, readonly status = 200, readonly data?: unknown) {
    super(message);
  }

  static from(error: unknown): RpcError {
    if (error instanceof RpcError) return error;
    if (error instanceof BrokenRequest) return invalidRequest(error.message, error.status);
    return new RpcError(CODE.internal, reasonOf(error), error instanceof StoreFailure ? 503 : 200);
  }

  replyTo(id: RpcId | null): RpcReply {
    return { jsonrpc: "2.0", id, error: { code: this.code, message: this.message, data: this.data } };
  }
}

export function invalidParams(message: string): RpcError {
  return new RpcError(CODE.invalidParams, message);
}

export function invalidRequest(message: string, status = 400): RpcError {
  return new RpcError(CODE.invalidRequest, message, status);
}

export function isRequest<Message extends object>(message: Message): message is Message & RpcRequest {
  return "method" in message && "id" in message;
}

export function isReply(message: object): boolean {
  return !("method" in message) && hasOutcome(message);
}

/** The lab's client takes such a message as a reply, even from a server that repeats the method in it. */
export function hasOutcome(message: object): boolean {
  return "result" in message || "error" in message;
}

/** A larger integer would come back rounded, as the answer to some other request. */
export function isId(value: unknown): value is RpcId {
  return typeof value === "string" || Number.isSafeInteger(value);
}

/** The id to put in a refusal of something that may not be a message. */
export function idOf(value: unknown): RpcId | null {
  return isObject(value) && isId(value.id) ? value.id : null;
}

export function parseJson(text: string, maxDepth: number): unknown {
  if (nestsDeeperThan(text, maxDepth)) {
    throw invalidRequest(`The JSON nests deeper than the limit of ${maxDepth} levels (--max-depth).`);
  }
  try {
    return notingDigits(text, JSON.parse(text));
  } catch (error) {
    const cause = text.trim() ? `the message is not JSON (${reasonOf(error)})` : "the message is empty";
    throw new RpcError(CODE.parse, `Parse error: ${cause}.`, 400);
  }
}

export function checkMessage(value: unknown): RpcMessage {
  const problem = isObject(value) ? envelopeProblem(value) : `expected an object, got ${quote(value)}`;
  if (problem) throw invalidRequest(`Invalid JSON-RPC message: ${problem}.`);
  return value as RpcMessage;
}

function envelopeProblem({ jsonrpc, id, method, params, result, error }: JsonObject): string | undefined {
  if (jsonrpc !== "2.0") return `"jsonrpc" must be "2.0"`;
  if (method === undefined) {
    return isObject(result) || isObject(error) ? undefined : `it has no "method", "result" or "error"`;
  }
  if (typeof method !== "string") return `"method" must be a string, got ${quote(method)}`;
  if (id !== undefined && !isId(id)) {
    return `"id" must be a string or an integer below 2^53, got ${quote(id)}`;
  }
  if (params !== undefined && !isObject(params)) return `"params" must be an object, got ${quote(params)}`;
}

export function requireString(params: JsonObject, key: string): string {
  const value = params[key];
  if (typeof value === "string") return value;
  throw invalidParams(
    `"${key}" must be a string, but it is ${value === undefined ? "missing" : quote(value)}.`,
  );
}

/** Null counts as absent, since several clients send it for "none". */
export function optionalObject(params: JsonObject, key: string): JsonObject {
  const value = params[key] ?? {};
  if (isObject(value)) return value;
  throw invalidParams(`"${key}" must be an object, but it is ${quote(value)}.`);
}
