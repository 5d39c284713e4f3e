import { isObject, type JsonObject } from "../../base/json.ts";
import type { Frame, Rewrite, WireRequest, WireResponse } from "../../mcp/exchange.ts";
import type { Row, RowIds } from "../row.ts";
import { utcTime } from "./time.ts";

/** Returns the value with the type that it should have, or undefined. */
type Check = (value: unknown) => unknown;
/** Has every field of the type, so that a field cannot be added to a row without its check. */
type Checks<T> = Record<keyof T, Check>;

const anything: Check = (value) => value;
const text: Check = (value) => typeof value === "string" ? value : undefined;
const id: Check = (value) => typeof value === "number" ? String(value) : text(value);
const number: Check = (value) => Number.isFinite(value) ? value : undefined;
const flag: Check = (value) => typeof value === "boolean" ? value : undefined;
const chunk: Check = (value) =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isFinite) ? value : undefined;

function oneOf(...choices: string[]): Check {
  return (value) => choices.includes(value as string) ? value : undefined;
}

function listOf(check: Check): Check {
  return (value) => Array.isArray(value) ? value.map(check).filter((item) => item !== undefined) : undefined;
}

/** Works in place, and leaves fields that it does not know. */
function objectOf<T>(checks: Checks<T>, required: (keyof T & string)[] = []): Check {
  const byName = new Map<string, Check>(Object.entries(checks));
  return (value) => {
    if (!isObject(value)) return undefined;
    for (const name in value) {
      const checked = (byName.get(name) ?? anything)(value[name]);
      if (checked === undefined) delete value[name];
      else if (checked !== value[name]) value[name] = checked;
    }
    return required.every((name) => name in value) ? value : undefined;
  };
}

const headers: Check = (value) => {
  if (!isObject(value)) return undefined;
  const isClean = (name: string): boolean => typeof value[name] === "string" && name === name.toLowerCase();
  if (Object.keys(value).every(isClean)) return value;
  const texts = Object.entries(value).filter(([, content]) => typeof content === "string");
  return Object.fromEntries(texts.map(([name, content]) => [name.toLowerCase(), content]));
};

const checkRow = objectOf<Row>({
  v: anything,
  at: anything,
  event: anything,
  tool: text,
  arguments: anything,
  outcome: oneOf("success", "empty", "error", "pending"),
  duration_ms: number,
  meta: (value) => isObject(value) ? value : undefined,
  result: anything,
  error: (value) => value === null ? undefined : text(value) ?? JSON.stringify(value),
  debug: objectOf<RowIds>({
    chat_id: id,
    chat_id_source: oneOf("meta", "header", "session", "minted"),
    session_id: id,
    message_id: id,
    call_id: id,
    call_id_source: oneOf("meta", "minted"),
    completion_id: id,
    trace_id: id,
    traceparent: text,
    source: text,
    request_id: id,
    result_n: number,
  }),
  chat_id: id,
  id,
  wire: oneOf("mcp", "model"),
  scope: text,
  server: text,
  cut: oneOf("client_closed", "cancelled", "server_closed", "unreachable"),
  stderr: text,
  unflushed: flag,
  rewritten: listOf(objectOf<Rewrite>({ field: text, from: text, to: text }, ["field", "from", "to"])),
  awaiting: text,
  batch: objectOf<NonNullable<Row["batch"]>>({ index: number, size: number }, ["index", "size"]),
  arguments_valid: flag,
  rule: text,
  miss: flag,
  near_miss: text,
  fault: text,
  model: text,
  stream: flag,
  tool_names: listOf(text),
  user: text,
  called: listOf(text),
  call_ids: listOf(id),
  user_text_omitted: flag,
  inbound_call_ids: listOf(id),
  backend: text,
  case: id,
  name: text,
  kind: text,
  question: anything,
  answer: anything,
  ground_truth: anything,
  request: objectOf<WireRequest>({ method: text, url: text, headers, body: text, omitted: number }),
  response: objectOf<WireResponse>({
    status: number,
    headers,
    body: text,
    base64: text,
    chunks: listOf(chunk),
    omitted: number,
  }),
  frames: listOf(objectOf<Frame>({ ms: number, from: oneOf("client", "server"), text }, ["ms", "from"])),
});

/** Drops each field of the wrong type, in place. A time that is missing or unreadable becomes empty. */
export function checkedRow(fields: JsonObject & { event: string }): Row {
  fields.v = 1;
  fields.at = utcTime(fields.at, 6) ?? "";
  const row = checkRow(fields) as Row;
  if (row.chat_id === undefined && row.debug?.chat_id !== undefined) row.chat_id = row.debug.chat_id;
  return row;
}
