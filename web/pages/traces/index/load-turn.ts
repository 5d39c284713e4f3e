import { type Diagnosed, diagnoseEntries } from "../../../../diagnosis/diagnoser.ts";
import type { TraceEntry } from "../../../../trace/read/read-trace.ts";
import { redacted } from "../../../../trace/redact.ts";
import type { Source } from "./source.ts";
import type { Summary } from "./summary.ts";
import { idOf, timedRowsOf } from "./turn-id.ts";

/** A turn as judged from its rows alone, which are the rows of its download. */
export interface LoadedTurn extends Diagnosed {
  summary: Summary;
  entries: TraceEntry[];
  /** How many of its rows the store no longer has. */
  lost: number;
}

const MAX_NEIGHBOURS = 2000;

export async function loadTurn(source: Source, summary: Summary): Promise<LoadedTurn | undefined> {
  const positions = [...summary.own, ...summary.shared];
  const alone = await judge(source, summary, positions);
  if (agrees(alone, summary) || alone?.lost) return alone;
  // A verdict can also rest on rows that are no part of the turn, such as another turn's listing.
  const last = positions.reduce((a, b) => Math.max(a, b));
  for (let span = 20; span <= MAX_NEIGHBOURS; span *= 10) {
    const from = Math.max(1, summary.position - span);
    const near = Array.from({ length: Math.min(last - from + 1, 2 * MAX_NEIGHBOURS) }, (_, i) => from + i);
    const wider = await judge(source, summary, [...positions, ...near]);
    if (agrees(wider, summary)) return { ...wider!, lost: 0 };
  }
  return alone;
}

async function judge(source: Source, summary: Summary, positions: number[]): Promise<LoadedTurn | undefined> {
  // Another program's file was never redacted.
  const entries = (await source.pick(positions)).map((entry) =>
    source.files ? { ...entry, row: redacted(entry.row).row } : entry
  );
  const turns = await Array.fromAsync(diagnoseEntries(entries, source.files));
  const found =
    turns.find(({ turn }) =>
      timedRowsOf(turn).map(idOf).some(({ position, offset }) =>
        offset === summary.offset && summary.own.includes(position)
      )
    ) ?? turns.findLast(({ turn }) => turn.steps.length === 0);
  return found && { ...found, summary, entries, lost: positions.length - entries.length };
}

function agrees(loaded: LoadedTurn | undefined, { verdict, stage, antipattern_id }: Summary): boolean {
  const found = loaded?.diagnosis;
  return found?.verdict === verdict && found.stage === stage && found.antipattern_id === antipattern_id;
}
