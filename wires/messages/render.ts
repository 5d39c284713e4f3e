import { tryParseExact } from "../../base/exact-json.ts";
import { asString, type JsonObject, spelled } from "../../base/json.ts";
import { pieces } from "../draft.ts";
import type { Oddity } from "../round.ts";
import type { Typed } from "./request-schema.ts";

/** A reply before it is written out. The `input` of a block may still be text, as a stream carries it. */
export interface Outgoing {
  id: string;
  model: string;
  content: Typed[];
  stop_reason: string;
  stop_sequence: string | null;
  usage: { input_tokens: number; output_tokens: number };
}

export function wholeMessage(message: Outgoing): JsonObject {
  // Of an input that the token limit cut off, the API keeps nothing.
  const inputOf = (text: string): unknown =>
    tryParseExact(text) ?? (message.stop_reason === "max_tokens" ? {} : text);
  const content = message.content.map((block) =>
    typeof block.input === "string" ? { ...block, input: inputOf(block.input) } : block
  );
  const usage = { ...message.usage, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
  return { type: "message", role: "assistant", ...message, content, stop_details: null, usage };
}

export function messageEvents(message: Outgoing, oddity?: Oddity): Typed[] {
  const { content, stop_reason, stop_sequence, usage } = message;
  const opening = wholeMessage({ ...message, content: [], usage: { ...usage, output_tokens: 1 } });
  const firstCall = content.findIndex(({ type }) => type === "tool_use");
  const blocks = content.flatMap((block, place) => {
    const damage = block.type === "tool_use" ? oddity : undefined;
    const index = damage === "delta_without_index"
      ? undefined
      : damage === "index_reused"
      ? firstCall
      : place;
    const [start, deltas] = split(block);
    return [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  return [
    { type: "message_start", message: { ...opening, stop_reason: null, stop_sequence: null } },
    { type: "ping" },
    ...blocks,
    { type: "message_delta", delta: { stop_reason, stop_sequence, stop_details: null }, usage },
    { type: "message_stop" },
  ];
}

export function serverSentEvent(event: Typed): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

function split(block: Typed): [start: Typed, deltas: Typed[]] {
  const deltas = (type: string, key: string, whole: unknown): Typed[] =>
    pieces(asString(whole) ?? "").map((piece) => ({ type, [key]: piece }));
  if (block.type === "text") return [{ ...block, text: "" }, deltas("text_delta", "text", block.text)];
  if (block.type === "thinking") {
    const signature = block.signature ? [{ type: "signature_delta", signature: block.signature }] : [];
    const start = { ...block, thinking: "", signature: "" };
    return [start, [...deltas("thinking_delta", "thinking", block.thinking), ...signature]];
  }
  if (block.input === undefined) return [block, []];
  // The first piece is empty, and is all that a call without arguments gets.
  const input = spelled(block.input).replace(/^\{\}$/, "");
  const first = { type: "input_json_delta", partial_json: "" };
  return [{ ...block, input: {} }, [first, ...deltas(first.type, "partial_json", input)]];
}
