import { basename } from "node:path";
import { oneLine, plural, printable } from "../../base/text.ts";
import { redactText } from "../../trace/read/redact-text.ts";
import { type TimelineEntry, timeOf } from "../../trace/read/timeline.ts";
import { redactedLine, redactJson } from "../../trace/redact.ts";
import type { Row } from "../../trace/row.ts";
import { writeStdout } from "../process.ts";
import { holdMemoryDown } from "../../base/memory.ts";

const FLUSH_LENGTH = 2 ** 15;
const FLUSH_MS = 20;
const MAX_MESSAGE_LENGTH = 4000;

/** Prints items as they come, as lines or as one JSON document, until the reader goes. Returns how many. */
export async function printItems<T>(
  items: AsyncIterable<T>,
  render: (item: T) => string,
  { json, key = "entries" }: { json?: boolean; key?: string },
): Promise<number> {
  let count = 0;
  let held = "";
  let open = true;
  function flush(): void {
    if (held) open &&= writeStdout(held);
    held = "";
    holdMemoryDown();
  }
  // Rows that trickle in from a pipe should not wait for the buffer to fill.
  const timer = setInterval(flush, FLUSH_MS);
  try {
    for await (const item of items) {
      held += json ? `${count === 0 ? `{"${key}":[` : ","}\n${render(item)}` : `${render(item)}\n`;
      count++;
      if (held.length >= FLUSH_LENGTH) flush();
      if (!open) break;
    }
    if (json) held += count === 0 ? `{"${key}":[]}\n` : "\n]}\n";
  } finally {
    clearInterval(timer);
    flush();
  }
  return count;
}

/** JSON leaves the C1 and bidirectional controls raw. `printable` turns them into escapes that JSON reads back. */
export function entryJson(entry: TimelineEntry): string {
  if (!entry.row) return printable(JSON.stringify({ ...entry, at: entry.at || undefined }));
  const { source, position, row } = entry;
  const head = JSON.stringify({ source, position, at: row.at || undefined });
  return printable(`${head.slice(0, -1)},"row":${safeJson(row)}}`);
}

/** A row may have been edited, or written before a kind of secret was known. */
export function safeJson(row: Row): string {
  return row.request?.body === undefined ? redactJson(redactedLine(row)) : redactedLine(row);
}

/** Makes one line of an entry. Its place names the file only where there are several. */
export function entryLine(sources: string[]): (entry: TimelineEntry) => string {
  const distinct = new Set(sources.map((source) => basename(source))).size === sources.length;
  const labelOf = (source: string): string => distinct && !source.includes("://") ? basename(source) : source;
  const width = sources.length > 1
    ? Math.min(30, Math.max(...sources.map((name) => labelOf(name).length))) + 5
    : 4;
  return (entry) => {
    const place = `${sources.length > 1 ? `${oneLine(labelOf(entry.source), 200)}:` : ""}${entry.position}`;
    const at = timeOf(entry);
    const time = at ? `${at.slice(0, "2000-01-01T00:00:00.000".length)}Z` : "(no time)".padEnd(24);
    const text = entry.row
      ? describe(entry.row)
      : oneLine(`${entry.container ?? "log"} | ${entry.message}`, MAX_MESSAGE_LENGTH);
    return `${time}  ${place.padEnd(width)}  ${text}`;
  };
}

function describe(row: Row): string {
  const columns = [
    (row.wire ?? "").padEnd(5),
    (row.outcome ?? "").padEnd(7),
    (row.duration_ms === undefined ? "" : `${Math.round(row.duration_ms)} ms`).padStart(8),
    brief(row.awaiting ?? row.event, 40).padEnd(16),
    ...detailsOf(row),
  ];
  return columns.join("  ").trimEnd();
}

function* detailsOf(row: Row): Generator<string> {
  if (row.tool !== undefined) {
    yield `${brief(row.tool, 80)} ${brief(JSON.stringify(row.arguments ?? {}), 80)}`;
  }
  if (row.debug?.result_n !== undefined) yield `→ ${plural(row.debug.result_n, "item")}`;
  if (row.backend) yield brief(`${row.backend} ${row.name ?? ""}`.trim(), 100);
  if (row.model !== undefined) yield brief(row.model, 60);
  if (row.user !== undefined) yield `"${brief(row.user, 60)}"`;
  if (row.tool_names) yield `${plural(row.tool_names.length, "tool")} offered`;
  if (row.called?.length) yield `→ ${brief(row.called.join(", "), 120)}`;
  if (row.frames) yield plural(row.frames.length, "frame");
  if (["refused", "http"].includes(row.event) && row.request?.url) {
    yield brief(`${row.request.method ?? ""} ${row.request.url}`, 100);
  }
  if (row.error !== undefined) yield brief(row.error, 160);
  for (const name of ["server", "scope"] as const) if (row[name]) yield `${name}=${brief(row[name], 60)}`;
  if (row.chat_id !== undefined) yield `chat=${brief(row.chat_id, 200)}`;
}

/** Redacted before it is clipped, since half a secret has no known shape. */
function brief(text: string, max: number): string {
  return oneLine(redactText(text.slice(0, 2000)), max);
}
