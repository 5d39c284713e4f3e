import { asObject, type JsonObject } from "../../base/json.ts";
import { NAME } from "../../base/version.ts";
import { ApiError } from "../api-error.ts";
import { promptTokens } from "../draft.ts";
import type { ApiRequest, ApiResponse, Brain, ListedModel, MockApi } from "../mock-api.ts";
import { callingConfig, decodeGeminiRequest, unwrapped } from "./decode-request.ts";
import { checkHistory } from "./history.ts";
import { fieldsOf } from "./proto-json.ts";
import { checkedRequest } from "./refusals.ts";
import { replyChunks } from "./render.ts";

const MAX_CANDIDATES = 8;
/** Signatures came with Gemini 2.5. Gemini 3 demands them back, and gives its calls ids. */
const UNSIGNED_MODEL = /^gemini-(?:1\.|2\.0)/;
const OLDER_MODEL = /^gemini-[12]\./;
const STATUSES: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  500: "INTERNAL",
  503: "UNAVAILABLE",
};

export const mock: MockApi = {
  summary:
    "/v1beta/models, and :generateContent, :streamGenerateContent and :countTokens after a model's name",
  routes: [
    {
      method: "POST",
      path: /^\/v1\w*\/models\/(.+):(generateContent|streamGenerateContent)$/,
      serve: generate,
    },
    { method: "POST", path: /^\/v1\w*\/models\/(.+):countTokens$/, serve: countTokens },
    // A quirk follows a colon too, and has no capital.
    { method: "GET", path: /^\/v1\w*\/models(?:\/(?!.*:[a-z]+[A-Z])(.*))?$/, serve: describeModels },
  ],
  renderError({ message, status: code }): ApiResponse {
    const status = STATUSES[code] ?? (code >= 500 ? "INTERNAL" : "INVALID_ARGUMENT");
    return { status: code, body: JSON.stringify({ error: { code, message, status } }) };
  },
};

async function generate(
  { url, params: [model = "", action], body }: ApiRequest,
  brain: Brain,
): Promise<ApiResponse> {
  const { quirk } = brain.find(model);
  const request = checkedRequest(body);
  const isOlder = OLDER_MODEL.test(model);
  if (!brain.replays || quirk) checkHistory(request.contents, !isOlder);
  const config = fieldsOf(request.generationConfig);
  const candidates = Math.trunc(Number(config.candidateCount)) || 1;
  if (candidates < 1 || candidates > MAX_CANDIDATES) {
    throw new ApiError(`candidate_count must be from 1 to ${MAX_CANDIDATES}, and is ${candidates}.`);
  }
  const round = decodeGeminiRequest(request, { url });
  const { allowed } = callingConfig(request);
  const draft = await brain.reply(round, {
    json: round.structured ? { schema: round.answerSchema } : undefined,
    stops: [config.stopSequences].flat().filter((stop) => typeof stop === "string"),
    maxTokens: Math.trunc(Number(config.maxOutputTokens)) || undefined,
    allowed: allowed.length > 0 ? allowed : undefined,
  });
  const stream = action === "streamGenerateContent";
  const signed = !UNSIGNED_MODEL.test(model) && quirk !== "drops-signature";
  const rendering = { model, promptTokens: promptTokens(round), candidates, quirk, signed, ids: !isOlder };
  const chunks = replyChunks(draft, rendering, stream).map((chunk) => JSON.stringify(chunk));
  if (!stream) return { body: chunks[0]! };
  const query = new URL(url).searchParams;
  if ((query.get("alt") ?? query.get("$alt")) === "sse") {
    return { body: chunks.map((chunk) => `data: ${chunk}\r\n\r\n`) };
  }
  return {
    headers: { "content-type": "application/json" },
    body: [...chunks.map((chunk, index) => `${index === 0 ? "[" : ",\r\n"}${chunk}\n`), "]"],
  };
}

function countTokens({ url, params: [model = ""], body }: ApiRequest, brain: Brain): ApiResponse {
  brain.find(model);
  const request = checkedRequest(unwrapped(asObject(body)));
  return { body: JSON.stringify({ totalTokens: promptTokens(decodeGeminiRequest(request, { url })) }) };
}

function describeModels({ params: [id] }: ApiRequest, brain: Brain): ApiResponse {
  return { body: JSON.stringify(id ? entryOf(brain.find(id)) : { models: brain.list().map(entryOf) }) };
}

function entryOf({ id, description }: ListedModel): JsonObject {
  return {
    name: `models/${id}`,
    version: NAME,
    displayName: id,
    description,
    inputTokenLimit: 1_048_576,
    outputTokenLimit: 65_536,
    supportedGenerationMethods: ["generateContent", "countTokens"],
  };
}
