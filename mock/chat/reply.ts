// A reply as a strict client reads it. The decoders in trace/wires find what the model meant; this repairs nothing.
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { plural, quote } from "../../base/text.ts";

export interface ModelReply {
  text: string;
  refusal: string;
  calls: RequestedCall[];
  /** The `finish_reason` as sent. */
  finish?: string;
  usage?: Usage;
  /** What was lost in reading the stream, in sentences. */
  dropped: string[];
}

export interface RequestedCall {
  id?: string;
  name?: string;
  /** As sent. The protocol wants a string. */
  arguments: unknown;
}

export interface Usage {
  input: number;
  output: number;
}

/** Undefined for what is no chat completion. */
export function readCompletion(completion: unknown): ModelReply | undefined {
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
export async function joinChunks(
  chunks: AsyncIterable<unknown> | Iterable<unknown>,
): Promise<ModelReply | undefined> {
  const reply: ModelReply = { text: "", refusal: "", calls: [], dropped: [] };
  const deltas: JsonObject[] = [];
  let chosen = false;
  for await (const chunk of chunks) {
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
