// Prompts, arguments and results, as the JSON that the GenAI conventions define.
import type { Attributes } from "@opentelemetry/api";
import { parseCaptured } from "../../base/captured.ts";
import { clip } from "../../base/text.ts";
import { redactJson } from "../../trace/redact.ts";
import type { Message, OfferedTool, Reply, Round, ToolCall } from "../../wires/round.ts";

/** In characters. Each request repeats the history, so whole ones would grow by the square of the rounds. */
const MAX = { text: 32_000, history: 64_000, tools: 256_000 };

/** Another program's capture was never redacted. That comes first, since a credential cut in two has lost its shape. */
export function safeText(text: string): string {
  return clip(JSON.parse(redactJson(JSON.stringify(text))), MAX.text);
}

export function safeJson(value: unknown): string | undefined {
  if (value === undefined) return;
  const json = redactJson(JSON.stringify(value));
  return json.length > MAX.text ? JSON.stringify(clip(json, MAX.text)) : json;
}

export function argumentsOf({ arguments: text }: ToolCall): unknown {
  return JSON.parse(safeJson(parseCaptured(text) ?? text)!);
}

export function inputOf({ messages }: Round): Attributes {
  const kept: string[] = [];
  const opening = messages.findIndex(({ role }) => role !== "system");
  const system = messages.slice(0, opening === -1 ? undefined : opening);
  let room = MAX.history;
  for (const message of messages.slice(system.length).reverse()) {
    const json = JSON.stringify({ role: message.role, parts: partsOf(message) });
    if ((room -= json.length) < 0 && kept.length > 0) break;
    kept.push(json);
  }
  return {
    "gen_ai.system_instructions": system.length > 0 ? JSON.stringify(system.flatMap(partsOf)) : undefined,
    "gen_ai.input.messages": `[${kept.reverse().join()}]`,
    "toolcall_lab.messages_left_out": messages.length - system.length - kept.length || undefined,
  };
}

export function outputOf(reply: Reply, finishReason: string): string {
  const reasoning = reply.reasoning ? [{ type: "reasoning", content: safeText(reply.reasoning) }] : [];
  const parts = [...reasoning, ...partsOf({ ...reply, role: "assistant" })];
  return JSON.stringify([{ role: "assistant", parts, finish_reason: finishReason }]);
}

/** A catalog that is too large gives the names alone. */
export function definitionsOf(tools: OfferedTool[]): string {
  const whole = JSON.stringify(
    tools.map(({ name, description, parameters }) => ({ type: "function", name, description, parameters })),
  );
  return redactJson(
    whole.length > MAX.tools ? JSON.stringify(tools.map(({ name }) => ({ type: "function", name }))) : whole,
  );
}

function partsOf(
  { role, text, calls, callId }: Pick<Message, "role" | "text" | "calls" | "callId">,
): object[] {
  if (role === "tool") return [{ type: "tool_call_response", id: callId, response: safeText(text) }];
  return [
    ...text ? [{ type: "text", content: safeText(text) }] : [],
    ...calls.map((call) => ({
      type: "tool_call",
      id: call.id,
      name: call.name,
      arguments: argumentsOf(call),
    })),
  ];
}
