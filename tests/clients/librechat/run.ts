// LibreChat's agent loop behind `tap`, through every quirk and fault. Alone: deno run -A THIS_FILE [CASE…]
import { fileURLToPath } from "node:url";
import { readLines } from "../../../base/lines.ts";
import { diagnose, startLab } from "../../../mod.ts";
import { ROOT, runCli, tempDir } from "../../support/process.ts";
import { tapOf } from "../../support/tap.ts";
import { summary } from "../summary.ts";
import { CASES } from "./cases.ts";
import MEASURED from "./measured.json" with { type: "json" };

const AGENT = fileURLToPath(new URL("agent/", import.meta.url));
const OUT = `${ROOT}test-results/librechat`;
/** In place of the minute that `config` sets, which three of the faults would wait out. */
const TOOL_TIMEOUT_MS = 5000;

/** True if the loop behaves as measured.json says, and `why` tells the truth, in every case. */
export async function run(only: string[] = []): Promise<boolean> {
  const unknown = only.find((name) => !CASES.some((known) => known.name === name));
  if (unknown) throw new Error(`There is no case ${unknown}. See cases.ts.`);
  await Deno.mkdir(OUT, { recursive: true });
  await using agent = startAgent();
  let passed = true;
  for (const known of CASES.filter(({ name }) => only.length === 0 || only.includes(name))) {
    const { outcome, turns } = await runCase(known, agent);
    const behaviour = behaviourOf(outcome, known);
    const problems = [...problemsOf(known, behaviour, turns)];
    console.log(
      `${problems.length ? "✗" : "✓"} librechat ${known.name}: ${behaviour}; ${turns.map(summary)}`,
    );
    for (const problem of problems) console.log(`    ${problem}`);
    passed &&= problems.length === 0;
  }
  return passed;
}

async function runCase({ name, model, prompt, parameters, fault, extraTools = 0 }, agent) {
  using dir = tempDir();
  const tools = Array.from(
    { length: extraTools },
    (_, n) => ({ name: `spare_${n}`, inputSchema: { type: "object" } }),
  );
  const files = extraTools ? [dir.write("spare.json", { tools })] : [];
  await using lab = await startLab({ tools: ["real-estate"], files });
  if (fault) await lab.addFaults(fault);
  const log = `${OUT}/${name}.jsonl`;
  await Deno.writeTextFile(log, "");
  let outcome;
  {
    await using tap = await tapOf({ mcp: lab.mcpUrl, model: lab.modelUrl, log });
    const config = await runCli(["config", "librechat", "--url", tap.url, "--model-name", model, "--json"]);
    if (config.code !== 0) throw new Error(config.stderr);
    const { settings } = JSON.parse(config.stdout);
    for (const server of Object.values(settings.mcpServers)) server.timeout = TOOL_TIMEOUT_MS;
    outcome = await agent.send({ settings, prompt, parameters, chatId: name });
  }
  await Deno.writeTextFile(`${OUT}/${name}.json`, JSON.stringify(outcome, null, 2));
  return { outcome, turns: await diagnose(log) };
}

/** Judged from what the page would get, and never from the trace. */
function behaviourOf({ parts, error }, { proof, sent }) {
  const answer = parts.map((part) => part.text ?? "").join("");
  const values = parts.map((part) => part.tool_call?.args ?? "").join("");
  // Damaged arguments can find the right row by luck.
  const whole = sent.every((text) => values.includes(text)) && proof.every((text) => answer.includes(text));
  if (whole && !error) return "recovers";
  const outputs = parts.map((part) => part.tool_call?.output ?? "");
  return error || outputs.some((output) => output.startsWith("Error")) ? "reports" : "fails silently";
}

function* problemsOf({ name, stage }, behaviour, turns) {
  const measured = MEASURED[name];
  if (!measured) return yield "measured.json lacks this case.";
  if (behaviour !== measured.behaviour) yield `It should be: ${measured.behaviour}.`;
  if (turns.length !== 1) return yield `why found ${turns.length} turns in one.`;
  const [turn] = turns;
  if (turn.chat_id !== name) yield `why lost the chat id, and gave ${turn.chat_id}.`;
  // A break, or a warning, belongs at the planted stage. Only what was not planted may pass in silence.
  const found = turn.verdict === "PASS" ? turn.warnings[0] : turn;
  if ((found?.stage ?? null) !== stage) yield `why should name ${stage ?? "no stage"}.`;
  if (summary(turn) !== measured.why) yield `why should say: ${measured.why}.`;
}

function startAgent() {
  const child = new Deno.Command(Deno.execPath(), {
    args: [
      "run",
      "--frozen",
      "--allow-net=127.0.0.1",
      "--allow-env",
      "--allow-read",
      "--allow-sys",
      "main.ts",
    ],
    cwd: AGENT,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const logged = Deno.writeFile(`${OUT}/agent.log`, child.stderr);
  const jobs = child.stdin.getWriter();
  const outcomes = readLines(child.stdout, 2 ** 24);
  return {
    async send(job) {
      await jobs.write(new TextEncoder().encode(`${JSON.stringify(job)}\n`));
      const { value, done } = await outcomes.next();
      if (done) throw new Error(`The agent loop exited. See ${OUT}/agent.log.`);
      return JSON.parse(value);
    },
    async [Symbol.asyncDispose]() {
      await jobs.close().catch(() => {});
      await Promise.all([child.status, logged]);
    },
  };
}

if (import.meta.main) Deno.exit(await run(Deno.args) ? 0 : 1);
