import { asObject, type JsonObject } from "../../base/json.ts";
import { NAME } from "../../base/version.ts";
import { promptTokens } from "../draft.ts";
import type { ApiRequest, ApiResponse, Brain, ListedModel, MockApi } from "../mock-api.ts";
import { readRequest } from "../read-request.ts";
import { decodeChatRequest } from "./decode.ts";
import { checkRequest } from "./refusals.ts";
import { completion, completionEvents } from "./render.ts";
import { CHAT_REQUEST } from "./request-schema.ts";

/** Self-hosted servers take any number of tools. A client that names one of these expects OpenAI's limit. */
const OPENAI_MODEL = /^(gpt-\d|o\d)/;

export const mock: MockApi = {
  summary: "/v1/chat/completions and /v1/models",
  routes: [
    { method: "POST", path: /^\/v1\/chat\/completions$/, serve: complete },
    { method: "GET", path: /^\/v1\/models(?:\/(.*))?$/, serve: describeModels },
  ],
  renderError({ message, param, code, status }): ApiResponse {
    const type = status >= 500 ? "server_error" : "invalid_request_error";
    return { status, body: JSON.stringify({ error: { message, type, param, code } }) };
  },
};

async function complete({ body }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  const request = readRequest(CHAT_REQUEST, body);
  const { model, response_format: format, tool_choice: choice } = request;
  const { quirk } = brain.find(model);
  if (!brain.replays || quirk) checkRequest(request, quirk === "max-128-tools" || OPENAI_MODEL.test(model));
  const round = decodeChatRequest(asObject(body));
  const schema = format?.type === "json_schema" ? format.json_schema.schema : undefined;
  const draft = await brain.reply(round, {
    parallel: request.parallel_tool_calls ?? true,
    json: format && format.type !== "text" ? { schema } : undefined,
    stops: [request.stop ?? []].flat(),
    maxTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
    allowed: choice && typeof choice === "object" && choice.type === "allowed_tools"
      ? choice.allowed_tools.tools.map((tool) => tool.function?.name)
      : undefined,
  });
  const envelope = { model, promptTokens: promptTokens(round), n: request.n ?? 1 };
  if (!request.stream) return { body: completion(draft, envelope) };
  return { body: completionEvents(draft, envelope, request.stream_options?.include_usage === true) };
}

function describeModels({ params: [id] }: ApiRequest, brain: Brain): ApiResponse {
  const body = id ? entryOf(brain.find(id)) : { object: "list", data: brain.list().map(entryOf) };
  return { body: JSON.stringify(body) };
}

function entryOf({ id, description, stage }: ListedModel): JsonObject {
  return { id, object: "model", created: 0, owned_by: NAME, description, stage };
}
