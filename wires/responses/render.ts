import { mintId } from "../../base/ids.ts";
import { asObject, type JsonObject, spelled, tryParse } from "../../base/json.ts";
import { completionTokens, type Draft, type DraftCall } from "../draft.ts";
import type { OfferedTool } from "../round.ts";
import { withReasoning } from "./reasoning.ts";
import { declaredTools } from "./tools.ts";
import type { ResponsesRequest } from "./request-schema.ts";

/** What a response repeats of its request, with the provider's defaults. */
const ECHOED = {
  background: false,
  instructions: null,
  max_output_tokens: null,
  metadata: {},
  parallel_tool_calls: true,
  previous_response_id: null,
  reasoning: { effort: null, summary: null },
  store: true,
  temperature: 1,
  text: { format: { type: "text" } },
  tool_choice: "auto",
  tools: [],
  top_p: 1,
  truncation: "disabled",
};

export function responseOf(
  draft: Draft,
  request: ResponsesRequest,
  tools: OfferedTool[],
  inputTokens: number,
): JsonObject & { output: JsonObject[] } {
  const status = draft.finish === "length" ? "incomplete" : "completed";
  const content = [{ type: "output_text", text: draft.text, annotations: [], logprobs: [] }];
  const speaks = draft.text !== "" || (draft.calls.length === 0 && !draft.reasoning);
  const items = [
    ...speaks ? [{ id: mintId("msg_"), type: "message", role: "assistant", status, content }] : [],
    ...providerSearch(draft, request, tools),
    ...draft.calls.map((call) => ({ ...callItem(call, request, tools), call_id: call.id, status })),
  ];
  const outputTokens = completionTokens(draft);
  return {
    id: mintId("resp_"),
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    status,
    error: null,
    incomplete_details: status === "incomplete" ? { reason: "max_output_tokens" } : null,
    model: request.model,
    output: withReasoning(items, request, draft.reasoning),
    ...Object.fromEntries(Object.entries(ECHOED).map(([key, usual]) => [key, request[key] ?? usual])),
    ...request.conversation && { conversation: { id: request.conversation } },
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: completionTokens({ ...draft, text: "", calls: [] }) },
      total_tokens: inputTokens + outputTokens,
    },
  };
}

/** A response as it stands before the model has begun. */
export function unstarted(response: JsonObject, status: "queued" | "in_progress"): JsonObject {
  return { ...response, status, output: [], usage: null, incomplete_details: null };
}

export function calledTool(call: DraftCall, tools: OfferedTool[]): OfferedTool | undefined {
  return tools.find(({ name, namespace }) =>
    name === call.name && (call.namespace ?? namespace) === namespace
  );
}

/** Who runs the request's tool search, if it has one. */
export function searcherOf(request: ResponsesRequest): "client" | "server" | undefined {
  const search = declaredTools(request).find(({ type }) => type === "tool_search");
  return search && (search.execution === "client" ? "client" : "server");
}

function callItem(call: DraftCall, request: ResponsesRequest, tools: OfferedTool[]): JsonObject {
  const { name, namespace, arguments: sent } = call;
  const values = typeof sent === "string" ? tryParse(sent) ?? sent : sent;
  if (name === "tool_search" && !namespace && searcherOf(request) === "client") {
    return { id: mintId("tsc_"), type: "tool_search_call", execution: "client", arguments: values };
  }
  if (!calledTool(call, tools)?.freeform) {
    return { id: mintId("fc_"), type: "function_call", name, namespace, arguments: sent };
  }
  const input = spelled(asObject(values).input ?? values);
  return { id: mintId("ctc_"), type: "custom_tool_call", name, namespace, input };
}

/** The search by which the provider loads the deferred tools that the model goes on to call. */
function providerSearch({ calls }: Draft, request: ResponsesRequest, tools: OfferedTool[]): JsonObject[] {
  const deferred = calls.filter((call) => calledTool(call, tools)?.deferred);
  if (deferred.length === 0 || searcherOf(request) !== "server") return [];
  const paths = [...new Set(deferred.map(({ name, namespace }) => namespace ?? name))];
  const found = declaredTools(request).filter(({ name }) => paths.some((path) => path === name));
  const common = { call_id: null, execution: "server", status: "completed" };
  return [
    { id: mintId("tsc_"), type: "tool_search_call", ...common, arguments: { paths } },
    { id: mintId("tso_"), type: "tool_search_output", ...common, tools: found },
  ];
}
