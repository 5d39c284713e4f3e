import { asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { checkIds, countTokens, note } from "../reply-parts.ts";
import { jsonText } from "../request-parts.ts";
import type { Reply, ToolCall } from "../round.ts";
import { blocksOf, callIn, isHosted, partsOf, resultOf } from "./decode.ts";

const FINISHES = new Map<unknown, Reply["finish"]>([
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["guardrail_intervened", "filtered"],
  ["content_filtered", "filtered"],
]);

type Use = Partial<ToolCall>;

/** An event of a stream is `{TYPE: payload}`, as `base/event-stream.ts` writes it. */
export function readConverseReply(events: JsonObject[], reply: Reply): void {
  const open = new Map<unknown, Use>();
  const inputs = new Map<Use, string>();
  for (const event of events) {
    const { start, delta, contentBlockIndex: index } = asObject(
      event.contentBlockStart ?? event.contentBlockDelta,
    );
    const begun = addBlock(reply, asObject(start));
    if (begun) open.set(index, begun);
    const { toolUse, toolResult, ...said } = asObject(delta);
    addBlock(reply, said);
    const use = open.get(index);
    if (use && toolUse) inputs.set(use, (inputs.get(use) ?? "") + jsonText(asObject(toolUse).input));
    const step = reply.hosted?.at(-1);
    if (step && toolResult) step.result = (step.result ?? "") + resultOf({ content: toolResult }).text;
    for (const block of blocksOf(asObject(asObject(event.output).message).content)) addBlock(reply, block);
    addFinish(reply, asObject(event.messageStop ?? event).stopReason);
    addUsage(reply, asObject(asObject(event.metadata ?? event).usage));
  }
  // A call without arguments streams none, and keeps the `{}` that it began with.
  for (const [use, input] of inputs) use.arguments = input || use.arguments;
  if (reply.finish === "tool_calls" && reply.calls.length === 0 && reply.hosted) reply.finish = "stop";
  checkIds(reply);
  if (reply.finish === "stop" && reply.calls.length > 0) note(reply, "stop_finish");
}

function addBlock(reply: Reply, block: JsonObject): Use | undefined {
  for (const { type, text } of partsOf(block)) {
    reply.text += asString(text) ?? "";
    reply.media ||= type !== undefined;
  }
  const reasoning = asObject(block.reasoningContent);
  reply.reasoning += asString(asObject(reasoning.reasoningText ?? reasoning).text) ?? "";
  if (isObject(block.toolResult)) {
    const { callId, text } = resultOf(block.toolResult);
    const step = reply.hosted?.find(({ id }) => id === callId);
    if (step) step.result = text;
  }
  if (!isObject(block.toolUse)) return;
  const call = callIn(block.toolUse);
  if (isHosted(block.toolUse)) (reply.hosted ??= []).push(Object.assign(call, { kind: "own" as const }));
  else reply.calls.push(call);
  return call;
}

function addFinish(reply: Reply, reason: unknown): void {
  if (typeof reason !== "string") return;
  reply.finish = FINISHES.get(reason) ?? "stop";
  if (reason === "malformed_tool_use") note(reply, "calls_rejected");
  if (reason === "malformed_model_output") {
    reply.error = { message: `The stop reason is "${reason}".`, code: reason };
  }
}

/** `inputTokens` leaves out what was cached, and alone would look like a truncated prompt. */
function addUsage(reply: Reply, usage: JsonObject): void {
  const counts = [
    usage.inputTokens,
    usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount,
    usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount,
  ].filter((count) => typeof count === "number");
  countTokens(reply, counts.length > 0 ? counts.reduce((sum, n) => sum + n) : undefined, usage.outputTokens);
}
