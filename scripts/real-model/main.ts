// Puts a real model behind `tap`, and keeps a trace and a verdict for each case. See docs/clients.md.
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { sleep } from "../../base/sleep.ts";
import { diagnose, startLab } from "../../mod.ts";
import { checkSettings } from "../../app/settings.ts";
import { startTap, TAP_SETTINGS } from "../../app/tap.ts";
import { parseUpstreams } from "../../trace/tap/upstreams.ts";
import { labCommand } from "../lab-command.ts";
import { type Case, SETUPS } from "./cases.ts";
import { sendOnWire } from "./other-wires.ts";

const OUT = fileURLToPath(new URL("../../test-results/real-model", import.meta.url));
const MODEL = "real-model";

const retests = Deno.args.includes("--retest");
const [gguf, ...filters] = Deno.args.filter((word) => word !== "--retest");
if (!gguf) {
  console.error("Usage: deno run -A scripts/real-model/main.ts MODEL.gguf [--retest] [CASE…]");
  Deno.exit(2);
}

const prefix = `${OUT}/${basename(gguf, ".gguf")}`;
const known = SETUPS.flatMap(({ name, cases }) => cases.map((turn) => `${name}-${turn.name}`));
const unknown = filters.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no case "${unknown}". The cases: ${known.join(", ")}.`);
  Deno.exit(2);
}

await Deno.mkdir(OUT, { recursive: true });
await using lab = await startLab({ tools: ["real-estate"] });
for (const setup of SETUPS) {
  const cases = setup.cases.map((turn) => ({ ...turn, name: `${setup.name}-${turn.name}` }))
    .filter(({ name }) => filters.length === 0 || filters.includes(name));
  if (cases.length === 0) continue;
  await using server = await startServer(gguf, setup.flags);
  for (const turn of cases) await runCase(turn, server.url);
}

async function runCase(turn: Case, modelUrl: string): Promise<void> {
  const log = `${prefix}-${turn.name}.jsonl`;
  await throughTap(log, modelUrl, (url) => send(turn, url));
  const diagnoses = await diagnose(log, { expectTool: turn.expectTool });
  for (const { verdict, stage, antipattern_id, warnings } of diagnoses) {
    const warned = warnings.map((warning) => `(${warning.antipattern_id})`);
    console.log([turn.name.padEnd(26), verdict, stage, antipattern_id, ...warned].filter(Boolean).join(" "));
  }
  if (!retests || diagnoses.every(({ verdict }) => verdict === "PASS")) return;
  // The retests get a trace too, so that what they claim can be checked.
  await throughTap(`${prefix}-${turn.name}.retest.jsonl`, modelUrl, async (url) => {
    const expecting = turn.expectTool ? ["--expect-tool", turn.expectTool] : [];
    const report = await runLab("why", log, ...expecting, "--retest", "--model", `${url}/v1`);
    await Deno.writeTextFile(`${prefix}-${turn.name}.txt`, report);
  });
}

async function throughTap(
  log: string,
  modelUrl: string,
  work: (url: string) => Promise<void>,
): Promise<void> {
  await Deno.writeTextFile(log, "");
  const settings = checkSettings(TAP_SETTINGS, { port: 0, quiet: true, log });
  await using tap = await startTap(parseUpstreams([lab.mcpUrl], modelUrl), settings);
  await work(tap.url);
}

async function send(turn: Case, url: string): Promise<void> {
  if (turn.wire) {
    return await sendOnWire(url, MODEL, turn).catch((error) =>
      console.error(`The SDK threw: ${error.message}`)
    );
  }
  const wires = ["--mcp", `${url}/mcp`, "--model", `${url}/v1`, "--model-name", MODEL];
  await runLab("chat", turn.prompt, ...wires, "--max-rounds", "3", ...turn.flags ?? []);
}

/** Gives what the command printed. Exit 1 is a finding, and no failure of this script. */
async function runLab(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: labCommand(...args).slice(1),
  }).output();
  if (code > 1) console.error(new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

async function startServer(file: string, flags: string[]): Promise<AsyncDisposable & { url: string }> {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  const fixed = `--alias ${MODEL} --host 127.0.0.1 --port ${port} --threads 1 --parallel 1 --temp 0`;
  const args = ["--model", file, ...fixed.split(" "), "--ctx-size", "4096", "--predict", "100", ...flags];
  const child = new Deno.Command("llama-server", { args, stdout: "null", stderr: "null" }).spawn();
  let exited = false;
  child.status.then(() => exited = true);
  while (!await isReady(`http://127.0.0.1:${port}/health`)) {
    if (exited) throw new Error(`The server did not start. To see why, run: llama-server ${args.join(" ")}`);
    await sleep(200);
  }
  return {
    url: `http://127.0.0.1:${port}/v1`,
    async [Symbol.asyncDispose](): Promise<void> {
      if (!exited) child.kill();
      await child.status;
    },
  };
}

async function isReady(url: string): Promise<boolean> {
  const response = await fetch(url).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}
