// Model APIs that no decoder reads. They are told apart so that none is misread, blamed or passed over.
import { parseCaptured } from "../base/captured.ts";
import { asObject, asString } from "../base/json.ts";
import type { WireRequest } from "../mcp/exchange.ts";
import { hasAny, pathOf } from "./request-parts.ts";
import { WIRES } from "./wires.ts";

/** By the end of the path. Some of their bodies have the shape of an API that is read. */
const UNREAD_APIS: [title: string, path: RegExp][] = [
  ["Cohere Chat", /\/v2\/chat$/],
  ["Gemini Live", /BidiGenerateContent\w*$/],
  ["Gemini Interactions", /\/v1(?:alpha|beta)\d*(?:\/.+)?\/interactions$/],
  ["OpenAI Assistants", /\/threads\/(?:[^/]+\/)?runs(?:\/[^/]+\/submit_tool_outputs)?$/],
  ["Completions", /\/(?:v1|deployments\/[^/]+)\/completions$/],
  ["Ollama Generate", /\/api\/generate$/],
  ["Bedrock Agents", /\/agentAliases\/[^/]+\/sessions\/[^/]+\/text$/],
];

/** What providers serve beside replies: counts, embeddings, stored things, media, and the care of models. */
const NO_REPLY = [
  /embed|rerank|(?:count|compute|input)[-_]?tokens|tokenize|moderations|apply-template/i,
  /\/(?:files|uploads?|vector_stores|fileSearchStores|cachedContents|containers|batches|skills)(?:[/:]|$)/,
  /\/(?:images|audio|videos|fine_tuning|oauth2?|event_logging|telemetry)\//,
  /[/:](?:cancel|compact|speech|token|client_secrets|auth_tokens|sessions|assistants|threads|items|systemone)$/,
  /\/api\/(?:show|pull|push|create|copy|blobs\/.+)$/,
];

/** The name of a request's API, where it is one that is known and not read. */
export function unreadApiOf({ url }: WireRequest): string | undefined {
  const path = pathOf(url);
  if (/^https?:\/\/api\.cohere\.(?:com|ai)\/v1\/chat\b/.test(url ?? "")) return "Cohere Chat";
  return UNREAD_APIS.find(([, pattern]) => pattern.test(path))?.[0];
}

/** For a request that went to a model's endpoint, where anything unknown may be a round. */
export function mayAskForReply(request: WireRequest): boolean {
  const path = pathOf(request.url);
  if (request.method !== "POST" || !(request.body || request.omitted)) return false;
  // What a decoder turned down at its own path is known to be no round.
  if (WIRES.some((wire) => wire.path.test(path))) return false;
  // OpenAI only stores a conversation at this path, and Mistral answers its `inputs`.
  if (path.endsWith("/conversations")) return request.body?.includes('"inputs"') ?? false;
  return !NO_REPLY.some((pattern) => pattern.test(path));
}

/** For a request among all kinds of traffic, where only what names a model and gives it words is one. */
export function isPlainlyModelCall(request: WireRequest): boolean {
  if (!mayAskForReply(request)) return false;
  if (unreadApiOf(request) || /\/model\/[^/]+\/invoke[\w-]*$/.test(pathOf(request.url))) return true;
  const body = asObject(parseCaptured(request.body?.trimStart()));
  return asString(body.model) !== undefined &&
    hasAny(body, "prompt", "message", "messages", "input", "inputs", "contents", "tools");
}
