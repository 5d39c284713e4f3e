import { notingDigits, withDigits } from "../../base/exact-json.ts";
import { asObject, asString } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { parseCaptured } from "../../base/captured.ts";
import { withoutEnded } from "../../trace/read/ended.ts";
import { type Timed, withTimes } from "../../trace/read/merge.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { sortLines } from "../../trace/read/sort.ts";
import type { Row } from "../../trace/row.ts";

/** A tool call that a client sent, whatever became of it. */
export interface SeenCall {
  tool: string;
  arguments: unknown;
  /** `source:position`. */
  place: string;
  /** The id of its row. */
  id?: string;
  at: string;
  /** Why nothing that was written for it answered it. */
  miss?: string;
  /** It repeats an earlier request with answers to the server's questions, and so is no further call. */
  continues?: boolean;
}

/** The calls in the order that they began. A trace is in the order that they ended. */
export async function* callsIn(entries: AsyncIterable<TraceEntry>): AsyncGenerator<SeenCall> {
  async function* lines(): AsyncGenerator<Timed<string>> {
    for await (const [key, entry] of withTimes(withoutEnded(onlyCalls(entries)), ({ row }) => row.at)) {
      yield [key, JSON.stringify(callOf(entry))];
    }
  }
  // A lab and its own log file hold the same rows.
  let at = "";
  const ids = new Set<string>();
  for await (const line of sortLines(lines())) {
    const call = withDigits(notingDigits(line, JSON.parse(line))) as SeenCall;
    if (call.at !== at) ids.clear();
    at = call.at;
    if (call.id !== undefined && ids.size === ids.add(call.id).size) continue;
    yield call;
  }
}

async function* onlyCalls(entries: AsyncIterable<TraceEntry>): AsyncGenerator<TraceEntry> {
  for await (const entry of entries) {
    if (entry.row.event === "tools/call" || entry.row.awaiting === "tools/call") yield entry;
  }
}

function callOf({ row, source, position }: TraceEntry): SeenCall {
  return {
    tool: row.tool ?? "",
    arguments: withDigits(row.arguments ?? {}),
    place: `${source}:${position}`,
    id: row.id,
    at: row.at,
    miss: missOf(row),
    continues: continues(row) || undefined,
  };
}

function missOf({ miss, near_miss, error, fault }: Row): string | undefined {
  if (near_miss) return `It got the next fixture, though ${near_miss}.`;
  const unknownTool = error?.startsWith("Unknown tool") && !fault;
  return miss || unknownTool ? clip(error ?? "Nothing matched it.", 500) : undefined;
}

function continues({ request }: Row): boolean {
  if (!request?.body || !/"(?:requestState|inputResponses)"/.test(request.body)) return false;
  const params = asObject(asObject(parseCaptured(request.body)).params);
  return asString(params.requestState) !== undefined ||
    Object.keys(asObject(params.inputResponses)).length > 0;
}
