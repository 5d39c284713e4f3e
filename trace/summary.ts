import { oneLine } from "../base/text.ts";
import type { Row } from "./row.ts";

/** A row as one line for people. Give it a redacted row. */
export function summarize(row: Row): string {
  const level = row.outcome === "error" ? "ERROR" : row.outcome === "pending" ? "WAIT " : "INFO ";
  let line = `${row.at} ${level} event=${word(row.event)}`;
  if (row.awaiting) line += ` awaiting=${word(row.awaiting)}`;
  if (row.tool !== undefined) line += ` tool=${word(row.tool)}`;
  if (row.backend !== undefined) line += ` backend=${word(row.backend)}`;
  if (row.model !== undefined) line += ` model=${word(row.model)}`;
  if (row.tool_names) line += ` offered=${row.tool_names.length}`;
  if (row.called?.length) line += ` called=${word(row.called.join(","))}`;
  if (row.frames) line += ` frames=${row.frames.length}`;
  if (row.outcome) line += ` outcome=${row.outcome}`;
  if ((row.response?.status ?? 0) >= 300) line += ` status=${row.response!.status}`;
  if (row.duration_ms !== undefined) line += ` ms=${Math.round(row.duration_ms * 10) / 10}`;
  if (row.chat_id) line += ` chat_id=${word(row.chat_id)}`;
  if (row.error) line += ` error=${oneLine(row.error, 200)}`;
  return line;
}

function word(text: string): string {
  return /^[\w.,/:-]{1,80}$/.test(text) ? text : oneLine(JSON.stringify(text), 80);
}
