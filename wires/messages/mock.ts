import { mintId } from "../../base/ids.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { NAME } from "../../base/version.ts";
import { ApiError } from "../api-error.ts";
import { promptTokens } from "../draft.ts";
import type { ApiRequest, ApiResponse, Brain, ListedModel, MockApi } from "../mock-api.ts";
import { compose } from "./compose.ts";
import { decodeMessagesRequest } from "./decode.ts";
import { checkBudget, checkPrompt } from "./refusals.ts";
import { messageEvents, serverSentEvent, wholeMessage } from "./render.ts";
import { MESSAGES_REQUEST, PROMPT, readShape, type Typed } from "./request-schema.ts";

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};
const OVERLOADED = new ApiError("Overloaded", null, null, 529);

export const mock: MockApi = {
  summary: "/v1/messages, /v1/messages/count_tokens and /v1/models. Anthropic's SDKs add the /v1 themselves",
  routes: [
    { method: "POST", path: /^\/v1\/messages$/, serve: createMessage },
    { method: "POST", path: /^\/v1\/messages\/count_tokens$/, serve: countTokens },
    { method: "GET", path: /^\/v1\/models(?:\/(.*))?$/, serve: describeModels },
  ],
  renderError(error): ApiResponse {
    const id = mintId("req_");
    const body = JSON.stringify({ ...errorEvent(error), request_id: id });
    return { status: error.status, headers: { "request-id": id }, body };
  },
};

async function createMessage({ body: given, headers }: ApiRequest, brain: Brain): Promise<ApiResponse> {
  checkVersion(headers);
  const body = await withThread(given, brain);
  const request = readShape(MESSAGES_REQUEST, body);
  const round = { ...decodeMessagesRequest(asObject(body)), continues: undefined };
  if (!brain.replays || brain.find(request.model).quirk) {
    checkPrompt(request, round);
    checkBudget(request, headers);
  }
  const [message, oddity] = await compose(request, round, brain);
  const whole = wholeMessage(message);
  if (asObject(body).thread) {
    const answer = { role: "assistant", content: whole.content };
    await brain.remember(`thread:${message.id}`, [...request.messages, answer]);
  }
  const overloaded = brain.find(request.model).quirk === "overloaded-in-stream";
  if (!request.stream) return { body: JSON.stringify(whole) };
  const events = messageEvents(message, oddity);
  const sent = overloaded ? [...events.slice(0, events.length / 2), errorEvent(OVERLOADED)] : events;
  return { body: sent.map(serverSentEvent) };
}

/** A request that continues a thread holds only the new messages. */
async function withThread(body: unknown, brain: Brain): Promise<unknown> {
  const request = asObject(body);
  const previous = asString(asObject(request.thread).previous_message_id);
  if (previous === undefined) return body;
  const earlier = await brain.recall<unknown[]>(`thread:${previous}`);
  if (earlier) return { ...request, messages: [...earlier, ...asArray(request.messages)] };
  throw new ApiError(`thread.previous_message_id: no thread ends in ${quote(previous)}.`, null, null, 404);
}

function countTokens({ body, headers }: ApiRequest, brain: Brain): ApiResponse {
  checkVersion(headers);
  const prompt = readShape(PROMPT, body);
  const round = decodeMessagesRequest(asObject(body));
  brain.find(prompt.model);
  if (!brain.replays) checkPrompt(prompt, round);
  return { body: JSON.stringify({ input_tokens: promptTokens(round) }) };
}

function describeModels({ params: [id] }: ApiRequest, brain: Brain): ApiResponse {
  if (id) return { body: JSON.stringify(entryOf(brain.find(id))) };
  const data = brain.list().map(entryOf);
  return { body: JSON.stringify({ data, has_more: false, first_id: data[0]!.id, last_id: data.at(-1)!.id }) };
}

function entryOf({ id, description, stage }: ListedModel): JsonObject {
  const created = "1970-01-01T00:00:00Z";
  return { type: "model", id, display_name: id, created_at: created, owned_by: NAME, description, stage };
}

function checkVersion(headers: Headers): void {
  if (headers.has("anthropic-version")) return;
  throw new ApiError('anthropic-version: header is required. Send "anthropic-version: 2023-06-01".');
}

function errorEvent({ status, message }: ApiError): Typed {
  const type = ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
  return { type: "error", error: { type, message } };
}
