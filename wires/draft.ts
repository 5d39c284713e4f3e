import { Buffer } from "node:buffer";
import { type JsonObject, spelled } from "../base/json.ts";
import type { Oddity, Round } from "./round.ts";

/** A reply as the mock model wants it on the wire, where a quirk may have damaged it. */
export interface Draft {
  text: string;
  reasoning?: string;
  calls: DraftCall[];
  finish: "stop" | "tool_calls" | "length";
  /** Damage that the API's renderer does, where it can. */
  oddity?: Oddity;
}

export interface DraftCall {
  id?: string;
  name: string;
  namespace?: string;
  /** JSON text, unless a quirk sends it otherwise. */
  arguments: string | JsonObject;
}

/** There is no tokenizer: this is the usual rule of thumb. */
const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 85;
const MAX_PIECES = 100;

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
    ...draft,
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

/** Text comes in small pieces, so that a client has to join them. */
export function pieces(text: string): string[] {
  const size = Math.max(12, Math.ceil(text.length / MAX_PIECES));
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}

export function completionTokens({ text, reasoning = "", calls }: Draft): number {
  const parts = [reasoning, text, ...calls.flatMap((call) => [call.name, call.arguments])];
  return parts.reduce<number>((sum, part) => sum + tokensIn(part), 0);
}

function tokensIn(value: unknown): number {
  return Math.ceil(Buffer.byteLength(spelled(value)) / BYTES_PER_TOKEN);
}
