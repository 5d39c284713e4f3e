import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { WireRequest, WireResponse } from "../../mcp/exchange.ts";
import { parseCaptured } from "../mcp-messages.ts";
import { decodeChatRequest, readChatReply } from "./chat-completions.ts";
import { detectWire, pathOf } from "./detect.ts";
import { decodeMessagesRequest, readMessagesReply } from "./messages.ts";
import { decodeOllamaRequest, readOllamaReply } from "./ollama-chat.ts";
import { decodeReply, type ReplyReader } from "./reply-parts.ts";
import { decodeResponsesRequest, readResponsesReply } from "./responses.ts";
import type { Round, WireName } from "./round.ts";

export { decodeChatRequest } from "./chat-completions.ts";
export { isRealtime } from "./detect.ts";
export { RealtimeDecoder } from "./realtime.ts";

const DECODERS: Record<Exclude<WireName, "realtime">, [(body: JsonObject) => Round, ReplyReader]> = {
  "chat.completions": [decodeChatRequest, readChatReply],
  "responses": [decodeResponsesRequest, readResponsesReply],
  "messages": [decodeMessagesRequest, readMessagesReply],
  "ollama.chat": [decodeOllamaRequest, readOllamaReply],
};

/** The round in a row or an exchange. Undefined for other traffic, and for Realtime: see `RealtimeDecoder`. */
export function decodeRound(exchange: { request?: WireRequest; response?: WireResponse }): Round | undefined {
  const { request, response } = exchange;
  if (!request) return undefined;
  const body = bodyOf(request);
  const replyText = asString(response?.body);
  const wire = detectWire(request, body, replyText);
  if (wire === undefined || wire === "realtime") return undefined;
  const [decodeRequest, readReply] = DECODERS[wire];
  const round = decodeRequest(body);
  // Azure names the model in the path.
  round.model ??= /\/deployments\/([^/]+)/.exec(pathOf(request.url))?.[1];
  round.reply = decodeReply({ status: response?.status, body: replyText }, readReply);
  return round;
}

/** The model wire that a request speaks, if any. */
export function wireOf(request: WireRequest): WireName | undefined {
  return detectWire(request, bodyOf(request));
}

function bodyOf({ body }: WireRequest): JsonObject {
  return asObject(parseCaptured(asString(body)?.trimStart()));
}
