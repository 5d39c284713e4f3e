import { LRUCache } from "lru-cache";
import type { Rows } from "../../store/store.ts";
import { diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import type { Diagnosis } from "../../diagnosis/diagnosis.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { timedRowsOf } from "./traces/index/turn-id.ts";

export interface Judged {
  diagnosis: Diagnosis;
  /** The position of a row by which `/traces/N` finds the turn. */
  row?: number;
}

/** How far each scope has been read, so that a turn does not go through the whole trace again. */
const cursors = new WeakMap<Rows, LRUCache<string, number>>();

/**
 * Call it before a turn, and its result after, for the verdict. It reads the lab's rows and not the client's own
 * copies, so that a row has the same number here as on the Traces page. They are picked by the id of the
 * message, since two tabs may send to one chat at once.
 */
export function watchRows(
  rows: Rows,
  scope: string,
  messageId: string,
): () => Promise<Judged | undefined> {
  const read = cursors.get(rows) ?? new LRUCache<string, number>({ max: 1000 });
  cursors.set(rows, read);
  const after = read.get(scope);

  async function* entries(): AsyncGenerator<TraceEntry> {
    for await (const { position, line } of rows.read(scope, after)) {
      read.set(scope, position);
      if (line.includes(messageId)) yield { row: JSON.parse(line), position, source: "rows" };
    }
  }

  return async () => {
    const turns = await Array.fromAsync(diagnoseEntries(entries()));
    const found = turns.find(({ diagnosis }) => diagnosis.model !== null) ?? turns.at(-1);
    if (!found) return;
    const { diagnosis, turn } = found;
    const broken = diagnosis.stages.find(({ status }) => status === "broken");
    return { diagnosis, row: timedRowsOf(turn)[0]?.place.position ?? broken?.rows.at(-1) };
  };
}
