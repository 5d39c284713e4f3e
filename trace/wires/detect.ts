import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Frame, WireRequest } from "../../mcp/exchange.ts";
import type { WireName } from "./round.ts";

const PATHS: [RegExp, WireName][] = [
  [/\/chat\/completions$/, "chat.completions"],
  [/\/responses$/, "responses"],
  [/\/v1\/messages$/, "messages"],
  [/\/api\/chat$/, "ollama.chat"],
];
/** Their bodies look like a round's, yet ask for no reply. */
const OTHER_JOBS =
  /[/:](?:count[-_]tokens|input_tokens|compact|tokenize|apply-template|embed(?:dings)?|moderations|speech)$/;

const REPLY_SIGNS: [RegExp, WireName][] = [
  [/"choices"\s*:/, "chat.completions"],
  [/"object"\s*:\s*"response"|"type"\s*:\s*"response\./, "responses"],
  [/"stop_reason"\s*:|"message_start"/, "messages"],
  [/"done"\s*:\s*(?:true|false)/, "ollama.chat"],
];
const REALTIME_EVENT =
  /"type"\s*:\s*"(?:session\.(?:update|created)|(?:conversation\.item|(?:in|out)put_audio_buffer|response)\.)/;

/** The path of a URL, without its query and a final slash. */
export function pathOf(url: string | undefined): string {
  return (asString(url) ?? "").split(/[?#]/, 1)[0]!.replace(/\/$/, "");
}

/** By the path, else by the shape of the body, and of the reply where the request could be of several wires. */
export function detectWire(request: WireRequest, body: JsonObject, reply = ""): WireName | undefined {
  const path = pathOf(request.url);
  const method = asString(request.method)?.toUpperCase();
  if (path.endsWith("/realtime") && method !== "POST") return "realtime";
  if ((method ?? "POST") !== "POST" || "jsonrpc" in body || OTHER_JOBS.test(path)) return undefined;
  const named = PATHS.find(([pattern]) => pattern.test(path));
  if (named) return named[1];
  if (!Array.isArray(body.messages) && body.input === undefined) return undefined;
  const start = reply.slice(0, 4000);
  return REPLY_SIGNS.find(([pattern]) => pattern.test(start))?.[1] ?? wireByShape(request, body);
}

export function isModelList({ method, url }: WireRequest): boolean {
  return method === "GET" && /\/(?:models(?:\/.+)?|api\/tags)$/.test(pathOf(url));
}

/** Whether a stretch of a WebSocket speaks Realtime, whatever its path. */
export function isRealtime(request: WireRequest | undefined, frames: Pick<Frame, "text">[]): boolean {
  const path = pathOf(request?.url);
  // Responses over a WebSocket shares some event names, and nothing else.
  if (path.endsWith("/responses")) return false;
  return path.endsWith("/realtime") || frames.some(({ text }) => REALTIME_EVENT.test(text ?? ""));
}

function wireByShape({ url, headers }: WireRequest, body: JsonObject): WireName | undefined {
  const has = (...keys: string[]): boolean => keys.some((key) => body[key] !== undefined);
  if (!Array.isArray(body.messages)) {
    const hasItems = asArray(body.input).map(asObject).some((item) => item.role || item.call_id);
    return hasItems || has("tools", "instructions", "previous_response_id") ? "responses" : undefined;
  }
  const messages = body.messages.map(asObject);
  if (!has("model") && !messages.some(({ role }) => role)) return undefined;
  const blocks = messages.flatMap(({ content }) => asArray(content)).map(asObject);
  const isAnthropic = has("system", "anthropic_version") || headers?.["anthropic-version"] ||
    pathOf(url).endsWith("/messages") || asArray(body.tools).some((tool) => asObject(tool).input_schema) ||
    blocks.some(({ type }) => type === "tool_use" || type === "tool_result");
  if (isAnthropic) return "messages";
  return has("options", "keep_alive", "think", "format") ? "ollama.chat" : "chat.completions";
}
