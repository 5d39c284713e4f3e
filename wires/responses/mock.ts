import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { sample } from "../../schema/sample.ts";
import { ApiError } from "../api-error.ts";
import { mock as chatMock } from "../chat-completions/mock.ts";
import { type Draft, type DraftCall, promptTokens } from "../draft.ts";
import type { ApiRequest, ApiResponse, Brain, MockApi } from "../mock-api.ts";
import { readRequest } from "../read-request.ts";
import type { OfferedTool, Round } from "../round.ts";
import { decodeResponsesRequest, inputItems } from "./decode.ts";
import { responseEvents } from "./events.ts";
import { checkRequest } from "./refusals.ts";
import { calledTool, responseOf, searcherOf, unstarted } from "./render.ts";
import { RESPONSES_REQUEST, type ResponsesRequest } from "./request-schema.ts";
import { storedResponse, storeResponse, wholeInput } from "./stored.ts";
import { builtInName, declaredTools } from "./tools.ts";

export const mock: MockApi = {
  summary: "/v1/responses, /v1/responses/{id} and /v1/responses/input_tokens",
  routes: [
    { method: "POST", path: /^\/v1\/responses$/, serve: create },
    { method: "POST", path: /^\/v1\/responses\/input_tokens$/, serve: countTokens },
    { method: "GET", path: /^\/v1\/responses\/([^/]+)$/, serve: retrieve },
  ],
  renderError: chatMock.renderError,
};

async function create({ body }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  const { request, input, round } = await read(body, brain);
  const { quirk } = brain.find(request.model);
  if (!brain.replays || quirk) checkRequest(request, input, round, quirk);
  const draft = await draftFor(request, round, brain);
  const calls = draft.calls.map((call) => damaged(call, quirk));
  const response = responseOf({ ...draft, calls }, request, round.tools, promptTokens(round));
  if (request.store !== false) await storeResponse(request, input, response, brain);
  if (request.stream) return { body: responseEvents(response) };
  return { body: JSON.stringify(request.background ? unstarted(response, "queued") : response) };
}

async function countTokens({ body }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  const { round } = await read(
    isObject(body) ? { ...body, model: body.model ?? brain.list()[0]!.id } : body,
    brain,
  );
  return { body: JSON.stringify({ object: "response.input_tokens", input_tokens: promptTokens(round) }) };
}

async function retrieve({ params: [id], url }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  const response = await storedResponse(id!, brain);
  const query = new URL(url).searchParams;
  if (query.get("stream") !== "true") return { body: JSON.stringify(response) };
  return { body: responseEvents(response).slice(Number(query.get("starting_after") ?? -1) + 1) };
}

/** `input` and `round` hold the whole history, the stored part included. */
async function read(
  body: unknown,
  brain: Brain,
): Promise<{ request: ResponsesRequest; input: JsonObject[]; round: Round }> {
  const sent = asObject(body);
  if (isObject(sent.prompt)) {
    const message =
      "Prompt not found: the mock model has no stored prompts. Send 'instructions' and 'tools'.";
    throw new ApiError(message, "prompt", null, 404);
  }
  const listed = typeof sent.input === "string" ? { ...sent, input: inputItems(sent) } : body;
  const request = readRequest(RESPONSES_REQUEST, listed);
  const input = await wholeInput(request, brain);
  const whole = { ...request, input, previous_response_id: undefined, conversation: undefined };
  return { request, input, round: decodeResponsesRequest(whole) };
}

async function draftFor(request: ResponsesRequest, round: Round, brain: Brain): Promise<Draft> {
  // A recorded model made its own searches.
  const tools = brain.replays
    ? round.tools.map((tool) => ({ ...tool, deferred: undefined }))
    : toolsInReach(request, round);
  const { toolChoice } = round;
  const canObey = tools.some(({ name }) => typeof toolChoice === "string" || name === toolChoice.name);
  const choice = asObject(request.tool_choice);
  const draft = await brain.reply({ ...round, tools, toolChoice: canObey ? toolChoice : "auto" }, {
    parallel: request.parallel_tool_calls ?? true,
    json: round.structured ? { schema: round.answerSchema } : undefined,
    maxTokens: request.max_output_tokens ?? undefined,
    allowed: choice.type === "allowed_tools"
      ? asArray(choice.tools).map(asObject).map(({ name, type }) => asString(name ?? type))
      : undefined,
  });
  const unloaded = draft.calls.find((call) => calledTool(call, tools)?.deferred);
  if (!unloaded) {
    return {
      ...draft,
      calls: draft.calls.map((call) => ({
        ...call,
        namespace: calledTool(call, tools)?.namespace ?? call.namespace,
      })),
    };
  }
  // A deferred tool cannot be called until the client's search has loaded it.
  const schema = tools.find(({ name }) => name === "tool_search")?.parameters ?? {};
  const query = JSON.stringify(sample({ type: "object", ...schema }, schema, unloaded.name));
  return { ...draft, calls: [{ id: unloaded.id, name: "tool_search", arguments: query }] };
}

function toolsInReach(request: ResponsesRequest, { tools, messages }: Round): OfferedTool[] {
  // The brain has no schema to go by for a shell, a patch or a screen.
  const hidden = declaredTools(request).map((tool) =>
    tool.type !== "tool_search" && builtInName(tool.type, tool)
  );
  const known = tools.filter(({ name, namespace }) => namespace || !hidden.includes(name));
  if (searcherOf(request) !== "client") return known.map((tool) => ({ ...tool, deferred: undefined }));
  const lastCalls = messages.findLast(({ role }) => role !== "tool")?.calls ?? [];
  // What a search has just failed to find is not searched for again.
  return lastCalls.some(({ name }) => name === "tool_search")
    ? known.filter(({ deferred }) => !deferred)
    : known;
}

function damaged(call: DraftCall, quirk: string | undefined): DraftCall {
  const { namespace, ...bare } = call;
  if (namespace && quirk === "fuses-namespace") return { ...bare, name: `${namespace}.${call.name}` };
  return quirk === "drops-namespace" ? bare : call;
}
