// LibreChat's agent loop under `drill`, and in the cases that a drill cannot express.
import { fileURLToPath } from "node:url";
import { diagnose, startLab } from "../../../mod.ts";
import { ROOT, runCli, tempDir } from "../../support/process.ts";
import { drillClient, ONE_CALL, RARE_QUIRKS, TWO_CALLS } from "../drill/run.ts";
import { summary } from "../summary.ts";

const AGENT = fileURLToPath(new URL("agent/", import.meta.url));
const OUT = `${ROOT}test-results/librechat`;
/** In place of the minute that `config` sets, which three of the faults would wait out. */
const TOOL_TIMEOUT_MS = 5000;

const CASES = [
  { name: "healthy-parallel", prompt: TWO_CALLS, why: "PASS" },
  { name: "healthy-two-rounds", prompt: "Prices in Matsudo for 2022", why: "PASS" },
  // The loop forces a call in every round, so no healthy run ends.
  {
    name: "ignores-tool-choice",
    model: "lab-model:ignores-tool-choice",
    parameters: { modelKwargs: { tool_choice: "required" } },
    why: "ANTIPATTERN choose TOOL_CHOICE_IGNORED",
  },
];

export async function run(only = []) {
  // A drill reaches no registry.
  await output([Deno.execPath(), "install", "--frozen", "--entrypoint", `${AGENT}main.ts`]);
  await Deno.mkdir(OUT, { recursive: true });
  using dir = tempDir();
  // The drill's proxy answers for this host.
  const drills = await Array.fromAsync([{}, ...RARE_QUIRKS], async (drill) => (
    { ...drill, command: await commandFor(dir, "http://lab.test", drill) }
  ));
  const drilled = only.filter((name) => !CASES.some((known) => known.name === name));
  let passed = (only.length > 0 && drilled.length === 0) || await drillClient("librechat", drills, drilled);
  for (const known of CASES.filter(({ name }) => only.length === 0 || only.includes(name))) {
    const log = `${OUT}/${known.name}.jsonl`;
    await Deno.writeTextFile(log, "");
    await using lab = await startLab({ tools: ["real-estate"], log });
    await output(await commandFor(dir, lab.url, known));
    const verdicts = (await diagnose(log)).map(summary).join();
    console.log(`${verdicts === known.why ? "✓" : "✗"} librechat ${known.name}: ${verdicts}`);
    passed &&= verdicts === known.why;
  }
  return passed;
}

async function commandFor(dir, url, { prompt = ONE_CALL, model = "lab-model", parameters }) {
  const config = await runCli(["config", "librechat", "--url", url, "--model-name", model, "--json"]);
  if (config.code !== 0) throw new Error(config.stderr);
  const { settings } = JSON.parse(config.stdout);
  for (const server of Object.values(settings.mcpServers)) server.timeout = TOOL_TIMEOUT_MS;
  const allowed = ["net=lab.test,127.0.0.1", "env", "read", "sys"].map((what) => `--allow-${what}`);
  const job = dir.write(`${crypto.randomUUID()}.json`, { settings, prompt, parameters });
  return [Deno.execPath(), "run", "--frozen", ...allowed, `${AGENT}main.ts`, job];
}

async function output([program, ...args]) {
  const { success, stderr } = await new Deno.Command(program, { args, cwd: AGENT }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
}
