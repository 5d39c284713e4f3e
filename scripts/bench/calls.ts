import { load, prepare } from "./load.ts";
import { interleaved, median, mib, quantile, type Section } from "./report.ts";
import { type Contender, lab, peer, start } from "./servers.ts";

const CONNECTIONS = 32;
/** On two cores, every server but the bare one is still getting faster after three seconds. */
const WARM_UP_MS = 5000;

interface Sample {
  perSecond: number;
  cpuUs: number;
  p99: number;
  rss: number;
}

/** Throughput of `tools/call` at saturation. */
export async function calls(scratch: string): Promise<Section> {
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
  const contenders = [peer("bare Deno.serve", "bare"), ...labs, ...logging, ...peers];
  const samples = await interleaved(contenders, 3, async (contender) => {
    const sample = await measure(contender);
    await Deno.writeTextFile(log, "");
    return sample;
  });
  const figure = (contender: Contender, key: keyof Sample): number =>
    median(samples[contenders.indexOf(contender)]!.map((sample) => sample[key]));
  const share = (contender: Contender): number =>
    figure(contender, "perSecond") / figure(contenders[0]!, "perSecond");
  return {
    table: contenders.map((contender) => ({
      "server": contender.name,
      "calls/s": Math.round(figure(contender, "perSecond")),
      "of ceiling": share(contender).toFixed(2),
      "CPU µs/call": figure(contender, "cpuUs").toFixed(1),
      "busy %": Math.round(figure(contender, "cpuUs") * figure(contender, "perSecond") / 1e4),
      "p99 ms": figure(contender, "p99").toFixed(1),
      "RSS MiB": mib(figure(contender, "rss")),
    })),
    targets: [
      ["at least 0.35 of the ceiling in both eras", labs.every((one) => share(one) >= 0.35)],
      ["ahead of every peer", Math.min(...labs.map(share)) > Math.max(...peers.map(share))],
      ["at least 0.25 of the ceiling with --log", logging.every((one) => share(one) >= 0.25)],
    ],
  };
}

async function measure(contender: Contender): Promise<Sample> {
  await using server = await start(contender);
  const work = await prepare(server.port, contender.stateless);
  await load(work, CONNECTIONS, { ms: WARM_UP_MS });
  const before = await server.figures();
  const began = performance.now();
  const latencies = await load(work, CONNECTIONS, { ms: 3000 });
  const seconds = (performance.now() - began) / 1000;
  const { cpuUs, rss } = await server.figures();
  const count = latencies.length;
  return {
    perSecond: count / seconds,
    cpuUs: (cpuUs - before.cpuUs) / count,
    p99: quantile(latencies, 0.99),
    rss,
  };
}
