import { LRUCache } from "lru-cache";
import { clip } from "../../../base/text.ts";
import { preciseNow } from "../../../mcp/exchange.ts";
import type { Rows } from "../../../store/store.ts";
import { diagnoseEntries } from "../../../trace/diagnosis/diagnoser.ts";
import type { Diagnosis } from "../../../trace/diagnosis/diagnosis.ts";
import type { TraceEntry } from "../../../trace/read/read-trace.ts";
import { type Row, timestamp } from "../../../trace/row.ts";

/** How far each scope has been read, so that a turn does not go through the whole trace again. */
const cursors = new WeakMap<Rows, LRUCache<string, number>>();

/**
 * Call it before a turn, and its result after, for the verdict. It reads the lab's rows and not the client's own
 * copies, so that a row has the same number here as on the Traces page.
 */
export function watchRows(
  rows: Rows,
  scope: string,
  chatId: string,
): (prompt: string) => Promise<Diagnosis | undefined> {
  const read = cursors.get(rows) ?? new LRUCache<string, number>({ max: 1000 });
  cursors.set(rows, read);
  const [after, since] = [read.get(scope), timestamp(preciseNow())];

  async function* entries(): AsyncGenerator<TraceEntry> {
    for await (const { position, line } of rows.read(scope, after)) {
      read.set(scope, position);
      const row: Row | undefined = line.includes(chatId) ? JSON.parse(line) : undefined;
      if (row?.chat_id === chatId && row.at >= since) yield { row, position, source: "rows" };
    }
  }

  return async (prompt) => {
    const turns = await Array.fromAsync(diagnoseEntries(entries()), ({ diagnosis }) => diagnosis);
    return turns.find((turn) => turn.prompt === clip(prompt, 500)) ?? turns.at(-1);
  };
}
