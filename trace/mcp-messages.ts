import { parseCaptured, sseData } from "../base/captured.ts";
import { notingDigits } from "../base/exact-json.ts";
import { asArray, asObject, isObject, type JsonObject } from "../base/json.ts";
import { CODE } from "../mcp/jsonrpc.ts";
import { handleIn } from "../mcp/tasks/protocol.ts";

/** Captured JSON, from which `withDigits` can get long integers back. */
export function parseMessage(text: string | undefined): unknown {
  return notingDigits(text ?? "", parseCaptured(text));
}

/** The JSON objects in a captured body: one document, a batch, SSE events or JSON lines. */
export function messagesIn(body: string | undefined): JsonObject[] {
  if (!body) return [];
  const whole = /^\s*[[{]/.test(body) ? parseMessage(body) : undefined;
  const values = whole !== undefined
    ? [whole]
    : (/^\s*[[{]/.test(body) ? body.split("\n") : sseData(body)).map(parseMessage);
  return values.flat().filter(isObject);
}

/** Some servers give these an HTTP error status. Any other error with one is about the session or the transport. */
const REQUEST_ERRORS: unknown[] = [CODE.invalidParams, CODE.internal];

/** What the server made of a request itself, by its reply and HTTP status. */
export function outcomeOf(
  status: number | undefined,
  { result, error }: JsonObject = {},
): { result?: JsonObject; error?: JsonObject } {
  if (isObject(result)) return { result };
  return isObject(error) && ((status ?? 200) < 300 || REQUEST_ERRORS.includes(error.code)) ? { error } : {};
}

/** The text blocks of a tool result, joined. */
export function resultText(result: JsonObject): string {
  return asArray(result.content).map((block) => asObject(block).text).filter((text) =>
    typeof text === "string"
  ).join("\n");
}

/** What a tool returned, without the protocol's wrapping: its structured content, else its text, else its blocks. */
export function payloadOf(result: JsonObject): unknown {
  const { structuredContent: structured } = result;
  if (structured !== undefined && structured !== null) {
    return isObject(structured) && "result" in structured && Object.keys(structured).length === 1
      ? structured.result
      : structured;
  }
  const handle = result.content === undefined && handleIn(result);
  if (handle) return { taskId: handle.taskId };
  const blocks = asArray(result.content);
  if (blocks.length === 0 || blocks.some((block) => asObject(block).type !== "text")) return blocks;
  const text = resultText(result);
  const parsed = /^\s*[[{]/.test(text) ? parseMessage(text) : undefined;
  return parsed ?? text;
}

export function isEmptyPayload(payload: unknown): boolean {
  if (Array.isArray(payload)) return payload.length === 0;
  return payload === "" || (isObject(payload) && Object.keys(payload).length === 0);
}
