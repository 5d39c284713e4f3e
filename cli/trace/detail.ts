import { parseExact, withDigits } from "../../base/exact-json.ts";
import { parseMessage } from "../../trace/mcp-messages.ts";
import { isObject } from "../../base/json.ts";
import { printable } from "../../base/text.ts";
import type { Frame, WireRequest, WireResponse } from "../../mcp/exchange.ts";
import { sseData } from "../../base/captured.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import { decodeRound } from "../../wires/decode.ts";
import { safeJson } from "./output.ts";

/** A row with all that it holds, for people. Every line but the first is indented, so no text can pose as a row. */
export function entryInFull({ row: stored, source, position }: TraceEntry): string {
  const row: Row = parseExact(safeJson(stored)) as Row;
  const { v: _, event, at, debug, request, response, frames, ...rest } = row;
  const lines = [
    `${source}:${position}  ${event}  ${at || "(no time)"}`,
    ...fieldLines({ ...rest, ...debug }),
    ...request ? side(`Request ${request.method ?? ""} ${request.url ?? ""}`, request) : [],
    ...response ? side(`Response ${response.status ?? ""}`, response) : [],
    ...frames ? section("Frames", frames.map(frameLine)) : [],
    ...joinedReply(row),
  ];
  return `${printable(lines.join("\n")).replace(/\n(?!\n)/g, "\n  ")}\n`;
}

function fieldLines(fields: object): string[] {
  return Object.entries(fields).filter(([, value]) => value !== undefined).map(([name, value]) =>
    `${name}: ${typeof value === "string" ? value : pretty(value)}`
  );
}

function side(title: string, { headers = {}, body, omitted }: WireRequest | WireResponse): string[] {
  const lines = fieldLines(headers);
  if (body) lines.push(...lines.length > 0 ? [""] : [], readable(body));
  if (omitted) lines.push("(Some or all of the body was not kept.)");
  return section(title.trim(), lines);
}

function section(title: string, lines: string[]): string[] {
  return ["", title, ...lines.map((text) => text.replace(/^(?=.)/gm, "  "))];
}

/** A stream of many events stays as it came, since its framing may be the fault. */
function readable(body: string): string {
  const events = /^(?:event|data|id):/.test(body) ? sseData(body).filter(Boolean) : [body];
  const value = events.length === 1 ? withDigits(parseMessage(events[0])) : undefined;
  return isObject(value) || Array.isArray(value) ? pretty(value) : body.trimEnd();
}

function pretty(value: unknown): string {
  const compact = JSON.stringify(value);
  return compact.length <= 100 ? compact : JSON.stringify(value, null, 2);
}

function frameLine({ ms, from, text }: Frame): string {
  return `${ms} ms ${from}: ${text ?? "(binary)"}`;
}

function joinedReply(row: Row): string[] {
  const reply = row.wire === "model" && row.stream ? decodeRound(row)?.reply : undefined;
  if (!reply) return [];
  const { reasoning, text, calls, finish } = reply;
  return section("Reply, joined from the stream", [
    ...fieldLines({ reasoning: reasoning || undefined, text: text || undefined }),
    ...calls.map((call) => `call: ${call.name} ${call.arguments}`),
    ...fieldLines({ finish }),
  ]);
}
