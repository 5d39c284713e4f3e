// The real Open WebUI in Chromium, behind `tap`, through every quirk and fault.
import { dirname } from "node:path";
import { launchBrowser } from "../../../mock/chat/browser/launch.ts";
import { observe } from "../../../mock/chat/browser/observe.ts";
import { diagnose, startLab } from "../../../mod.ts";
import { redactedLine } from "../../../trace/redact.ts";
import { jsonLines, ROOT, runCli, spawnLab } from "../../support/process.ts";
import { summary } from "../summary.ts";
import { CASES } from "./cases.ts";
import { install } from "./install.ts";
import { behaviourOf, problemsOf, wiringProblemsOf } from "./judge.ts";
import { ACCOUNT, startOpenWebUi } from "./server.ts";

const OUT = `${ROOT}test-results/open-webui`;
const TOKEN = ["--token", "tap-token-of-this-test"];

/** True if Open WebUI behaves as measured.json says, and `why` tells the truth, in every case. */
export async function run(only: string[] = []): Promise<boolean> {
  const unknown = only.find((name) => !CASES.some((known) => known.name === name));
  if (unknown) throw new Error(`There is no case ${unknown}. See cases.ts.`);
  const chosen = CASES.filter(({ name }) => only.length === 0 || only.includes(name));
  const program = await install();
  await Deno.mkdir(OUT, { recursive: true });
  let passed = true;
  for (const [promptBased, cases] of Map.groupBy(chosen, (known) => known.promptBased)) {
    passed = await runMode(program, promptBased, cases) && passed;
  }
  return passed;
}

async function runMode(program, promptBased, cases) {
  // One of the two lists its tools in pages.
  await using lab = await startLab({ tools: ["real-estate"], ...promptBased && { pageSize: 2 } });
  await using tap = await spawnLab(["--mcp", lab.mcpUrl, "--model", lab.modelUrl, ...TOKEN], {
    command: "tap",
  });
  await using browser = await launchBrowser({ searchPath: Deno.env.get("PATH") });
  await using server = await startOpenWebUi(program, {
    tapUrl: tap.url,
    configFlags: [...TOKEN, ...promptBased ? ["--prompt-based"] : []],
    // One of the two has no login, so that both ways in are tried.
    login: !promptBased,
    log: `${OUT}/server-${promptBased ? "prompt" : "native"}.log`,
  });
  const context = await browser.newContext({ locale: "en-US" });
  let passed = true;
  for (const known of cases) {
    await lab.reset();
    if (known.faults.length > 0) await lab.addFaults(...known.faults);
    const earlier = Deno.readTextFileSync(tap.log).length;
    const seen = known.command
      ? await viaCommand(known, server.url, tap.log)
      : await viaContext(known, server.url, tap.log, context);
    const trace = `${OUT}/${known.name}.jsonl`;
    await Deno.writeTextFile(trace, Deno.readTextFileSync(tap.log).slice(earlier));
    if (seen.meta.screenshot) await Deno.copyFile(seen.meta.screenshot, `${OUT}/${known.name}.png`);
    passed = await report(known, seen, trace) && passed;
  }
  return passed;
}

async function viaCommand({ prompt, proof, command }, url, log) {
  const login = ["--email", ACCOUNT.email, "--password", ACCOUNT.password];
  const flags = ["--url", url, ...login, "--expect", proof[0], "--log", log, "--json", ...command];
  const { code, stdout, stderr } = await runCli(["chat", prompt, "--client", "openwebui", ...flags]);
  if (code > 1) throw new Error(stderr);
  return JSON.parse(stdout);
}

async function viaContext({ earlier, prompt, proof, model }, url, log, context) {
  const newChat = `${url}/?${new URLSearchParams({ model })}`;
  const chat = earlier ? (await send(context, log, newChat, earlier)).meta.page_url : newChat;
  return await send(context, log, chat, prompt, proof[0]);
}

async function send(context, log, url, prompt, expect) {
  await using page = await context.newPage();
  const seen = await observe(page, {
    client: "openwebui",
    url: new URL(url),
    prompt,
    account: ACCOUNT,
    expect,
    timeoutMs: 120_000,
    screenshots: dirname(log),
    warn: console.warn,
  });
  await Deno.writeTextFile(log, `${redactedLine(seen)}\n`, { append: true });
  return seen;
}

async function report(known, seen, trace) {
  const turns = await diagnose(trace);
  const rows = jsonLines(Deno.readTextFileSync(trace));
  const behaviour = behaviourOf(seen, known);
  const problems = [...problemsOf(known, behaviour, seen, turns), ...wiringProblemsOf(known, seen, rows)];
  console.log(`${problems.length ? "✗" : "✓"} openwebui ${known.name}: ${behaviour}; ${turns.map(summary)}`);
  for (const problem of problems) console.log(`    ${problem}`);
  return problems.length === 0;
}
