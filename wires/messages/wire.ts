import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import type { WireRequest } from "../../mcp/exchange.ts";
import { hasAny, hasMessages, pathOf } from "../request-parts.ts";
import { mapUserMessages } from "../user-text.ts";
import type { Wire } from "../wire.ts";
import { decodeMessagesRequest } from "./decode.ts";
import { edits } from "./edits.ts";
import { readMessagesReply } from "./reply.ts";

export const messages: Wire = {
  name: "messages",
  title: "Anthropic Messages",
  provider: "anthropic",
  path: /\/v1\/messages$|\/anthropic\/models\/[^/]+:(?:streamR|r)awPredict$/,
  replySign: /"stop_reason"\s*:|"message_start"/,
  hasShape,
  decodeRequest: decodeMessagesRequest,
  readReply: readMessagesReply,
  emptyArguments: true,
  mapUserText: mapUserMessages,
  beforeMedia: /\\"source\\": ?\{[^{}]{0,120}?\\"data\\": ?\\"/g,
  edits,
  flag: "messages",
  keyIn: (headers) => headers.get("x-api-key") ?? undefined,
  sdk: { variable: "ANTHROPIC_BASE_URL", path: "" },
  address: {
    suffix: /\/messages$/,
    path: (base) => `${base}/messages`,
    headers,
    keyVariable: "ANTHROPIC_API_KEY",
  },
  client: async () => (await import("./client.ts")).client,
  mock: {
    serves,
    load: async () => (await import("./mock.ts")).mock,
    lacks: ["max-128-tools", "arguments-as-object"],
    quirks: [{
      name: "unsigned-thinking",
      description: "Sends thinking with no signature, as gateways do, and refuses it when it comes back",
      stage: "answer",
    }, {
      name: "empty-text-block",
      description: "Sends an empty text block before its calls, and refuses it when it comes back",
      stage: "answer",
    }, {
      name: "overloaded-in-stream",
      description: "Answers 200, and breaks off halfway with an overloaded_error event",
      stage: "emit",
      needs: ["stream"],
    }],
  },
};

/** Other APIs have /v1/models too. /v1/v1 comes from an SDK whose base URL has the version. */
function serves(path: string, headers: Headers): boolean {
  return /^\/v1\/messages(?:\/|$)/.test(path) ||
    (/^\/v1\/(?:models|v1)(?:\/|$)/.test(path) && headers.has("anthropic-version"));
}

function hasShape(body: JsonObject, { url, headers }: WireRequest): boolean {
  if (!hasMessages(body)) return false;
  const blocks = asArray(body.messages).flatMap((message) => asArray(asObject(message).content)).map(
    asObject,
  );
  return hasAny(body, "system", "anthropic_version") || Boolean(headers?.["anthropic-version"]) ||
    pathOf(url).endsWith("/messages") || asArray(body.tools).some((tool) => asObject(tool).input_schema) ||
    blocks.some(({ type }) => type === "tool_use" || type === "tool_result");
}

/** No other header of a capture is sent, so no credential is, redacted or not. */
function headers(key: string | undefined, captured: Record<string, string> = {}): Record<string, string> {
  const replayed = Object.entries(captured)
    .filter(([name, value]) => /^anthropic-(?:version|beta)$/.test(name) && /^[\w ,.-]+$/.test(value));
  return {
    "anthropic-version": "2023-06-01",
    ...Object.fromEntries(replayed),
    ...key && { "x-api-key": key },
  };
}
