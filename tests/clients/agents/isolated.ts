// Runs an agent's cases, one at a time. run.ts starts it inside the network namespace, with AGENT CASE….
import { diagnose, readTrace, startLab } from "../../../mod.ts";
import { labCommand, tempDir } from "../../support/process.ts";
import { summary } from "../summary.ts";
import { AGENTS } from "./agents.ts";
import { casesOf, CLOSE_ISSUE } from "./cases.ts";
import { drillAgent } from "./drill.ts";
import { httpsBefore } from "./https.ts";
import { DENO_ENV, OUT, runAgent } from "./launch.ts";
import { replayProblems } from "./replay.ts";

const [agent, ...names] = Deno.args;
await Deno.mkdir(OUT, { recursive: true });
let passed = true;
for (const name of names) {
  if (name === "drill") {
    passed = await drillAgent(agent) && passed;
    continue;
  }
  const known = casesOf(agent).find((one) => one.name === name);
  const started = Date.now();
  const outcome = known.replays ? undefined : await runCase(known);
  const problems = await Array.fromAsync(outcome ? problemsOf(known, outcome) : replayProblems(agent, known));
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(
    `${problems.length ? "✗" : "✓"} ${agent} ${name}: ${
      outcome?.turns.map(summary) ?? "recorded and replayed"
    } (${seconds} s)`,
  );
  for (const problem of problems) console.log(`    ${problem}`);
  passed &&= problems.length === 0;
}
Deno.exit(passed ? 0 : 1);

async function runCase({ name, via, fault, model, prompt, settings }) {
  using home = tempDir();
  const mock = home.write("tracker.json", { tools: [CLOSE_ISSUE] });
  await using lab = await startLab({ tools: ["real-estate"], files: [mock] });
  if (fault) await lab.addFaults(fault);
  using https = via === "https" ? await httpsBefore(Number(new URL(lab.url).port), home.path) : undefined;
  const url = https?.url ?? lab.url;
  const [deno, ...args] = labCommand("serve", "--stdio");
  const server = via === "stdio" ? { command: deno, args, env: DENO_ENV } : { url: `${url}/mcp` };
  const job = { labUrl: lab.url, model, prompt, settings, ...via !== "mock" && { url, server } };
  const { files, flags = [], env, command } = AGENTS[agent].setUp(job);

  const log = `${OUT}/${agent}-${name}.jsonl`;
  const words = ["run", ...via === "mock" ? ["--mock"] : flags];
  const withRoot = { ...https && { SSL_CERT_FILE: https.root }, ...env };
  const output = await runAgent(home, { files, command, env: withRoot }, words, log);
  const rows = await Array.fromAsync(readTrace(log));
  return { ...output, rows, turns: await diagnose(rows) };
}

function* problemsOf({ broke, exits, fix, proof, calls }, { code, stdout, stderr, rows, changed, turns }) {
  for (const [file] of changed) yield `${file} was changed.`;
  if (code !== (exits || (broke ? 1 : 0))) yield `run exited with ${code}.`;
  if (turns.length !== 1) return yield `There are ${turns.length} turns in place of one.`;
  const [{ verdict, stage, antipattern_id: id }] = turns;
  if (broke) {
    if (verdict !== "ANTIPATTERN" || `${stage} ${id}` !== broke) yield `It should break with ${broke}.`;
    else if (!stderr.includes(`✗ ${stage} · ${id}`)) yield "run did not print the verdict.";
    const printed = stderr.split("Fix:").slice(1).join(" ").replace(/\s+/g, " ");
    if (fix && !printed.includes(fix)) yield `The printed fix should hold ${fix}.`;
    return;
  }
  if (summary(turns[0]) !== "PASS") yield "It should pass with no warning.";
  if (!stdout.includes(proof)) yield `The program's answer lacks ${proof}.`;
  const traced = rows.filter(({ event }) => event === "tools/call").length;
  if (traced !== calls) yield `The trace has ${traced} tool calls in place of ${calls}.`;
  if (/^No \w+ traffic was seen/m.test(stderr)) yield "run says that a wire was silent.";
}
