import type { Buffer } from "node:buffer";
import { NOT_UTF8 } from "../../base/data-file.ts";
import { readLines } from "../../base/lines.ts";
import { formatBytes, printable } from "../../base/text.ts";
import { LOST, type Row } from "../row.ts";
import { Expander } from "./expander.ts";
import { decoded, type Input, inputOf, peek, type ReadOptions } from "./input.ts";
import { splitAtLastRow, tornRow } from "./lost-row.ts";
import { merge, withTimes } from "./merge.ts";
import { MAX_DEPTH, parseLine, TORN } from "./parse-line.ts";
import { Skips } from "./skips.ts";

export type { ReadOptions };

export interface TraceEntry {
  /** Its `at` is empty where the source gives no time. */
  row: Row;
  /** The number of the line, or of the HAR entry, from 1. */
  position: number;
  /** The file's path, `stdin`, or the URL of a lab's trace. */
  source: string;
  /** The row is a `lost` one that stands for a torn line. It is for diagnosis, and is not handed on. */
  torn?: true;
}

/** Room for a model request of 64 MiB and its reply. */
const MAX_LINE_BYTES = 128 * 2 ** 20;
const SNIFF_BYTES = 4096;
const NOTHING = /^\s*(?:$|#|\/\/)/;
const HAR_START = /^(?:\/\*[^]*?\*\/\s*)?\{[^{}]*"log"\s*:\s*\{/;

/** The rows of a file, of stdin (`-`) or of a running lab, in their order. docs/trace.md has the formats. */
export function readTrace(source: string | URL, options: ReadOptions = {}): AsyncIterable<TraceEntry> {
  const warn = warnOf(options);
  return readInput(inputOf(source, { ...options, warn }), warn);
}

export function warnOf({ warn }: ReadOptions): (message: string) => void {
  return warn ?? ((message) => console.error(printable(`Warning: ${message}`)));
}

export function newExpander(): Expander {
  return new Expander({ length: 2 * MAX_LINE_BYTES, depth: MAX_DEPTH });
}

/** Several sources as one, merged by time. Each keeps its own order. */
export function readTraces(sources: (string | URL)[], options?: ReadOptions): AsyncIterable<TraceEntry> {
  return mergeEntries([...new Set(sources.map(String))].map((source) => readTrace(source, options)));
}

export function mergeEntries(traces: AsyncIterable<TraceEntry>[]): AsyncIterable<TraceEntry> {
  if (traces.length === 1) return traces[0]!;
  return merge(traces.map((entries) => withTimes(entries, ({ row }) => row.at)));
}

/** `other` may claim a line that is no row. */
export async function* readInput<Other = never>(
  input: Input,
  warn: (message: string) => void,
  other?: (line: string, position: number) => Other | undefined,
): AsyncGenerator<TraceEntry | Other> {
  const source = input.name;
  const [head, bytes] = await peek(decoded(input.bytes()), showsFormat);
  const checkText = warnOfLostText(source, warn);
  if (isHar(head.toString("utf8", 0, SNIFF_BYTES))) {
    return yield* (await import("./har.ts")).readHar(source, bytes, warn, checkText);
  }
  const skips = new Skips(source, warn);
  using expander = newExpander();
  let position = 0;
  for await (const text of readLines(bytes, MAX_LINE_BYTES)) {
    // A CR ends lines only where a row follows one, since logs also use it to redraw a progress bar.
    for (const line of text?.includes("\r{") ? text.split("\r") : [text]) {
      position++;
      if (line !== null && NOTHING.test(line)) continue;
      let row = line === null
        ? `it is longer than the limit of ${formatBytes(MAX_LINE_BYTES)}`
        : parseLine(line, expander, position);
      // No JSON holds this character.
      if (typeof row === "string" && line?.includes("\0")) row = NOT_UTF8;
      if (row === TORN) {
        const [torn, rest] = splitAtLastRow(line!) ?? [line!];
        const lost = tornRow(torn, TORN);
        if (lost) yield { row: lost, position, source, torn: true };
        if (rest) {
          skips.add(position, "its first part is torn");
          row = parseLine(rest, expander, position);
        }
      }
      const entry = typeof row !== "string" ? { row, position, source } : line && other?.(line, position);
      if (entry) {
        if (typeof row !== "string" && row.event === LOST) skips.add(position, row.error ?? "it was lost");
        else skips.sawRow();
        checkText(line!, position);
        yield entry;
      } else skips.add(position, row as string);
    }
  }
  skips.end();
}

/** Warns once, and keeps the row: the lab also writes U+FFFD itself, for bytes on the wire that were not text. */
function warnOfLostText(
  source: string,
  warn: (message: string) => void,
): (text: string, position: number) => void {
  let warned = false;
  return (text, position) => {
    if (warned || !text.includes("\uFFFD")) return;
    warned = true;
    warn(
      `${source}:${position}: \uFFFD stands for bytes that were not UTF-8. If the file has another encoding, save it as UTF-8.`,
    );
  };
}

/** One row is enough, so that a slow pipe is not waited on. */
function showsFormat(head: Buffer): boolean {
  return head.length >= SNIFF_BYTES || head.includes("}\n");
}

function isHar(head: string): boolean {
  const content = head.replace(/^\s*(?:#|\/\/).*$/gm, "").trimStart();
  return HAR_START.test(content) && !/^\{\s*"v"/.test(content);
}
