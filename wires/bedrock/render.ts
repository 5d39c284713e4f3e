import { tryParseExact } from "../../base/exact-json.ts";
import { Buffer } from "node:buffer";
import { encodeMessage } from "../../base/event-stream.ts";
import { type JsonObject, spelled } from "../../base/json.ts";
import { completionTokens, type Draft, type DraftCall, pieces } from "../draft.ts";
import { signatureOf } from "./refusals.ts";

const STOP_REASONS = { stop: "end_turn", tool_calls: "tool_use", length: "max_tokens" };

export function converseResponse(draft: Draft, inputTokens: number): string {
  const { reasoning, text, calls, finish } = draft;
  // Arguments that are no JSON can only be sent as text. At the token limit Bedrock sends none.
  const inputOf = ({ arguments: sent }: DraftCall): unknown =>
    tryParseExact(spelled(sent)) ?? (finish === "length" ? {} : sent);
  const content = [
    reasoning &&
    { reasoningContent: { reasoningText: { text: reasoning, signature: signatureOf(reasoning) } } },
    text && { text },
    ...calls.map((call) => ({ toolUse: { ...headOf(call), input: inputOf(call) } })),
  ].filter(Boolean);
  return JSON.stringify({
    output: { message: { role: "assistant", content } },
    stopReason: STOP_REASONS[finish],
    ...metadata(draft, inputTokens),
  });
}

export function converseStream(draft: Draft, inputTokens: number): Uint8Array {
  const { reasoning, text, calls, finish } = draft;
  const blocks: { start?: JsonObject; deltas: JsonObject[] }[] = [];
  if (reasoning) {
    const parts = [...pieces(reasoning).map((text) => ({ text })), { signature: signatureOf(reasoning) }];
    blocks.push({ deltas: parts.map((reasoningContent) => ({ reasoningContent })) });
  }
  // Only a call's block has an event that starts it.
  if (text) blocks.push({ deltas: pieces(text).map((text) => ({ text })) });
  for (const call of calls) {
    const deltas = pieces(spelled(call.arguments)).map((input) => ({ toolUse: { input } }));
    blocks.push({ start: { toolUse: headOf(call) }, deltas });
  }
  return Buffer.concat([
    event("messageStart", { role: "assistant" }),
    ...blocks.flatMap(({ start, deltas }, contentBlockIndex) => [
      ...start ? [event("contentBlockStart", { contentBlockIndex, start })] : [],
      ...deltas.map((delta) => event("contentBlockDelta", { contentBlockIndex, delta })),
      event("contentBlockStop", { contentBlockIndex }),
    ]),
    event("messageStop", { stopReason: STOP_REASONS[finish] }),
    event("metadata", metadata(draft, inputTokens)),
  ]);
}

/** A stream that begins, and then ends in an exception. */
export function failedStream(exception: string, message: string): Uint8Array {
  return Buffer.concat([
    event("messageStart", { role: "assistant" }),
    event(exception, { message }, "exception"),
  ]);
}

function event(type: string, payload: JsonObject, kind = "event"): Uint8Array {
  const headers = { [`:${kind}-type`]: type, ":content-type": "application/json", ":message-type": kind };
  return encodeMessage(headers, JSON.stringify(payload));
}

function headOf({ id, name }: DraftCall): JsonObject {
  return { toolUseId: id?.replace(/^call_/, "tooluse_"), name };
}

function metadata(draft: Draft, inputTokens: number): JsonObject {
  const outputTokens = completionTokens(draft);
  return {
    usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens },
    metrics: { latencyMs: 0 },
  };
}
