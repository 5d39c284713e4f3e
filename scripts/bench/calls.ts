import { prepare, type Workload } from "./load.ts";
import { interleaved, median, mib, type Section } from "./report.ts";
import { type Contender, lab, peer, type Running, start } from "./servers.ts";
import { twoCores, wrk } from "./wrk.ts";

/** The compiler shares the server's core, and every server but the bare one is still getting faster after three seconds. */
const WARM_UP_SECONDS = 6;
const RUNS = 5;
const RUN_SECONDS = 2;

interface Sample {
  perSecond: number;
  cpuUs: number;
  p99: number;
  rss: number;
}

/** Throughput of `tools/call` at saturation, with the server on one core and `wrk` on another. */
export async function calls(scratch: string): Promise<Section> {
  const [serverCore, core] = await twoCores();
  const log = `${scratch}/calls.jsonl`;
  const labs = [lab("lab, session"), lab("lab, stateless", [], true)];
  const logging = [
    lab("lab --log, session", ["--log", log]),
    lab("lab --log, stateless", ["--log", log], true),
  ];
  const peers = [
    peer("mcp-lite", "mcp-lite"),
    peer("aimock (Node.js)", "aimock", { runtime: "node" }),
    peer("SDK 1.x, session", "sdk-1"),
    peer("SDK 2.x, stateless", "sdk-2", { stateless: true }),
  ];
  const ceiling = peer("bare Deno.serve", "bare");
  // The lab runs just before and after the ceiling, since a machine's speed drifts.
  const contenders = [labs[0]!, ceiling, labs[1]!, ...logging, ...peers];
  await using running = new AsyncDisposableStack();
  const warm: [Running, Workload][] = [];
  for (const contender of contenders) {
    const server = running.use(await start({ ...contender, core: serverCore }));
    const work = await prepare(server.port, contender.stateless);
    await wrk(work, { core, seconds: WARM_UP_SECONDS, readReplies: true });
    warm.push([server, work]);
  }
  const samples = await interleaved(warm, RUNS, async ([server, work]) => {
    await Deno.truncate(log);
    return await measure(server, work, core);
  });
  const runs = (contender: Contender, key: keyof Sample): number[] =>
    samples[contenders.indexOf(contender)]!.map((sample) => sample[key]);
  const figure = (contender: Contender, key: keyof Sample): number => median(runs(contender, key));
  const shares = (contender: Contender): number[] =>
    runs(contender, "perSecond").map((rate, run) => rate / runs(ceiling, "perSecond")[run]!);
  const share = (contender: Contender): number => median(shares(contender));
  return {
    table: [ceiling, ...labs, ...logging, ...peers].map((contender) => ({
      "server": contender.name,
      "calls/s": Math.round(figure(contender, "perSecond")),
      "of ceiling": share(contender).toFixed(2),
      "worst run": Math.min(...shares(contender)).toFixed(2),
      "CPU µs/call": figure(contender, "cpuUs").toFixed(1),
      "busy %": Math.round(figure(contender, "cpuUs") * figure(contender, "perSecond") / 1e4),
      "p99 ms": figure(contender, "p99").toFixed(1),
      "RSS MiB": mib(figure(contender, "rss")),
    })),
    targets: [
      ["at least 0.40 of the ceiling in every run, in both eras", Math.min(...labs.flatMap(shares)) >= 0.4],
      ["ahead of each peer", Math.min(...labs.map(share)) > Math.max(...peers.map(share))],
      ["at least 0.25 of the ceiling with --log", logging.every((one) => share(one) >= 0.25)],
    ],
  };
}

async function measure(server: Running, work: Workload, core: number): Promise<Sample> {
  const before = await server.figures();
  const { calls, seconds, p99Ms } = await wrk(work, { core, seconds: RUN_SECONDS });
  const { cpuUs, rss } = await server.figures();
  return { perSecond: calls / seconds, cpuUs: (cpuUs - before.cpuUs) / calls, p99: p99Ms, rss };
}
