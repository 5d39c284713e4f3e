import { sleep } from "./sleep.ts";

const POLL_MS = 200;
/** How long a file must stay the same to count as written. */
const SETTLE_MS = 50;

/** Differs after any change to the files: a write, a rename over one, a new target of a link, a removal. */
export async function stampOf(paths: readonly string[]): Promise<string> {
  const stats = await Promise.all(paths.map((path) => Deno.stat(path).catch(() => undefined)));
  return JSON.stringify(stats.map((info) => info?.isFile && [info.ino, info.size, info.mtime, info.ctime]));
}

/**
 * Yields after each change since `stamp`, until the signal aborts. It polls, because events follow a file's old
 * inode when an editor saves by rename, and do not cross every container mount.
 */
export async function* changesTo(
  paths: readonly string[],
  stamp: string,
  signal: AbortSignal,
): AsyncGenerator<void> {
  let latest = stamp;
  while (true) {
    await sleep(latest === stamp ? POLL_MS : SETTLE_MS, signal).catch(() => {});
    if (signal.aborted) return;
    const earlier = latest;
    latest = await stampOf(paths);
    if (latest === stamp || latest !== earlier) continue;
    stamp = latest;
    yield;
  }
}
