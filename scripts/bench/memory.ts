import { callOnce, load, prepare } from "./load.ts";
import { mib, type Section } from "./report.ts";
import { type Contender, lab, peer, start } from "./servers.ts";

const SESSIONS = 5000;

/** The heap that open sessions retain, each after a handshake and one call. Rows live outside the heap. */
export async function sessions(): Promise<Section> {
  const contenders = [lab("lab"), peer("SDK 1.x", "sdk-1"), peer("mcp-lite", "mcp-lite")];
  const retained: number[] = [];
  for (const contender of contenders) retained.push(await retainedBy(contender));
  return {
    table: contenders.map(({ name }, i) => ({
      "server": name,
      "heap MiB for 5,000 sessions": mib(retained[i]!),
    })),
    targets: [["5,000 sessions retain under 10 MiB", mib(retained[0]!) < 10]],
  };
}

async function retainedBy(contender: Contender): Promise<number> {
  await using server = await start(contender);
  await callOnce(await prepare(server.port));
  const before = await server.figures(true);
  await Promise.all(Array.from({ length: 10 }, async () => {
    for (let i = 0; i < SESSIONS / 10; i++) await callOnce(await prepare(server.port));
  }));
  return (await server.figures(true)).heap - before.heap;
}

/** Memory after collection, over a million calls that begin once the row buffer is full. */
export async function soak(): Promise<Section> {
  const table: Section["table"] = [];
  let flat = true;
  for (const contender of [lab("lab, session"), lab("lab, stateless", [], true)]) {
    await using server = await start(contender);
    const work = await prepare(server.port, contender.stateless);
    await load(work, 32, { calls: 200_000 });
    const readings = [await server.figures(true)];
    for (let i = 0; i < 4; i++) {
      await load(work, 32, { calls: 250_000 });
      readings.push(await server.figures(true));
    }
    const [first, last] = [readings[0]!, readings.at(-1)!];
    flat &&= mib(last.heap - first.heap) < 2 && last.rss < first.rss * 1.1;
    table.push({
      "server": contender.name,
      "heap MiB, each 250,000 calls": readings.map(({ heap }) => mib(heap)).join(", "),
      "RSS MiB": readings.map(({ rss }) => Math.round(mib(rss))).join(", "),
    });
  }
  return { table, targets: [["flat: the heap grows under 2 MiB and RSS under 10%", flat]] };
}
