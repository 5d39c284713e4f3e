import { parseCaptured, sseData } from "../base/captured.ts";
import { asArray, asObject, isObject, type JsonObject } from "../base/json.ts";

/** The JSON objects in a captured body: one document, a batch, SSE events or JSON lines. */
export function messagesIn(body: string | undefined): JsonObject[] {
  if (!body) return [];
  const whole = /^\s*[[{]/.test(body) ? parseCaptured(body) : undefined;
  const values = whole !== undefined
    ? [whole]
    : (/^\s*[[{]/.test(body) ? body.split("\n") : sseData(body)).map(parseCaptured);
  return values.flat().filter(isObject);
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
  const blocks = asArray(result.content);
  if (blocks.length === 0 || blocks.some((block) => asObject(block).type !== "text")) return blocks;
  const text = resultText(result);
  const parsed = /^\s*[[{]/.test(text) ? parseCaptured(text) : undefined;
  return parsed ?? text;
}

export function isEmptyPayload(payload: unknown): boolean {
  if (Array.isArray(payload)) return payload.length === 0;
  return payload === "" || (isObject(payload) && Object.keys(payload).length === 0);
}
