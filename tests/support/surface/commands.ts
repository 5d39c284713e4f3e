import { startLab } from "../../../mod.ts";
import { ROOT, runCli, spawnCli, tempDir } from "../process.ts";
import { shapeOf } from "./shape.ts";

export const SAMPLES = `${ROOT}fixtures/released/0.1.0`;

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

/** The exit code of each command, and the shape of what it prints. */
export async function outputs() {
  using dir = tempDir();
  await using lab = await startLab();
  await using mock = await startLab({ files: [`${SAMPLES}/mock.yaml`] });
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
  };
  // With nothing on PATH no browser opens, and the report does not depend on the checkout's Git.
  const options = { cwd: SAMPLES, env: { SUITE_KEY: "dummy-key", PATH: dir.path } };
  const lines = [];
  for (const line of [...RUNS, ...SERVICES]) {
    const args = [...line.split(" ").map((word) => words[word] ?? word), "--json"];
    const { code, stdout } = await (SERVICES.includes(line) ? runUntilReady : runCli)(args, options);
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
