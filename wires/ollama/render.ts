import { tryParseExact } from "../../base/exact-json.ts";
import { type JsonObject, spelled } from "../../base/json.ts";
import { completionTokens, type Draft, pieces } from "../draft.ts";

export function chatResponse(draft: Draft, model: string, promptTokens: number): string {
  const message = { content: draft.text, thinking: draft.reasoning, tool_calls: callsOf(draft) };
  return line(model, message, ending(draft, promptTokens));
}

/** Calls come whole, on a line before the last. */
export function chatLines(draft: Draft, model: string, promptTokens: number): string[] {
  const messages = [
    ...pieces(draft.reasoning ?? "").map((thinking) => ({ thinking })),
    ...pieces(draft.text).map((content) => ({ content })),
    ...(callsOf(draft) ?? []).map((call) => ({ tool_calls: [call] })),
  ];
  return [
    ...messages.map((message) => line(model, message, { done: false })),
    line(model, {}, ending(draft, promptTokens)),
  ];
}

export function line(model: string, said: JsonObject, rest: JsonObject): string {
  const message = { role: "assistant", content: "", ...said };
  return `${JSON.stringify({ model, created_at: new Date().toISOString(), message, ...rest })}\n`;
}

/** A call that the token limit cut off never leaves Ollama's parser. */
function callsOf({ calls }: Draft): JsonObject[] | undefined {
  const whole = calls.flatMap(({ id, name, arguments: sent }, index) => {
    const values = tryParseExact(spelled(sent));
    return values === undefined ? [] : [{ id, function: { index, name, arguments: values } }];
  });
  return whole.length > 0 ? whole : undefined;
}

function ending(draft: Draft, promptTokens: number): JsonObject {
  // In nanoseconds. Clients divide by them, so none is zero.
  const durations = {
    load_duration: 1e6,
    prompt_eval_duration: 1e6,
    eval_duration: 1e6,
    total_duration: 3e6,
  };
  return {
    done: true,
    done_reason: draft.finish === "length" ? "length" : "stop",
    prompt_eval_count: promptTokens,
    eval_count: completionTokens(draft),
    ...durations,
  };
}
