import { type Diagnosed, diagnoseEntries } from "../../../../diagnosis/diagnoser.ts";
import type { TraceEntry } from "../../../../trace/read/read-trace.ts";
import { redacted } from "../../../../trace/redact.ts";
import type { Source } from "./source.ts";
import type { Summary } from "./summary.ts";
import { idOf, timedRowsOf } from "./turn-id.ts";

/** A turn as judged from its rows alone, which are the rows of its download. */
export interface LoadedTurn extends Diagnosed {
  summary: Summary;
  /** Without the bodies of long requests to the model, each of which repeats the history, and of their replies. */
  entries: TraceEntry[];
  /** The length of each request's body, by its row's position. */
  sizes: Map<number, number>;
  /** How many of its rows the store no longer has. */
  dropped: number;
  /** Reads its rows again, whole and in order. */
  read(positions?: number[]): AsyncIterable<TraceEntry>;
}

const MAX_NEIGHBOURS = 2000;
const MAX_BODY_KEPT = 4096;

export async function loadTurn(source: Source, summary: Summary): Promise<LoadedTurn | undefined> {
  const positions = [...summary.own, ...summary.shared];
  const alone = await judge(source, summary, positions);
  if (agrees(alone, summary) || alone?.dropped) return alone;
  // A verdict can also rest on rows that are no part of the turn, such as another turn's listing.
  const last = positions.reduce((a, b) => Math.max(a, b));
  for (let span = 20; span <= MAX_NEIGHBOURS; span *= 10) {
    const from = Math.max(1, summary.position - span);
    const near = Array.from({ length: Math.min(last - from + 1, 2 * MAX_NEIGHBOURS) }, (_, i) => from + i);
    const wider = await judge(source, summary, [...positions, ...near]);
    if (agrees(wider, summary)) return { ...wider!, dropped: 0 };
  }
  return alone;
}

async function judge(source: Source, summary: Summary, positions: number[]): Promise<LoadedTurn | undefined> {
  const entries: TraceEntry[] = [];
  const sizes = new Map<number, number>();
  async function* read(wanted = entries.map(({ position }) => position)): AsyncGenerator<TraceEntry> {
    // Another program's file was never redacted.
    for await (const entry of source.pick(wanted)) {
      yield source.files ? { ...entry, row: redacted(entry.row).row } : entry;
    }
  }
  async function* noted(): AsyncGenerator<TraceEntry> {
    for await (const entry of read(positions)) {
      const { row, position } = entry;
      const size = row.request?.body?.length ?? 0;
      sizes.set(position, size + (row.request?.omitted ?? 0));
      const bare = {
        request: { ...row.request, body: undefined },
        response: row.response && { ...row.response, body: undefined, base64: undefined },
        inbound_call_ids: undefined,
        tool_names: undefined,
      };
      entries.push(
        row.wire === "model" && size > MAX_BODY_KEPT ? { ...entry, row: { ...row, ...bare } } : entry,
      );
      yield entry;
    }
  }
  const turns = await Array.fromAsync(diagnoseEntries(noted(), source.files));
  const own = new Set(summary.own);
  const found =
    turns.find(({ turn }) =>
      timedRowsOf(turn).map(idOf).some(({ position, offset }) =>
        offset === summary.offset && own.has(position)
      )
    ) ?? turns.findLast(({ turn }) => turn.steps.length === 0);
  return found && { ...found, summary, entries, sizes, read, dropped: positions.length - entries.length };
}

function agrees(loaded: LoadedTurn | undefined, { verdict, stage, antipattern_id }: Summary): boolean {
  const found = loaded?.diagnosis;
  return found?.verdict === verdict && found.stage === stage && found.antipattern_id === antipattern_id;
}
