import { notingDigits } from "../base/exact-json.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { WireResponse } from "../mcp/exchange.ts";
import { parseCaptured, sseData } from "../base/captured.ts";
import { jsonText } from "./request-parts.ts";
import type { Oddity, Reply } from "./round.ts";

const MAX_ERROR_LENGTH = 4000;
/** Servers built on llama.cpp may fail a stream in a field that SSE does not have, and that its parsers skip. */
const ERROR_FIELD = /^error: ?(\{.*\})/gm;

/** Fills in a reply from its one document, or from the events of its stream. */
export type ReplyReader = (events: JsonObject[], reply: Reply, framing: Framing) => void;

export interface Framing {
  streamed: boolean;
  /** The body is one whole document, or its stream reached `[DONE]`. */
  closed: boolean;
}

/** What all HTTP wires share: framing, errors at any status, and the checks on calls. */
export function decodeReply(response: WireResponse | undefined, read: ReplyReader): Reply | undefined {
  const { status, body = "" } = response ?? {};
  const refused = (status ?? 0) >= 300;
  if (!refused && !body.trim()) return undefined;
  const reply = emptyReply();
  const { events, unreadable, ...framing } = eventsIn(body);
  const failure = events.find((event) => event.error || event.type === "error" || event.object === "error");
  if (refused) return { ...reply, error: errorOf(failure ?? events[0] ?? body.trim(), status) };

  read(events, reply, framing);
  if (failure) reply.error = errorOf(failure, status);
  if (unreadable) note(reply, "unreadable_chunk");
  if (!reply.finish && !reply.error) {
    if (framing.streamed) note(reply, "unfinished_stream");
    else reply.error = { status, message: `The body is not a model's reply: ${clip(body.trim(), 300)}` };
  }
  checkCalls(reply);
  return reply;
}

export function emptyReply(): Reply {
  return { text: "", reasoning: "", media: false, calls: [], oddities: [] };
}

export function note(reply: Reply, oddity: Oddity): void {
  if (!reply.oddities.includes(oddity)) reply.oddities.push(oddity);
}

export function checkCalls(reply: Reply): void {
  const ids = reply.calls.flatMap((call) => call.id ?? []);
  if (new Set(ids).size < ids.length) note(reply, "call_id_reused");
  if (reply.calls.some((call) => !call.name)) note(reply, "call_without_name");
  if (reply.finish === "tool_calls" && reply.calls.length === 0) note(reply, "finish_without_calls");
}

/** For wires on which a result names its call by id. */
export function checkIds(reply: Reply): void {
  if (reply.calls.some((call) => !call.id)) note(reply, "call_without_id");
}

/** For wires on which arguments are JSON text. */
export function checkArguments(reply: Reply, value: unknown): void {
  if (value !== undefined && value !== null && typeof value !== "string") note(reply, "arguments_not_text");
}

/** A count that is missing keeps its earlier value, since streams report them one at a time. */
export function countTokens(reply: Reply, input: unknown, output: unknown): void {
  if (typeof input === "number") (reply.usage ??= {}).input = input;
  if (typeof output === "number") (reply.usage ??= {}).output = output;
}

/** Reads `{error: {…}}`, `{error: "…"}`, `{message}`, `{detail}` and bare text. */
export function errorOf(source: unknown, status?: number): NonNullable<Reply["error"]> {
  const inner = asObject(source).error || source;
  const { message, detail, code, type, param } = asObject(inner);
  const text = jsonText(message || detail || inner) || (status ? `HTTP ${status}` : "unknown error");
  return {
    status,
    message: clip(text, MAX_ERROR_LENGTH),
    code: asString(code) ?? asString(type) ?? asString(asObject(inner).status),
    param: asString(param),
  };
}

/** Goes by the body, since servers ignore `stream` and mislabel their content. */
function eventsIn(body: string): Framing & { events: JsonObject[]; unreadable: boolean } {
  const text = body.trimStart();
  const isJson = /^[[{]/.test(text);
  const whole = isJson ? notingDigits(text, parseCaptured(text)) : undefined;
  if (whole !== undefined) {
    const events = isObject(whole) ? [whole] : asArray(whole).filter(isObject);
    // Ollama's stream may break off after its first line.
    const streamed = asObject(whole).done === false;
    return { events, streamed, closed: !streamed, unreadable: false };
  }
  // Gemini streams one array, and starts a line with each comma between its elements.
  const begun = text.startsWith("[")
    ? parseCaptured(`${text}]`) ?? parseCaptured(`${text.slice(0, text.lastIndexOf("\n,") + 1)}]`)
    : undefined;
  if (begun) {
    return { events: asArray(begun).filter(isObject), streamed: true, closed: false, unreadable: false };
  }
  const lines = isJson ? text.split("\n") : sseData(text.replace(ERROR_FIELD, 'data: {"error":$1}'));
  const pieces = lines.map((piece) => piece.trim()).filter(Boolean);
  const values = pieces.filter((piece) => piece !== "[DONE]").map((piece) =>
    notingDigits(piece, parseCaptured(piece))
  );
  const events = values.filter(isObject);
  return {
    events,
    streamed: isJson || /^(?:data|event|id|retry)?:/m.test(text),
    closed: values.length < pieces.length,
    unreadable: events.length < values.length,
  };
}
