import { asArray, asObject, isObject, type JsonObject, tryParse, without } from "../../base/json.ts";
import type { ChatMessage, ModelRequest } from "../client/types.ts";
import { toolChoiceOf } from "../request-parts.ts";

/** The API demands a limit. This much is left for the answer, after any thinking. */
const MAX_TOKENS = 4096;
/** Chat Completions' names, which the API refuses. It has nothing for `seed`. */
const TRANSLATED = ["max_completion_tokens", "stop", "parallel_tool_calls", "tool_choice", "seed"];

export function encodeRequest(request: ModelRequest, model: string): JsonObject {
  const { messages, tools = [], stream, json, params = {} } = request;
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content).join("\n\n");
  const budget = Number(asObject(params.thinking).budget_tokens) || 0;
  return {
    max_tokens: params.max_completion_tokens ?? MAX_TOKENS + budget,
    ...system && { system },
    messages: historyOf(messages),
    ...tools.length > 0 && {
      tools: tools.map(({ name, description, parameters = { type: "object" } }) => (
        { name, description, input_schema: parameters }
      )),
      tool_choice: choiceOf(request),
    },
    stream,
    ...params.stop != null && { stop_sequences: [params.stop].flat() },
    ...without(params, TRANSLATED),
    ...json && {
      output_config: {
        ...asObject(params.output_config),
        format: { type: "json_schema", schema: json.schema },
      },
    },
    model,
  };
}

function choiceOf({ toolChoice, params = {} }: ModelRequest): JsonObject | undefined {
  const choice = params.tool_choice === undefined ? toolChoice : toolChoiceOf(params.tool_choice);
  if (choice === "none") return { type: "none" };
  const serial = params.parallel_tool_calls === false ||
    asObject(params.tool_choice).disable_parallel_tool_use;
  const limit = serial === true && { disable_parallel_tool_use: true };
  if (typeof choice === "object") return { type: "tool", name: choice.name, ...limit };
  return choice || limit ? { type: choice === "required" ? "any" : "auto", ...limit } : undefined;
}

/** The results of one reply travel together, in a user message. */
function historyOf(messages: readonly ChatMessage[]): JsonObject[] {
  const history: { role: string; content: unknown }[] = [];
  for (const [index, message] of messages.entries()) {
    const { role, content, tool_call_id: id } = message;
    if (role === "user") history.push({ role, content });
    if (role === "assistant") history.push({ role, content: blocksOf(message) });
    if (role !== "tool") continue;
    if (messages[index - 1]?.role !== "tool") history.push({ role: "user", content: [] });
    asArray(history.at(-1)!.content).push({ type: "tool_result", tool_use_id: id, content: content ?? "" });
  }
  return history;
}

/** The provider's own blocks keep their order. Of its calls, only those that the client kept go back. */
function blocksOf({ content, tool_calls: calls = [], native }: ChatMessage): JsonObject[] {
  const unplaced = new Map<unknown, JsonObject>(
    calls.map((
      { id, function: { name, arguments: text } },
    ) => [id, { type: "tool_use", id, name, input: asObject(tryParse(text)) }]),
  );
  const given = asArray(asObject(native).blocks ?? [{ type: "text", text: content }]).filter(isObject);
  const blocks = given.flatMap((block) => {
    if (block.type !== "tool_use") return block.type === "text" && !block.text ? [] : [block];
    const call = unplaced.get(block.id);
    return unplaced.delete(block.id) ? [{ ...block, ...call }] : [];
  });
  return [...blocks, ...unplaced.values()];
}
