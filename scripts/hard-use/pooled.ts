import { availableParallelism } from "node:os";

/** As many at once as there are cores, up to four. The results keep the order of the items. */
export async function pooled<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  await Promise.all(Array.from({ length: Math.min(4, availableParallelism()) }, async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  }));
  return results;
}
