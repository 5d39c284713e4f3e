import { MAIN } from "../lab-command.ts";
import { prepare, type Workload } from "./load.ts";
import { interleaved, median, mib, quantile, type Section } from "./report.ts";
import { type Contender, type Figures, lab, start } from "./servers.ts";

const CALLS_A_ROUND = 25;
const WARM_ROUNDS = 40;
const ROUNDS = 120;
const STEP_MIB = 256;

interface Ask extends Omit<Workload, "port"> {
  name: string;
  path: string;
  /** What a right answer holds. */
  expected: string;
}

/** What the tap, with its log, adds to a request to the lab: one at a time, direct and tapped in turns. */
export async function tapLatency(scratch: string): Promise<Section> {
  await using upstream = await start(lab("lab", ["--quiet"]));
  await using tapped = await start(tap(upstream.port, ["--log", `${scratch}/tap.jsonl`]));
  const asks = [
    { ...await prepare(upstream.port), name: "tools/call", path: "/mcp", expected: "Kanagawa" },
    completion("chat completion", false),
    completion("chat completion, streamed", true),
  ];
  const table: Section["table"] = [];
  const added: number[] = [];
  for (const ask of asks) {
    const samples = await interleaved(
      [upstream.port, tapped.port],
      WARM_ROUNDS + ROUNDS,
      (port) => time(ask, port),
    );
    const [direct, through] = samples.map((rounds) => rounds.slice(WARM_ROUNDS).flat()) as [
      number[],
      number[],
    ];
    added.push(median(through) - median(direct));
    table.push({
      "request": ask.name,
      "direct ms": median(direct).toFixed(2),
      "tapped ms": median(through).toFixed(2),
      "added ms": added.at(-1)!.toFixed(2),
      "added ms at p99": (quantile(through, 0.99) - quantile(direct, 0.99)).toFixed(2),
    });
  }
  return { table, targets: [["adds under 1 ms at the median on both wires", added.every((ms) => ms < 1)]] };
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

function completion(name: string, stream: boolean): Ask {
  const parameters = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
  const body = JSON.stringify({
    model: "lab-model",
    stream,
    messages: [{ role: "user", content: "Find municipalities named Yokohama" }],
    tools: [{ type: "function", function: { name: "find_municipalities", parameters } }],
  });
  const headers = { "content-type": "application/json", "authorization": "Bearer sk-bench-0123456789" };
  return { name, path: "/v1/chat/completions", headers, body, expected: "find_municipalities" };
}

async function time({ path, headers, body, expected }: Ask, port: number): Promise<number[]> {
  const latencies: number[] = [];
  while (latencies.length < CALLS_A_ROUND) {
    const began = performance.now();
    const text = await (await fetch(`http://127.0.0.1:${port}${path}`, { method: "POST", headers, body }))
      .text();
    latencies.push(performance.now() - began);
    if (!text.includes(expected)) throw new Error(`A wrong reply from ${path}: ${text}`);
  }
  return latencies;
}
