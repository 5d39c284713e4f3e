// What the provider keeps between requests: responses, their items, and conversations.
import type { JsonObject } from "../../base/json.ts";
import { ApiError } from "../api-error.ts";
import type { Brain } from "../mock-api.ts";
import { itemNotFound } from "./reasoning.ts";
import type { ResponsesRequest } from "./request-schema.ts";

interface StoredResponse {
  response: JsonObject;
  /** All that the model had read and written by its end, but for the instructions. */
  history: JsonObject[];
}

/** The whole input: what the request continues, and then its own items with the references resolved. */
export async function wholeInput(request: ResponsesRequest, brain: Brain): Promise<JsonObject[]> {
  const own = await Promise.all((request.input ?? []).map(async (item) => {
    if (item.type !== "item_reference" && (item.type || item.role)) return item;
    const stored = await brain.recall<JsonObject>(`item:${item.id}`);
    if (!stored) throw itemNotFound(item.id, request.store !== false);
    return stored;
  }));
  return [...await earlierItems(request, brain), ...own];
}

export async function storeResponse(
  { conversation }: ResponsesRequest,
  input: JsonObject[],
  response: JsonObject & { output: JsonObject[] },
  brain: Brain,
): Promise<void> {
  const history = [...input, ...response.output];
  await Promise.all([
    brain.remember(`response:${response.id}`, { response, history } satisfies StoredResponse),
    conversation && brain.remember(`conversation:${conversation}`, history),
    ...response.output.map((item) => brain.remember(`item:${item.id}`, item)),
  ]);
}

export async function storedResponse(id: string, brain: Brain): Promise<JsonObject> {
  const stored = await brain.recall<StoredResponse>(`response:${id}`);
  if (!stored) throw new ApiError(`Response with id '${id}' not found.`, null, null, 404);
  return stored.response;
}

async function earlierItems(request: ResponsesRequest, brain: Brain): Promise<JsonObject[]> {
  const { previous_response_id: id, conversation, model } = request;
  if (id && conversation) {
    const message = "Provide only one of 'previous_response_id' and 'conversation'.";
    throw new ApiError(message, null, "mutually_exclusive_parameters");
  }
  if (conversation) return await brain.recall<JsonObject[]>(`conversation:${conversation}`) ?? [];
  if (!id) return [];
  const stored = await brain.recall<StoredResponse>(`response:${id}`);
  if (stored && brain.find(model).quirk !== "forgets-responses") return stored.history;
  const message = `Previous response with id '${id}' not found.`;
  throw new ApiError(message, "previous_response_id", "previous_response_not_found");
}
