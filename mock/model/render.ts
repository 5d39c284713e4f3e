import { Buffer } from "node:buffer";
import { mintId } from "../../base/ids.ts";
import { type JsonObject, spelled } from "../../base/json.ts";
import type { Round } from "../../trace/wires/round.ts";
import type { Intent } from "./decide.ts";

/** A reply as it will go on the wire, where a quirk may have damaged it. */
export interface Draft {
  text: string;
  reasoning?: string;
  calls: { id?: string; name: string; arguments: string | JsonObject }[];
  finish: "stop" | "tool_calls" | "length";
}

export interface CallDelta {
  index?: number;
  id?: string;
  type?: "function";
  function: { name?: string; arguments: string | JsonObject };
}

export interface Envelope {
  model: string;
  promptTokens: number;
  /** How many choices. They are all the same. */
  n: number;
}

/** There is no tokenizer: this is the usual rule of thumb. */
const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 85;
const MAX_PIECES = 100;

export function draftOf({ text, calls }: Intent): Draft {
  return {
    text,
    calls: calls.map((call) => ({
      id: mintId("call_"),
      name: call.name,
      arguments: JSON.stringify(call.arguments),
    })),
    finish: calls.length > 0 ? "tool_calls" : "stop",
  };
}

export function promptTokens({ messages, tools }: Round): number {
  const each = messages.map(({ text, calls, media }) =>
    TOKENS_PER_MESSAGE + tokensIn(text) + media * TOKENS_PER_IMAGE + (calls.length > 0 ? tokensIn(calls) : 0)
  );
  return each.reduce((sum, count) => sum + count, tools.length > 0 ? tokensIn(tools) : 0);
}

/** Ends the reply at a stop sequence or at the token limit, in the middle of a call if need be. */
export function limited(draft: Draft, stops: string[], maxTokens = Infinity): Draft {
  const text = stops.filter(Boolean).reduce((kept, stop) => kept.split(stop, 1)[0]!, draft.text);
  if (completionTokens({ ...draft, text }) <= maxTokens) return { ...draft, text };
  let room = maxTokens;
  function take(whole: string): string {
    const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(room * BYTES_PER_TOKEN));
    room -= tokensIn(whole.slice(0, read));
    return whole.slice(0, read);
  }
  const cut: Draft = {
    reasoning: draft.reasoning && take(draft.reasoning),
    text: take(text),
    calls: [],
    finish: "length",
  };
  for (const call of draft.calls) {
    if (take(call.name) !== call.name) break;
    cut.calls.push({ ...call, arguments: take(spelled(call.arguments)) });
  }
  return cut;
}

export function completion(draft: Draft, envelope: Envelope): string {
  const calls = draft.calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  const message = {
    role: "assistant",
    content: calls.length > 0 ? draft.text || null : draft.text,
    reasoning_content: draft.reasoning,
    refusal: null,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  return JSON.stringify({
    ...head("chat.completion", envelope),
    choices: choices(envelope, { message, finish_reason: draft.finish }),
    usage: usage(draft, envelope),
  });
}

/** The events of a streamed reply. Text and arguments come in small pieces, so that a client has to join them. */
export function completionEvents(
  draft: Draft,
  envelope: Envelope,
  withUsage: boolean,
  damage: (delta: CallDelta) => CallDelta = (delta) => delta,
): string[] {
  const [opening, ...callDeltas] = draft.calls.flatMap(deltasOf).map((delta) => ({
    tool_calls: [damage(delta)],
  }));
  const said = [
    ...pieces(draft.reasoning ?? "").map((piece) => ({ reasoning_content: piece })),
    ...pieces(draft.text).map((content) => ({ content })),
  ];
  const deltas = opening && said.length === 0
    ? [{ role: "assistant", content: null, ...opening }, ...callDeltas]
    : [{ role: "assistant", content: "" }, ...said, ...(opening ? [opening] : []), ...callDeltas];
  const common = { ...head("chat.completion.chunk", envelope), usage: withUsage ? null : undefined };
  const steps = [...deltas.map((delta) => ({ delta, finish_reason: null })), {
    delta: {},
    finish_reason: draft.finish,
  }];
  const chunks: JsonObject[] = steps.flatMap((step) =>
    choices(envelope, step).map((choice) => ({ ...common, choices: [choice] }))
  );
  if (withUsage) chunks.push({ ...common, choices: [], usage: usage(draft, envelope) });
  return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`);
}

function deltasOf({ id, name, arguments: sent }: Draft["calls"][number], index: number): CallDelta[] {
  if (typeof sent !== "string") return [{ index, id, type: "function", function: { name, arguments: sent } }];
  return [
    { index, id, type: "function", function: { name, arguments: "" } },
    ...pieces(sent).map((piece) => ({ index, function: { arguments: piece } })),
  ];
}

function pieces(text: string): string[] {
  const size = Math.max(12, Math.ceil(text.length / MAX_PIECES));
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}

function head(object: string, { model }: Envelope): JsonObject {
  return { id: mintId("chatcmpl-"), object, created: Math.floor(Date.now() / 1000), model };
}

function choices({ n }: Envelope, choice: JsonObject): JsonObject[] {
  return Array.from({ length: n }, (_, index) => ({ index, ...choice, logprobs: null }));
}

function usage(draft: Draft, { promptTokens, n }: Envelope): JsonObject {
  const written = n * completionTokens(draft);
  return { prompt_tokens: promptTokens, completion_tokens: written, total_tokens: promptTokens + written };
}

function completionTokens({ text, reasoning = "", calls }: Draft): number {
  const parts = [reasoning, text, ...calls.flatMap((call) => [call.name, call.arguments])];
  return parts.reduce<number>((sum, part) => sum + tokensIn(part), 0);
}

function tokensIn(value: unknown): number {
  return Math.ceil(Buffer.byteLength(spelled(value)) / BYTES_PER_TOKEN);
}
