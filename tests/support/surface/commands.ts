import { startLab } from "../../../mod.ts";
import { runCli, spawnCli, tempDir } from "../process.ts";
import { folderOf } from "./releases.ts";
import { shapeOf } from "./shape.ts";

export const SAMPLES = folderOf("0.1.0");

/** Each is run with --json among the samples. A word in capitals stands for a URL or a temporary path. */
const RUNS = [
  "why trace.jsonl",
  "why trace.jsonl --retest --repeats 1 --model MODEL --model-name lab-model",
  "why PASSING",
  "why absent.jsonl",
  "why --no-such-flag",
  "list MOCK",
  "call MOCK get_issue id=1",
  "call MOCK get_issue id=2",
  "call MCP find_municipalities query=Yokohama",
  "doctor MCP",
  "doctor mock.yaml --client librechat",
  "chat PROMPT",
  "chat PROMPT --model-name lab-model:invents-tool",
  "verify met.yaml trace.jsonl",
  "verify unmet.yaml trace.jsonl",
  "config openwebui",
  "config librechat",
  "config claude-desktop",
  "search stations",
  "record trace.jsonl --out RECORDING",
  "eval run SUITE --dry-run",
  "eval run comparison.yaml --min-pass 1",
  "eval replay results.jsonl --baseline results.json",
  "judge run judge-set.yaml",
  "judge replay answers.jsonl",
  "report trace.jsonl results.json --out SITE",
  "trace ls trace.jsonl",
  "trace show 4 trace.jsonl",
  "trace find CHAT trace.jsonl",
  "trace timeline trace.jsonl",
  "trace kinds",
];

/** Each prints a line when it is ready, and runs until it is stopped. */
const SERVICES = [
  "serve --port 0",
  "tap --port 0 --mcp MCP --model MODEL",
  "record MCP --port 0 --out LIVE",
  "why trace.jsonl --open",
];

/** Each is run as it stands, among the samples of 0.2.0. */
const LATER_RUNS = [
  ...["codex", "gemini", "qwen", "opencode", "claude-code", "vscode", "cursor"].map((name) =>
    `config ${name} --json`
  ),
  "list CONFIG --json",
  "doctor CONFIG --json",
  "call CONFIG find_municipalities query=Yokohama --server one --json",
  "record CONFIG --catalog-only --out CATALOGS --json",
  "record --both-wires compact.jsonl --out BOTH --json",
  "run --mock --mcp NAMED --config CONFIG -- DENO eval PRINT_VARIABLES",
  "run --mock tracker.yaml -- DENO eval Deno.exit(3)",
  "drill --mock tracker.yaml --only httpStatus --baseline drill.json --json -- DENO run -A --no-config agent.mjs",
  "diff tracker.yaml tracker.yaml --json",
  "diff tracker.yaml tracker-next.yaml --json",
  "diff recording.yaml MOCK --calls --json",
  "trace export compact.jsonl --out WHOLE",
  "why compact.jsonl --strict --json",
  "eval run catalogs.yaml --baseline results.json --json",
  "login GUARDED --client-credentials --client-id lab-client --client-secret-env SECRET --json",
  "logout GUARDED --json",
];

/** Prints the variables by which `run` points a program at the lab. */
const PRINT_VARIABLES = `console.log(JSON.stringify(Object.fromEntries(
  Object.entries(Deno.env.toObject()).filter(([name]) => /^LAB_MCP_|^OPENAI_BASE_URL$|^ANTHROPIC_BASE_URL$|^GOOGLE_GEMINI_BASE_URL$|^OLLAMA_HOST$/.test(name))
)))`;

/** The exit code of each command, and the shape of what it prints. */
export async function outputs() {
  using dir = tempDir();
  await using lab = await startLab();
  await using mock = await startLab({ files: [`${SAMPLES}/mock.yaml`] });
  await using guarded = await startLab({ oauth: true });
  const sample = (name) => Deno.readTextFileSync(`${SAMPLES}/${name}`);
  const rows = sample("trace.jsonl").trim().split("\n");
  const chat = JSON.parse(rows[3]).chat_id;
  const words = {
    MCP: lab.mcpUrl,
    MODEL: lab.modelUrl,
    MOCK: mock.mcpUrl,
    PROMPT: "Find municipalities named Yokohama",
    CHAT: chat,
    PASSING: dir.write("passing.jsonl", rows.filter((row) => row.includes(chat)).join("\n")),
    SUITE: dir.write("suite.yaml", sample("suite.yaml").replace("${URL}", lab.modelUrl)),
    RECORDING: `${dir.path}/recording.yaml`,
    LIVE: `${dir.path}/live.yaml`,
    SITE: `${dir.path}/site`,
    CONFIG: dir.write("mcp.json", { mcpServers: { one: { url: lab.mcpUrl }, two: { url: mock.mcpUrl } } }),
    CATALOGS: `${dir.path}/catalog.yaml`,
    BOTH: `${dir.path}/both.yaml`,
    WHOLE: `${dir.path}/whole.jsonl`,
    NAMED: `named=${lab.mcpUrl}`,
    GUARDED: guarded.mcpUrl,
    DENO: Deno.execPath(),
    PRINT_VARIABLES,
  };
  const env = {
    SUITE_KEY: "dummy-key",
    SECRET: "lab-secret",
    // With nothing on PATH no browser opens, and the report does not depend on the checkout's Git.
    PATH: dir.path,
    TMPDIR: dir.path,
    XDG_CONFIG_HOME: dir.path,
  };
  const lines = [];
  for (const line of [...RUNS, ...SERVICES, ...LATER_RUNS]) {
    const args = line.split(" ").map((word) => words[word] ?? word);
    const { code, stdout } = LATER_RUNS.includes(line)
      ? await runCli(args, { cwd: folderOf("0.2.0"), env })
      : await (SERVICES.includes(line) ? runUntilReady : runCli)([...args, "--json"], { cwd: SAMPLES, env });
    lines.push(`${line} exits ${code}`, ...(stdout ? shapeOf(JSON.parse(stdout), `${line} prints `) : []));
  }
  return lines;
}

async function runUntilReady(args, options) {
  const child = spawnCli(args, options);
  const stderr = child.stderr.pipeTo(new WritableStream());
  let printed = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if (!printed.includes("\n") && text.includes("\n")) child.kill();
    printed += text;
  }
  await Promise.all([stderr, child.stdin.close()]);
  return { code: (await child.status).code, stdout: printed.split("\n")[0] };
}
