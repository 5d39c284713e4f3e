import type { Row } from "../row.ts";

const MAX_HELD_BYTES = 16 * 2 ** 20;

/**
 * Leaves out each pending row whose exchange ends later in its source. One that never ends comes last, or as soon as too
 * many are open to hold.
 */
export async function* withoutEnded<Entry extends { source: string; row?: Row }>(
  entries: AsyncIterable<Entry>,
): AsyncGenerator<Entry> {
  const open = new Map<string, { entry: Entry; size: number }>();
  let heldBytes = 0;
  function release(key: string): void {
    heldBytes -= open.get(key)?.size ?? 0;
    open.delete(key);
  }
  for await (const entry of entries) {
    const { row, source } = entry;
    const key = row?.id !== undefined && (open.size > 0 || row.event === "pending")
      ? `${row.id} ${source}`
      : "";
    if (key) release(key);
    if (!key || row?.event !== "pending") {
      yield entry;
      continue;
    }
    const size = JSON.stringify(row).length + 500;
    open.set(key, { entry, size });
    heldBytes += size;
    while (heldBytes > MAX_HELD_BYTES) {
      const [oldest, held] = open.entries().next().value!;
      release(oldest);
      yield held.entry;
    }
  }
  for (const { entry } of open.values()) yield entry;
}
