import { createHmac, randomBytes } from "node:crypto";
import { MIN_ECHO_LENGTH } from "../base/credentials.ts";
import { asObject, isObject } from "../base/json.ts";
import type { Exchange, Frame, WireRequest, WireResponse } from "../mcp/exchange.ts";
import { parseCaptured } from "../base/captured.ts";
import { detectSocketWire, isModelList } from "../wires/detect.ts";
import { decodeFetched, wireOf } from "../wires/decode.ts";
import type { SocketWire } from "../wires/wire.ts";

/** Never stored, so that a guess at a short message cannot be checked against a trace. */
const SALT = randomBytes(32);
const MAX_PIECES = 1000;

/**
 * A copy of a model exchange in which users' words and media are placeholders of the same length. `markers` are
 * kept: the fixed phrases of clients' templates, which tell a background job or a prompt-based call from a real turn.
 */
export function omitUserText(exchange: Exchange, markers: RegExp[]): Exchange {
  const { request, response, frames } = exchange;
  const omission = new Omission(new RegExp(`(${markers.map(({ source }) => source).join("|")})`, "m"));
  if (frames) {
    const wire = detectSocketWire(request, frames);
    return { ...exchange, frames: frames.map((frame) => omission.frame(frame, wire)) };
  }
  const refused = (response?.status ?? 0) >= 300;
  const wire = wireOf(request, response);
  const body = wire && parseCaptured(request.body?.trimStart());
  // There is no telling where the words are in any other request, nor whether its reply repeats them.
  if (!wire || !isObject(body)) {
    const kept = isModelList(request) || (refused && !request.body) || decodeFetched(exchange);
    return { ...exchange, request: withoutBody(request), response: kept ? response : withoutBody(response) };
  }
  const omitted = wire.mapUserText(body, (text) => omission.text(text));
  const clean = { ...exchange, request: { ...request, body: JSON.stringify(omitted) } };
  if (response?.body && (refused || /"error"\s*:\s*[{"]/.test(response.body))) {
    const body = omission.withoutEchoes(response.body);
    if (body !== response.body) clean.response = { ...response, body, base64: undefined };
  }
  return clean;
}

class Omission {
  readonly #pieces = new Set<string>();

  constructor(private readonly markers: RegExp) {}

  frame(frame: Frame, wire: SocketWire | undefined): Frame {
    if (frame.text === undefined) return frame;
    const event = asObject(wire && parseCaptured(frame.text));
    if (!wire || typeof event.type !== "string") return { ...frame, text: placeholder(frame.text) };
    return { ...frame, text: JSON.stringify(wire.mapUserText(event, (text) => this.text(text))) };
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

  /** Line by line, so that a question is still the same question inside a client's template. */
  text(text: string): string {
    const parts = text.split(this.markers, MAX_PIECES);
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

function withoutBody<Part extends WireRequest | WireResponse | undefined>(part: Part): Part {
  if (!part?.body) return part;
  return { ...part, body: undefined, base64: undefined, omitted: (part.omitted ?? 0) + part.body.length };
}
