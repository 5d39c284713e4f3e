import { parseCaptured, sseData } from "../../base/captured.ts";
import { asArray, asObject, asString, isObject, type JsonObject, spelled } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { NAME } from "../../base/version.ts";
import type { ModelReply, WireClient } from "../client/types.ts";
import { encodeRequest } from "./encode.ts";
import { inputTokens } from "./reply.ts";

const FINISHES = new Map([
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "content_filter"],
]);

export const client: WireClient = {
  encodeRequest,
  readReply(text, streamed): ModelReply | undefined {
    if (!streamed) return readMessage(asObject(parseCaptured(text)), []);
    const events = sseData(text).filter((data) => data !== "[DONE]").map(parseCaptured);
    return events.every(isObject) ? joinEvents(events) : undefined;
  },
  models: {
    path: (base) => `${base}/models?limit=1000`,
    read: ({ data }) =>
      Array.isArray(data)
        ? data.map(asObject).map((model) => ({ name: asString(model.id), mock: model.owned_by === NAME }))
        : undefined,
  },
};

/** `streamed` has the text of each input that came in pieces. */
function readMessage(
  { content, stop_reason: stop, stop_details: details, usage }: JsonObject,
  dropped: string[],
  streamed = new Map<JsonObject, string>(),
): ModelReply | undefined {
  if (!Array.isArray(content)) return;
  const blocks = content.filter(isObject);
  const calls = blocks.filter(({ type }) => type === "tool_use").map((block) => ({
    id: asString(block.id),
    name: asString(block.name),
    arguments: streamed.get(block) || JSON.stringify(block.input ?? {}),
  }));
  if (stop === "schema_enforcement_failed" && calls.length > 0) {
    dropped.push(`Dropped ${plural(calls.splice(0).length, "call")}, as the stop_reason ${stop} demands.`);
  }
  const [input, output] = [inputTokens(asObject(usage)), asObject(usage).output_tokens];
  const isPlain = blocks.every(({ type }) => type === "text" || type === "tool_use");
  return {
    text: blocks.map((block) => asString(block.text) ?? "").join(""),
    refusal: stop === "refusal" ? asString(asObject(details).explanation) ?? "" : "",
    calls,
    finish: FINISHES.get(spelled(stop)) ?? asString(stop),
    usage: input !== undefined && typeof output === "number" ? { input, output } : undefined,
    ...!isPlain && { native: { blocks } },
    dropped,
  };
}

/** Joins a stream by the `index` of its events alone. Undefined where no message began. */
function joinEvents(events: JsonObject[]): ModelReply | undefined {
  const start = events.find(({ type }) => type === "message_start");
  if (!start) return;
  const message = asObject(start.message);
  const blocks = new Map<unknown, JsonObject>(asArray(message.content).filter(isObject).entries());
  const inputs = new Map<JsonObject, string>();
  const dropped: string[] = [];
  for (const { type, index, content_block: opened, delta, usage } of events) {
    const block = blocks.get(index);
    if (type === "content_block_start") {
      if (typeof index !== "number") dropped.push("Dropped a content block without an index.");
      else if (block) dropped.push(`Merged several blocks into one: they all had the index ${index}.`);
      else blocks.set(index, asObject(opened));
    } else if (type === "content_block_delta" && block) extend(block, asObject(delta), inputs);
    else if (type === "message_delta") {
      const counts = Object.entries(asObject(usage)).filter(([, count]) => count !== null);
      Object.assign(message, delta, { usage: { ...asObject(message.usage), ...Object.fromEntries(counts) } });
    }
  }
  for (const [block, text] of inputs) block.input = parseCaptured(text) ?? block.input;
  return readMessage({ ...message, content: [...blocks.values()] }, dropped, inputs);
}

function extend(block: JsonObject, delta: JsonObject, inputs: Map<JsonObject, string>): void {
  for (const key of ["text", "thinking", "signature"]) {
    if (typeof delta[key] === "string") block[key] = (asString(block[key]) ?? "") + delta[key];
  }
  if (typeof delta.partial_json === "string") {
    inputs.set(block, (inputs.get(block) ?? "") + delta.partial_json);
  }
}
