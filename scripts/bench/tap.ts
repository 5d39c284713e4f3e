import { MAIN } from "../lab-command.ts";
import { agentRequests } from "./agent-history.ts";
import { prepare } from "./load.ts";
import { median, mib, quantile, type Section } from "./report.ts";
import { type Contender, type Figures, lab, peer, PEERS, type Running, start } from "./servers.ts";

const STEP_MIB = 256;

interface Work {
  name: string;
  target: number;
  upstream: Running;
  path: string;
  headers: Record<string, string>;
  /** The requests of one round, which each way gets in turn. */
  bodies(round: number): BodyInit[];
  /** What a right answer holds. */
  expected: string;
  warmRounds: number;
  rounds: number;
}

/** How long a request takes through the tap with its log, against a relay that does nothing else. */
export async function tapLatency(scratch: string): Promise<Section> {
  await using model = await start(peer("the model", "model"));
  await using server = await start(lab("lab", ["--quiet"]));
  const { headers, body } = await prepare(server.port);
  const works: Work[] = [{
    name: "A 500 KB model request",
    target: 2,
    upstream: model,
    path: "/v1/chat/completions",
    headers: { "content-type": "application/json", "authorization": "Bearer sk-bench-0123456789" },
    bodies: (round) => agentRequests(`s${round}`),
    expected: "read_file",
    warmRounds: 3,
    rounds: 15,
  }, {
    name: "tools/call",
    target: 1.3,
    upstream: server,
    path: "/mcp",
    headers,
    bodies: (round) => Array.from({ length: 50 }, (_, i) => body.replace('"ID"', `${round * 50 + i + 1}`)),
    expected: "Kanagawa",
    warmRounds: 40,
    rounds: 80,
  }];
  const section: Section = { table: [], targets: [] };
  for (const work of works) {
    const [direct, bare, tapped] = await compare(work, `${scratch}/tap.jsonl`) as [Times, Times, Times];
    const ratio = median(tapped.ms) / median(bare.ms);
    section.table.push({
      "request": work.name,
      "direct ms": median(direct.ms).toFixed(2),
      "pass-through ms": median(bare.ms).toFixed(2),
      "tap ms": median(tapped.ms).toFixed(2),
      "ratio": ratio.toFixed(2),
      "p99 ms": [bare, tapped].map(({ ms }) => quantile(ms, 0.99).toFixed(1)).join(", "),
      "CPU ms": [bare, tapped].map(({ ms, cpuUs }) => (cpuUs / 1000 / ms.length).toFixed(2)).join(", "),
    });
    section.targets.push([
      `${work.name}: at most ${work.target} times the pass-through`,
      ratio <= work.target,
    ]);
  }
  return section;
}

interface Times {
  ms: number[];
  cpuUs: number;
}

/** Sends each round direct, through the pass-through and through the tap. */
async function compare(work: Work, log: string): Promise<Times[]> {
  const { port } = work.upstream;
  const args = [`${PEERS}pass-through.mjs`, `${port}`];
  await using bare = await start({ name: "the pass-through", runtime: "deno", args });
  await using tapped = await start(tap(port, ["--log", log]));
  const ways = [work.upstream, bare, tapped].map((server) => ({ server, ms: [] as number[], cpuUs: 0 }));
  for (let round = 0; round < work.warmRounds + work.rounds; round++) {
    const bodies = work.bodies(round);
    for (const way of ways) {
      if (round === work.warmRounds) [way.ms, way.cpuUs] = [[], -(await way.server.figures()).cpuUs];
      for (const body of bodies) way.ms.push(await time(work, way.server.port, body));
    }
  }
  for (const way of ways) way.cpuUs += (await way.server.figures()).cpuUs;
  await Deno.remove(log);
  return ways;
}

async function time({ path, headers, expected }: Work, port: number, body: BodyInit): Promise<number> {
  const began = performance.now();
  const text = await (await fetch(`http://127.0.0.1:${port}${path}`, { method: "POST", headers, body }))
    .text();
  const ms = performance.now() - began;
  if (!text.includes(expected)) throw new Error(`A wrong reply from ${path}: ${text}`);
  return ms;
}

/** The tap's memory after collection, while an SSE stream that never ends runs through it. */
export async function tapMemory(): Promise<Section> {
  const event = `data: {"jsonrpc":"2.0","method":"notifications/message","params":{"data":"${
    "x".repeat(900)
  }"}}\n\n`;
  const block = new TextEncoder().encode(event.repeat(16));
  const endless = (): Response =>
    new Response(new ReadableStream({ pull: (controller) => controller.enqueue(block) }), {
      headers: { "content-type": "text/event-stream" },
    });
  await using upstream = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, endless);
  const table: Section["table"] = [];
  let flat = true;
  for (const [path, method] of [["/mcp", "GET"], ["/v1/chat/completions", "POST"]]) {
    await using tapped = await start(tap(upstream.addr.port, []));
    const reader = (await fetch(`http://127.0.0.1:${tapped.port}${path}`, { method })).body!.getReader();
    const readings: Figures[] = [];
    for (let step = 0; step < 7; step++) {
      for (let size = 0; size < STEP_MIB * 2 ** 20;) size += (await reader.read()).value!.length;
      readings.push(await tapped.figures(true));
    }
    await reader.cancel();
    // The first step fills the row buffer. After it RSS wanders with the allocator, so halves are compared.
    const [early, late] = [readings.slice(1, 4), readings.slice(4)];
    const typical = (part: Figures[], key: keyof Figures): number =>
      median(part.map((figures) => figures[key]));
    flat &&= mib(typical(late, "heap") - typical(early, "heap")) < 4 &&
      typical(late, "rss") < typical(early, "rss") * 1.1;
    table.push({
      "stream": `${method} ${path}`,
      [`heap MiB, each ${STEP_MIB} MiB`]: readings.map(({ heap }) => mib(heap)).join(", "),
      "RSS MiB": readings.map(({ rss }) => Math.round(mib(rss))).join(", "),
    });
  }
  return { table, targets: [["flat: the heap grows under 4 MiB and RSS under 10%", flat]] };
}

function tap(port: number, flags: string[]): Contender {
  const origin = `http://127.0.0.1:${port}`;
  const args = [MAIN, "tap", "--mcp", `${origin}/mcp`, "--model", `${origin}/v1`, ...flags, "--port"];
  return { name: "tap", runtime: "deno", args };
}
