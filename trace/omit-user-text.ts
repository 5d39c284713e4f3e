import { createHmac, randomBytes } from "node:crypto";
import { MIN_ECHO_LENGTH } from "../base/credentials.ts";
import { asObject, asString, isObject, type JsonObject } from "../base/json.ts";
import type { Exchange, Frame, WireRequest, WireResponse } from "../mcp/exchange.ts";
import { parseCaptured } from "./mcp-messages.ts";
import { isModelList, isRealtime } from "./wires/detect.ts";
import { wireOf } from "./wires/decode.ts";

/** Never stored, so that a guess at a short message cannot be checked against a trace. */
const SALT = randomBytes(32);
const MAX_PIECES = 1000;

/** Fixed phrases of clients' templates, which tell a background job or a prompt-based call from a real turn. */
const MARKERS = new RegExp(
  "(" + [
    String.raw`^### (?:Task|Guidelines|Output|Chat History):`,
    String.raw`(?<=^### Task:\n[^\n]{0,80})\b(?:title|tags|follow-up|search queries|autocompletion)\b`,
    String.raw`^(?:Query|History|Available Tools|USER|ASSISTANT):`,
    String.raw`</?(?:context|source|user_query|chat_history)\b>?`,
  ].join("|") + ")",
  "m",
);
/** Members that give a message its shape and hold none of its words. */
const SHAPE_KEYS = new Set(
  ["role", "type", "object", "status", "id", "item_id", "event_id", "detail", "format", "media_type", "ttl"],
);
const OTHER_ROLES = new Set<unknown>(["system", "developer", "assistant", "tool", "function"]);
const SPEECH_EVENT = /input_audio_buffer\.append$|input_(?:audio_transcription|transcript)\.(?!failed)/;

/** A copy of a model exchange in which users' words and media are placeholders of the same length. */
export function omitUserText(exchange: Exchange): Exchange {
  const { request, response, frames } = exchange;
  const omission = new Omission();
  if (frames) {
    const readable = isRealtime(request, frames);
    return { ...exchange, frames: frames.map((frame) => omission.frame(frame, readable)) };
  }
  const refused = (response?.status ?? 0) >= 300;
  const isRound = wireOf(request) !== undefined;
  const body = isRound ? parseCaptured(request.body?.trimStart()) : undefined;
  // There is no telling where the words are in any other request, nor whether its reply repeats them.
  if (!isObject(body)) {
    const kept = isModelList(request) || (refused && !request.body);
    return { ...exchange, request: withoutBody(request), response: kept ? response : withoutBody(response) };
  }
  const clean = { ...exchange, request: { ...request, body: JSON.stringify(omission.within(body)) } };
  if (response?.body && (refused || /"error"\s*:\s*[{"]/.test(response.body))) {
    clean.response = { ...response, body: omission.withoutEchoes(response.body) };
  }
  return clean;
}

class Omission {
  readonly #pieces = new Set<string>();

  frame(frame: Frame, readable: boolean): Frame {
    if (frame.text === undefined) return frame;
    const event = readable ? parseCaptured(frame.text) : undefined;
    const type = asString(asObject(event).type);
    if (type === undefined) return { ...frame, text: placeholder(frame.text) };
    return {
      ...frame,
      text: JSON.stringify(SPEECH_EVENT.test(type) ? this.#all(event) : this.within(event)),
    };
  }

  /** Finds the users' messages in a request or an event. Every wire marks them by `role`, or has a bare `input`. */
  within(value: unknown): unknown {
    return mapMembers(asObject(value), (key, member) => {
      if (key === "messages" || key === "input") {
        return Array.isArray(member) ? member.map((item) => this.#message(item)) : this.#all(member);
      }
      if (key === "item") return this.#message(member);
      if (key === "prompt" || key === "prediction") return this.#all(member);
      return key === "response" && isObject(member) ? this.within(member) : member;
    });
  }

  /** A server that refuses a request may quote it. */
  withoutEchoes(body: string): string {
    for (const piece of [...this.#pieces].slice(-MAX_PIECES)) {
      const escaped = JSON.stringify(piece).slice(1, -1);
      const ascii = escaped.replace(
        /[\x7f-\uffff]/g,
        (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
      for (const form of new Set([escaped, ascii])) {
        if (form.length >= MIN_ECHO_LENGTH && body.includes(form)) {
          body = body.replaceAll(form, placeholder(piece));
        }
      }
    }
    return body;
  }

  /** What is not plainly someone else's counts as the user's. */
  #message(item: unknown): unknown {
    const { role, type } = asObject(item);
    const isOthers = role === undefined
      ? /call|reasoning|reference|mcp_/.test(asString(type) ?? "")
      : OTHER_ROLES.has(role);
    return isOthers ? item : this.#all(item);
  }

  #all(value: unknown): unknown {
    if (typeof value === "string") return this.#text(value);
    if (Array.isArray(value)) return value.map((item) => this.#all(item));
    // Anthropic's results travel in a user message.
    if (!isObject(value) || value.type === "tool_result") return value;
    return mapMembers(value, (key, member) => {
      // Log probabilities spell a transcript out in bytes.
      if (key === "logprobs") return null;
      return SHAPE_KEYS.has(key) && typeof member === "string" ? member : this.#all(member);
    });
  }

  /** Line by line, so that a question is still the same question inside a client's template. */
  #text(text: string): string {
    const parts = text.split(MARKERS, MAX_PIECES);
    const tooMany = parts.length === MAX_PIECES || text.split("\n", MAX_PIECES).length === MAX_PIECES;
    if (tooMany) return this.#line(text);
    return parts.map((part, i) =>
      i % 2 === 1 ? part : part.replace(/\S(?:.*\S)?/g, (line) => this.#line(line))
    )
      .join("");
  }

  #line(line: string): string {
    this.#pieces.add(line);
    return placeholder(line);
  }
}

function placeholder(text: string): string {
  const hash = createHmac("sha256", SALT).update(text).digest("hex");
  const label = `[omitted ${hash.slice(0, 8)}]`;
  return text.length < label.length ? hash.slice(0, text.length) : label.padEnd(text.length, ".");
}

function mapMembers(object: JsonObject, change: (key: string, member: unknown) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, member]) => [key, change(key, member)]));
}

function withoutBody<Part extends WireRequest | WireResponse | undefined>(part: Part): Part {
  if (!part?.body) return part;
  return { ...part, body: undefined, omitted: (part.omitted ?? 0) + part.body.length };
}
