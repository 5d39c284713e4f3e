import { createHash } from "node:crypto";
import { asObject, asString, type JsonObject, spelled } from "../../base/json.ts";
import { NAME } from "../../base/version.ts";
import { ApiError } from "../api-error.ts";
import { promptTokens } from "../draft.ts";
import type { ApiRequest, ApiResponse, Brain, ListedModel, MockApi } from "../mock-api.ts";
import { decodeOllamaRequest } from "./decode.ts";
import { chatLines, chatResponse, line } from "./render.ts";
import { readOllamaBody } from "./request-schema.ts";

/** Clients compare it with the release that brought a feature, so it is one of Ollama's and not the lab's. */
const VERSION = "0.13.0";
const CONTEXT_LENGTH = 131_072;
const MODIFIED_AT = "2025-01-01T00:00:00Z";
const DETAILS = {
  parent_model: "",
  format: "gguf",
  family: NAME,
  families: [NAME],
  parameter_size: "0B",
  quantization_level: "F16",
};
const THINKING = "I will see whether a tool is needed, and then answer.";

export const mock: MockApi = {
  summary: "/api/chat, /api/tags, /api/show, /api/ps and /api/version",
  routes: [
    { method: "POST", path: /^\/api\/chat$/, serve: chat },
    { method: "POST", path: /^\/api\/show$/, serve: show },
    {
      method: "GET",
      path: /^\/api\/tags$/,
      serve: (_, brain) => json({ models: brain.list().map(entryOf) }),
    },
    { method: "GET", path: /^\/api\/ps$/, serve: running },
    { method: "GET", path: /^\/api\/version$/, serve: () => json({ version: VERSION }) },
  ],
  renderError: ({ message, status }) => ({ status, ...json({ error: message }) }),
};

async function chat({ body }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  const { model, think, options } = readOllamaBody(body);
  const { quirk } = brain.find(model);
  const round = decodeOllamaRequest(asObject(body));
  if (quirk === "no-tool-support" && round.tools.length > 0) {
    throw new ApiError(`${model} does not support tools`);
  }
  // Clients load a model ahead of time with an empty chat.
  if (round.messages.length === 0) return { body: line(model, {}, { done: true, done_reason: "load" }) };
  const limit = options?.num_predict ?? -1;
  const draft = await brain.reply(round, {
    json: round.structured ? { schema: round.answerSchema } : undefined,
    stops: options?.stop ?? [],
    maxTokens: limit > 0 ? Math.ceil(limit) : undefined,
  });
  if (quirk === "tool-parse-error" && draft.calls[0]) {
    const raw = `${spelled(draft.calls[0].arguments).slice(0, -1)}]`;
    throw new ApiError(`error parsing tool call: raw='${raw}', err=invalid character ']'`, null, null, 500);
  }
  if (think) draft.reasoning ||= THINKING;
  if (!round.stream) return { body: chatResponse(draft, model, promptTokens(round)) };
  return {
    headers: { "content-type": "application/x-ndjson" },
    body: chatLines(draft, model, promptTokens(round)),
  };
}

function show({ body }: ApiRequest, brain: Brain): ApiResponse {
  const model = asString(asObject(body).model) || asString(asObject(body).name);
  if (!model) throw new ApiError("model is required");
  const takesTools = brain.find(model).quirk !== "no-tool-support";
  return json({
    license: "",
    modelfile: "",
    parameters: "",
    // Older clients look for tools in the template.
    template: `${takesTools ? "{{ .Tools }}" : ""}{{ .Prompt }}`,
    details: DETAILS,
    model_info: { "general.architecture": NAME, [`${NAME}.context_length`]: CONTEXT_LENGTH },
    capabilities: ["completion", ...takesTools ? ["tools"] : [], "thinking"],
    modified_at: MODIFIED_AT,
  });
}

function running(_: ApiRequest, brain: Brain): ApiResponse {
  const loaded = { expires_at: "2100-01-01T00:00:00Z", size_vram: 0, context_length: CONTEXT_LENGTH };
  return json({ models: [{ ...entryOf(brain.list()[0]!), ...loaded }] });
}

function entryOf({ id, description, stage }: ListedModel): JsonObject {
  const digest = createHash("sha256").update(id).digest("hex");
  return {
    name: id,
    model: id,
    modified_at: MODIFIED_AT,
    size: 0,
    digest,
    details: DETAILS,
    description,
    stage,
  };
}

function json(body: JsonObject): ApiResponse {
  return { body: JSON.stringify(body) };
}
