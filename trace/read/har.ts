import { readCappedBytes } from "../../base/body.ts";
import { parseDataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, asString, tryParse } from "../../base/json.ts";
import { formatBytes, plural } from "../../base/text.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import { redactedLine } from "../redact.ts";
import type { Row } from "../row.ts";
import { rowsOf } from "../model-rows.ts";
import { checkedRow } from "./checked-row.ts";
import { type Captured, capturedIn } from "./har-entry.ts";
import { wireFinder } from "./har-wires.ts";
import type { TraceEntry } from "./read-trace.ts";
import { restoreBodies } from "./har-bodies.ts";

/** A HAR file is one JSON document in no fixed order, so it is read whole. */
const MAX_HAR_BYTES = 256 * 2 ** 20;

/** The MCP and model exchanges of a HAR file, in the order that they began. */
export async function* readHar(
  source: string,
  bytes: AsyncIterable<Uint8Array>,
  warn: (message: string) => void,
  checkText: (text: string, position: number) => void,
): AsyncGenerator<TraceEntry> {
  const { entries, creator } = await logOf(source, bytes);
  const captures = entries.flatMap((entry, index) => {
    const captured = capturedIn(entry);
    return captured ? [{ ...captured, position: index + 1 }] : [];
  });
  const broken = entries.length - captures.length;
  if (broken > 0) warn(`${source}: skipped ${broken} of its entries, for lack of a request URL.`);
  // An entry with no time stays behind the one before it.
  let latest = 0;
  for (const capture of captures) capture.startedAt = latest = capture.timed ? capture.startedAt : latest;
  captures.sort((a, b) => a.startedAt - b.startedAt);

  restoreBodies(captures, creator);
  const wireOf = wireFinder(captures);
  let kept = 0;
  let bodiless = 0;
  for (const capture of captures) {
    const wire = wireOf(capture);
    if (!wire) continue;
    kept++;
    for (const part of [capture.request, capture.response]) checkText(part?.body ?? "", capture.position);
    if (lacksBody(capture)) bodiless++;
    for (const row of rowsIn(capture, wire, capture.position)) {
      yield { row, position: capture.position, source };
    }
  }
  if (kept === 0 && entries.length > 0) {
    throw new UserError(
      `Cannot read ${source}: no entry is an MCP or model request. A chat page's own traffic seldom is, since its ` +
        `server makes those requests. Capture there, with tap or a proxy.`,
    );
  }
  if (bodiless > 0) {
    warn(`${source}: a body was not saved in ${plural(bodiless, "exchange")}. Export with content.`);
  }
}

async function logOf(
  source: string,
  bytes: AsyncIterable<Uint8Array>,
): Promise<{ entries: unknown[]; creator: string }> {
  const text = (await readCappedBytes(bytes, MAX_HAR_BYTES))?.toString();
  if (text === undefined) {
    throw new UserError(
      `Cannot read ${source}: it is past the limit of ${formatBytes(MAX_HAR_BYTES)} for HAR.`,
    );
  }
  // The slower parser takes comments, and names the place of an error.
  const { entries, creator } = asObject(asObject(tryParse(text) ?? parseDataFile(text, source).value).log);
  if (Array.isArray(entries)) return { entries, creator: asString(asObject(creator).name) ?? "" };
  throw new UserError(`Cannot read ${source}: it looks like HAR, but log.entries is not a list.`);
}

function rowsIn(capture: Captured, wire: Exchange["wire"], position: number): Row[] {
  return rowsOf({ ...capture, wire }).map((row) => {
    row.id = `entry-${position}${row.batch ? `.${row.batch.index}` : ""}`;
    if (!capture.timed) row.at = "";
    // It would differ at each reading, and was never on the wire.
    if (row.debug?.call_id_source === "minted") row.debug.call_id = row.debug.call_id_source = undefined;
    // A reply that was not saved is no failure.
    if (lacksBody(capture) && !capture.cut) {
      row.outcome = row.error = undefined;
    }
    return checkedRow(JSON.parse(redactedLine(row)));
  });
}

function lacksBody({ request, response }: Captured): boolean {
  const succeeded = response !== undefined && response.status! < 300;
  return request.method === "POST" && succeeded && (request.omitted ?? response.omitted) !== undefined;
}
