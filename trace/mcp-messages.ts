import { createParser } from "eventsource-parser";
import {
  asArray,
  asObject,
  DEFAULT_MAX_DEPTH,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  tryParse,
} from "../base/json.ts";

/** Parses captured text. What is not JSON, or is too deep to walk safely, reads as undefined. */
export function parseCaptured(text: string | undefined): unknown {
  return text === undefined || nestsDeeperThan(text, DEFAULT_MAX_DEPTH * 5) ? undefined : tryParse(text);
}

/** The `data` of each event in captured SSE text. An event that the capture cut short is included. */
export function sseData(text: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${text}\n\n`);
  return data;
}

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
