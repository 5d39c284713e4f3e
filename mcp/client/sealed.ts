// The SDK drops, repairs or refuses replies that break its schemas, and those are the ones a lab must show.
// So it gets a valid stand-in for each reply, with the server's own text sealed inside.
import { type JSONRPCMessage, ProtocolError, SdkError, SdkErrorCode } from "@modelcontextprotocol/client";
import { reasonOf } from "../../base/errors.ts";
import {
  asObject,
  asString,
  DEFAULT_MAX_DEPTH,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  spelled,
  tryParse,
  valueAt,
} from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";
import { hasOutcome, isId } from "../jsonrpc.ts";
import { ConnectionError, ServerError } from "./errors.ts";
import { parseExact } from "../../base/exact-json.ts";
import { type Link, timedOut } from "./link.ts";

/** Passes as the result of any method. */
const STAND_IN = {
  resultType: "complete",
  ttlMs: 0,
  cacheScope: "private",
  capabilities: {},
  serverInfo: { name: "", version: "" },
  completion: { values: [] },
  content: [],
  contents: [],
  messages: [],
  prompts: [],
  resources: [],
  resourceTemplates: [],
  tools: [],
};

const sources = new WeakMap<object, [text: string, path: string[]]>();

/** The JSON-RPC messages in a text, ready for the SDK. There are none in a text that is something else. */
export function seal(text: string, label: string): JSONRPCMessage[] {
  // A parse that throws is slow, and junk can come by the thousand lines.
  const parsed = /^\s*[{[]/.test(text) ? tryParse(text) : undefined;
  if (parsed !== undefined && nestsDeeperThan(text, DEFAULT_MAX_DEPTH)) {
    throw new ConnectionError(
      "reply",
      `${label} sent JSON nested over the limit of ${DEFAULT_MAX_DEPTH} levels.`,
    );
  }
  if (!Array.isArray(parsed)) return isMessage(parsed) ? [sealOne(parsed, text)] : [];
  return parsed.filter(isMessage).map((message) => sealOne(message, JSON.stringify(message)));
}

/** The server's own result, out of the stand-in that the SDK returned. */
export function unseal(standIn: unknown): unknown {
  const text = String(asObject(standIn).sealed);
  const { result } = asObject(JSON.parse(text));
  if (isObject(result)) sources.set(result, [text, ["result"]]);
  return result;
}

/** A result for printing as JSON: integers too long for a double keep their digits. */
export function withExactNumbers(result: JsonObject): unknown {
  const source = sources.get(result);
  return source ? valueAt(parseExact(source[0]), source[1]) : result;
}

/** The result inside a completed task, which `withExactNumbers` can then take too. */
export function innerResult(task: JsonObject): JsonObject {
  const [source, result] = [sources.get(task), asObject(task.result)];
  if (source) sources.set(result, [source[0], [...source[1], "result"]]);
  return result;
}

/** Whatever the SDK threw, as one of the client's two errors. */
export function explain(
  error: unknown,
  link: Link,
  method: string,
  ms: number,
): ConnectionError | ServerError {
  if (error instanceof ConnectionError || error instanceof ServerError) return error;
  if (error instanceof ProtocolError) {
    if (error.data instanceof ConnectionError) return error.data;
    const text = asString(asObject(error.data).sealed);
    if (text !== undefined) return new ServerError(link.label, method, asObject(JSON.parse(text)).error);
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    return timedOut(link, method, ms);
  }
  return new ConnectionError(
    "reply",
    `Cannot finish ${method} with ${link.label}: ${oneLine(reasonOf(error), 500)}`,
  );
}

/** For an error that the server could not tie to a request. */
export function isUnaddressed(message: JSONRPCMessage): boolean {
  return "error" in message && message.id === undefined;
}

export function answers(message: JSONRPCMessage, id: string | number): boolean {
  return !("method" in message) && spelled(message.id) === String(id);
}

function isMessage(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  if (hasOutcome(value)) return "jsonrpc" in value || "id" in value;
  return "jsonrpc" in value && typeof value.method === "string";
}

function sealOne(message: JsonObject, sealed: string): JSONRPCMessage {
  if (!hasOutcome(message)) return message as JSONRPCMessage;
  const id = isId(message.id) ? message.id : undefined;
  if (message.error != null || id === undefined) {
    return { jsonrpc: "2.0", id, error: { code: 0, message: quote(message.error, 500), data: { sealed } } };
  }
  const { resultType, requestState, inputRequests, protocolVersion } = asObject(message.result);
  // Questions are for `withAnswers`, but the SDK can repeat a request that only hands state back.
  const asksNothing = Object.keys(asObject(inputRequests)).length === 0;
  const again = resultType === "input_required" && asksNothing && typeof requestState === "string";
  return {
    jsonrpc: "2.0",
    id,
    result: { ...STAND_IN, ...again && { resultType, requestState }, protocolVersion, sealed },
  };
}
