import {
  asObject,
  DEFAULT_MAX_DEPTH,
  isDeeperThan,
  isObject,
  type JsonObject,
  tryParse,
} from "../../base/json.ts";
import { notingDigits } from "../../base/exact-json.ts";
import { COMPACT_VERSION } from "../compactor.ts";
import { redactJson } from "../redact.ts";
import type { Row } from "../row.ts";
import { checkedRow } from "./checked-row.ts";
import type { Expander } from "./expander.ts";
import { lostRow } from "./lost-row.ts";

/** A little above the depth to which bodies are parsed into rows. */
export const MAX_DEPTH = DEFAULT_MAX_DEPTH * 5 + 24;
export const TORN = "it is torn, or not valid JSON";
const PYTHON_EVENT = /^(?:initialize|ping|[a-z]+\/[\w/]+)$/;

/** The row that a line holds, or in a few words why it holds none. */
export function parseLine(line: string, expander?: Expander, position = 0): Row | string {
  const value = tryParse(line);
  if (value === undefined) {
    return line.trimStart().startsWith("{") ? TORN : "it is not JSON";
  }
  if (!isObject(value)) return "it is not a trace row";
  if (isDeeperThan(value, MAX_DEPTH)) return `it nests deeper than the limit of ${MAX_DEPTH} levels`;
  if (value.v === COMPACT_VERSION && ("compact" in value || "crc32" in value) && expander) {
    const fault = expander.expand(value, position);
    if (typeof value.event !== "string") return "it is not a trace row";
    return fault ? lostRow(value, fault) : checkedRow(value as { event: string });
  }
  if (typeof value.v === "number" && value.v > 1) {
    return `it has row format ${value.v}, which this version does not read. Upgrade toolcall-lab`;
  }
  if (value.v === 1 && typeof value.event === "string") {
    return checkedRow((value.tool === undefined ? value : notingDigits(line, value)) as { event: string });
  }
  // The Python lab redacted nothing.
  const redacted = redactJson(line);
  const fields = fromPython(redacted === line ? value : asObject(tryParse(redacted)));
  return fields ? checkedRow(fields) : "it is not a trace row";
}

/** The Python lab's MCP log, its model log and its observations. */
function fromPython(fields: JsonObject): JsonObject & { event: string } | undefined {
  if (fields.kind === "chat.completions") {
    const { kind: _, id, completion_id = id, message_id, ...rest } = fields;
    const debug = {
      chat_id: fields.chat_id,
      chat_id_source: fields.chat_id && "header",
      message_id,
      completion_id,
    };
    return { ...rest, event: "chat.completions", wire: "model", outcome: "success", debug };
  }
  if (fields.verdict === "PASS" || fields.verdict === "ANTIPATTERN") {
    const { at, chat_id, ...meta } = fields;
    if (fields.verdict === "PASS") return { at, event: "observation", outcome: "success", chat_id, meta };
    const error = [fields.antipattern_id, fields.detail].filter((part) => typeof part === "string").join(
      ": ",
    );
    return { at, event: "observation", outcome: "error", error, chat_id, meta };
  }
  const event = fields.event ?? (typeof fields.tool === "string" ? "tools/call" : undefined);
  if (typeof event !== "string" || !PYTHON_EVENT.test(event)) return undefined;
  fields.wire ??= event.startsWith("jev/") ? undefined : "mcp";
  // The rows of its stub front have their ids in `meta` alone.
  const { chat_id, call_id, trace_id } = asObject(fields.meta);
  if (chat_id ?? call_id ?? trace_id) {
    fields.debug = { chat_id, call_id, trace_id, ...asObject(fields.debug) };
  }
  return Object.assign(fields, { event });
}
