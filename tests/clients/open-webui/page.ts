// The real Open WebUI in Chromium, behind `tap`, in the cases that a drill cannot express.
import { dirname } from "node:path";
import { systemPrompt } from "../../../clients/config.ts";
import { openWebUi } from "../../../clients/open-webui.ts";
import { launchBrowser } from "../../../mock/chat/browser/launch.ts";
import { observe } from "../../../mock/chat/browser/observe.ts";
import { diagnose, startLab } from "../../../mod.ts";
import { redactedLine } from "../../../trace/redact.ts";
import { jsonLines, ROOT, runCli, spawnLab } from "../../support/process.ts";
import { summary } from "../summary.ts";
import { ACCOUNT, startOpenWebUi } from "./server.ts";

export const OUT = `${ROOT}test-results/open-webui`;
const TOKEN = ["--token", "tap-token-of-this-test"];

export async function runInPage(program, promptBased, cases) {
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

async function viaContext({ earlier, prompt, proof }, url, log, context) {
  const newChat = `${url}/?model=lab-model`;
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
  const problems = [
    ...problemsOf(known, seen, turns),
    ...known.why === "PASS" ? wiringProblemsOf(known, seen, rows) : [],
  ];
  console.log(`${problems.length ? "✗" : "✓"} open-webui ${known.name}: ${turns.map(summary)}`);
  for (const problem of problems) console.log(`    ${problem}`);
  return problems.length === 0;
}

function* problemsOf({ why, proof, earlier }, { chat_id = null, meta: { reply, notices } }, turns) {
  if (why === "PASS" && !proof.every((text) => reply?.includes(text))) yield "The page lacks the result.";
  if (why !== "PASS" && notices.length === 0) yield "The page shows no error.";
  if (turns.length !== (earlier ? 2 : 1)) return yield `why found ${turns.length} turns.`;
  const turn = turns.at(-1);
  if (turn.chat_id !== chat_id) yield `why lost the chat id, and gave ${turn.chat_id}.`;
  if (summary(turn) !== why) yield `why should say: ${why}.`;
}

/** Whether the settings of `config` took effect, and the prompt arrived as it was typed. */
function* wiringProblemsOf({ prompt, promptBased }, seen, rows) {
  const asks = rows.filter(({ event }) => event === "chat.completions");
  const calls = rows.filter(({ event }) => event === "tools/call");
  const sent = (text) => asks.some(({ request }) => request.body.includes(JSON.stringify(text).slice(1, -1)));
  if (![...asks, ...calls].every(({ chat_id }) => chat_id === seen.chat_id)) {
    yield "A row lacks the page's chat id.";
  }
  if (!sent(systemPrompt(openWebUi, promptBased))) yield "The system prompt never reached the model.";
  if (!sent(prompt)) yield "The prompt was changed on its way.";
  if (asks.some(({ tool_names }) => tool_names?.length > 0) === promptBased) {
    yield "The mode is the wrong one.";
  }
}
