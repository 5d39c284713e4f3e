import { parseCaptured, sseData } from "../../base/captured.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { plural, quote } from "../../base/text.ts";
import { NAME } from "../../base/version.ts";
import type { ModelReply, ModelRequest, RequestedCall, Usage, WireClient } from "../client/types.ts";

export const client: WireClient = {
  encodeRequest,
  readReply(text, streamed): ModelReply | undefined {
    if (!streamed) return readCompletion(parseCaptured(text));
    const data = sseData(text);
    const end = data.findIndex((piece) => piece.startsWith("[DONE]"));
    const chunks = (end === -1 ? data : data.slice(0, end)).map(parseCaptured);
    return chunks.includes(undefined) ? undefined : joinChunks(chunks);
  },
  models: {
    path: (base) => `${base}/models`,
    read: ({ data }) =>
      data === null || Array.isArray(data)
        ? asArray(data).map(asObject).map((model) => ({
          name: asString(model.id),
          mock: model.owned_by === NAME,
        }))
        : undefined,
  },
};

function encodeRequest(
  { messages, tools = [], toolChoice, stream, json, params }: ModelRequest,
  model: string,
): JsonObject {
  return {
    messages: messages.map(({ native: _, ...message }) => message),
    // Providers refuse an empty list of tools, and a choice without one.
    ...tools.length > 0 && {
      tools: tools.map((tool) => ({ type: "function", function: tool })),
      tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
    },
    stream,
    ...stream && { stream_options: { include_usage: true } },
    ...json && { response_format: { type: "json_schema", json_schema: { ...json, strict: true } } },
    ...params,
    model,
  };
}

/** Undefined for what is no chat completion. */
function readCompletion(completion: unknown): ModelReply | undefined {
  const { message, finish_reason: finish } = firstChoice(completion) ?? {};
  if (!isObject(message)) return;
  return {
    text: asString(message.content) ?? "",
    refusal: asString(message.refusal) ?? "",
    calls: asArray(message.tool_calls).map((call) => merge({ arguments: "" }, asObject(call))),
    finish: asString(finish),
    usage: usageOf(completion),
    dropped: [],
  };
}

/** Joins a stream by the `index` of its deltas alone. Undefined where no chunk held a choice. */
function joinChunks(chunks: unknown[]): ModelReply | undefined {
  const reply: ModelReply = { text: "", refusal: "", calls: [], dropped: [] };
  const deltas: JsonObject[] = [];
  let chosen = false;
  for (const chunk of chunks) {
    reply.usage = usageOf(chunk) ?? reply.usage;
    const choice = firstChoice(chunk);
    if (!choice) continue;
    chosen = true;
    const delta = asObject(choice.delta);
    reply.text += asString(delta.content) ?? "";
    reply.refusal += asString(delta.refusal) ?? "";
    reply.finish = asString(choice.finish_reason) || reply.finish;
    for (const call of asArray(delta.tool_calls)) deltas.push(asObject(call));
  }
  return chosen ? { ...reply, ...joinDeltas(deltas) } : undefined;
}

function joinDeltas(deltas: JsonObject[]): Pick<ModelReply, "calls" | "dropped"> {
  const calls = new Map<number, RequestedCall>();
  const lost: JsonObject[] = [];
  const reused = new Set<number>();
  for (const delta of deltas) {
    const { index, id } = delta;
    if (typeof index !== "number") {
      lost.push(delta);
      continue;
    }
    const call = calls.get(index) ?? { arguments: "" };
    if (id && call.id && id !== call.id) reused.add(index);
    calls.set(index, merge(call, delta));
  }
  const dropped = [...reused].map((index) =>
    `Merged several calls into one: they all had the index ${index}.`
  );
  if (lost.length > 0) {
    const names = lost.flatMap((delta) => asString(asObject(delta.function).name) || []);
    const meant = names.length > 0 ? ` (for ${quote(names.join(", "), 200)})` : "";
    dropped.push(`Dropped ${plural(lost.length, "tool call delta")} without an index${meant}.`);
  }
  return { calls: [...calls].sort(([a], [b]) => a - b).map(([, call]) => call), dropped };
}

/** As in the official client, a later id or name replaces the earlier one, and arguments are appended. */
function merge(call: RequestedCall, delta: JsonObject): RequestedCall {
  const { name, arguments: given } = asObject(delta.function);
  return {
    id: asString(delta.id) || call.id,
    name: asString(name) || call.name,
    arguments: append(call.arguments, given ?? ""),
  };
}

/** A piece that is not text spoils the whole, and is kept as the evidence. */
function append(sofar: unknown, piece: unknown): unknown {
  if (typeof sofar !== "string") return sofar;
  return typeof piece === "string" ? sofar + piece : piece;
}

function firstChoice(body: unknown): JsonObject | undefined {
  return asArray(asObject(body).choices).filter(isObject).find((choice) => !choice.index);
}

function usageOf(body: unknown): Usage | undefined {
  const { prompt_tokens: input, completion_tokens: output } = asObject(asObject(body).usage);
  return typeof input === "number" && typeof output === "number" ? { input, output } : undefined;
}
