import { type BrokenRequest, readCapped } from "../../base/body.ts";
import { reasonOf } from "../../base/errors.ts";
import { asObject, nestsDeeperThan } from "../../base/json.ts";
import type { Section } from "../../base/markdown-sections.ts";
import { formatBytes, percentDecoded, quote } from "../../base/text.ts";
import { JSON_HEADERS, type Visit } from "../../mcp/http/visit.ts";
import { decodeChatRequest } from "../../trace/wires/chat-completions.ts";
import type { Round } from "../../trace/wires/round.ts";
import { ApiError } from "./api-error.ts";
import { decide } from "./decide.ts";
import { listModels, modelEntry, quirkOf } from "./models.ts";
import { TOOL_LIMIT } from "./quirks.ts";
import { checkRequest } from "./refusals.ts";
import { completion, completionEvents, draftOf, limited, promptTokens } from "./render.ts";
import { type ChatRequest, readRequest } from "./request.ts";
import type { Script } from "./script.ts";

export interface ModelSettings {
  name: string;
  maxRequestBytes: number;
  maxDepth: number;
  corpus?: readonly Section[];
  /** Asked for each request, since mock files reload. */
  script?(): Script;
}

/** Self-hosted servers take any number of tools. A client that names one of these expects OpenAI's limit. */
const OPENAI_MODEL = /^(gpt-\d|o\d)/;

/** The mock model's routes, which are those of OpenAI below `/v1`. It never rejects. */
export async function serveModel(visit: Visit, path: string, settings: ModelSettings): Promise<void> {
  try {
    await route(visit, path, settings);
  } catch (thrown) {
    const error = thrown instanceof ApiError
      ? thrown
      : new ApiError(`The mock model failed: ${reasonOf(thrown)}`, null, null, 500);
    const allow = path.startsWith("/v1/models") ? "GET" : "POST";
    await visit.reply(
      error.status,
      error.status === 405 ? { ...JSON_HEADERS, allow } : JSON_HEADERS,
      error.body,
    );
  }
}

async function route(visit: Visit, path: string, settings: ModelSettings): Promise<void> {
  const { method } = visit.request;
  const completes = path === "/v1/chat/completions";
  if (!completes && !/^\/v1\/models(\/|$)/.test(path)) {
    const message = `There is nothing at ${
      quote(path)
    }. The mock model has /v1/chat/completions and /v1/models.`;
    throw new ApiError(message, null, "unknown_url", 404);
  }
  if (method !== (completes ? "POST" : "GET")) {
    throw new ApiError(
      `${method} is not allowed here. Use ${completes ? "POST" : "GET"}.`,
      null,
      "method_not_supported",
      405,
    );
  }
  if (completes) return await complete(visit, await readBody(visit, settings), settings);
  const id = percentDecoded(path.slice("/v1/models/".length));
  const body = id
    ? modelEntry(id, quirkOf(id, settings.name))
    : { object: "list", data: listModels(settings.name) };
  await visit.reply(200, JSON_HEADERS, JSON.stringify(body));
}

async function complete(visit: Visit, body: unknown, { name, corpus, script }: ModelSettings): Promise<void> {
  const request = readRequest(body);
  const quirk = quirkOf(request.model, name);
  checkRequest(request, quirk === TOOL_LIMIT || OPENAI_MODEL.test(request.model));
  const asked = decodeChatRequest(asObject(body));
  const round = withAllowedTools(quirk?.request?.(asked) ?? asked, request);

  const format = request.response_format;
  const schema = format?.type === "json_schema" ? format.json_schema.schema : undefined;
  const json = format && format.type !== "text" ? { schema } : undefined;
  const parallel = request.parallel_tool_calls ?? true;
  const intent = decide(round, { parallel, json, corpus, script: script?.() });

  const maxTokens = request.max_completion_tokens ?? request.max_tokens ?? undefined;
  const draft = limited(
    quirk?.reply?.(intent, round) ?? draftOf(intent),
    [request.stop ?? []].flat(),
    maxTokens,
  );
  const envelope = { model: request.model, promptTokens: promptTokens(asked), n: request.n ?? 1 };
  if (!request.stream) return await visit.reply(200, JSON_HEADERS, completion(draft, envelope));
  const events = completionEvents(
    draft,
    envelope,
    request.stream_options?.include_usage === true,
    quirk?.delta,
  );
  visit.open();
  const last = events.pop();
  for (const event of events) visit.write(event);
  await visit.close(last);
}

async function readBody(
  { request, exchange }: Visit,
  { maxRequestBytes, maxDepth }: ModelSettings,
): Promise<unknown> {
  const text = exchange.request.body = await readCapped(request, maxRequestBytes).catch(
    (error: BrokenRequest) => {
      throw new ApiError(reasonOf(error), null, null, error.status);
    },
  );
  if (text === undefined) {
    const message = `The request is past the limit of ${
      formatBytes(maxRequestBytes)
    } (--max-model-request-mb).`;
    throw new ApiError(message, null, "request_too_large", 413);
  }
  if (nestsDeeperThan(text, maxDepth)) {
    throw new ApiError(`The JSON nests deeper than the limit of ${maxDepth} levels (--max-depth).`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ApiError(
      `Cannot parse the JSON body of the request: ${text.trim() ? reasonOf(error) : "it is empty"}.`,
    );
  }
}

function withAllowedTools(round: Round, { tool_choice: choice }: ChatRequest): Round {
  if (!choice || typeof choice === "string" || choice.type !== "allowed_tools") return round;
  const allowed = new Set(choice.allowed_tools.tools.map((tool) => tool.function?.name));
  return {
    ...round,
    tools: round.tools.filter(({ name }) => allowed.has(name)),
    toolChoice: choice.allowed_tools.mode,
  };
}
