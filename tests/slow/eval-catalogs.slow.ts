import assert from "node:assert/strict";
import { jsonLines, ROOT, runCli, tempDir } from "../support/process.ts";

const EXAMPLE = `${ROOT}examples/eval/git/`;
const CASES = [
  { prompt: "What is the status of the repository at /srv/app?", expect: "git_status" },
  { prompt: 'Compare /srv/app with "main".', expect: "git_diff" },
];
const outcomes = ({ stdout }) =>
  JSON.parse(stdout).cells.map(({ by_case }) => by_case.map((one) => one.outcomes).join(""));

Deno.test("a command and a client's config are listed and never called, and score as their saved list", async () => {
  using dir = tempDir();
  const log = `${dir.path}/server.jsonl`;
  const command = Deno.execPath();
  const args = [
    "run",
    "-A",
    "--no-check",
    `${ROOT}main.ts`,
    "serve",
    "--stdio",
    `${EXAMPLE}tools.json`,
    "--log",
    log,
  ];
  dir.write(".mcp.json", {
    mcpServers: { git: { command, args }, off: { command: "absent", disabled: true } },
  });
  const catalog = { saved: `${EXAMPLE}tools.json`, command: { command, args }, config: ".mcp.json" };
  const run = await runCli(["eval", "run", dir.write("s.json", { catalog, cases: CASES }), "--json"], {
    cwd: dir.path,
  });
  assert.deepEqual(outcomes(run), ["PF", "PF", "PF"], run.stderr);
  const sent = jsonLines(Deno.readTextFileSync(log)).map((row) => JSON.stringify(row));
  assert.deepEqual(
    ["tools/list", "tools/call"].map((method) => sent.filter((row) => row.includes(method)).length),
    [2, 0],
  );
});

Deno.test("a replay keeps two catalogs apart in one joined file, and in a trace", async () => {
  using dir = tempDir();
  const evaluate = (...args) => runCli(["eval", ...args], { cwd: dir.path });
  for (
    const [name, tools] of [["a", {}], ["b", { git_diff: "Compares the files with a branch or a commit" }]]
  ) {
    const suite = dir.write("s.json", { catalog: { extends: `${EXAMPLE}tools.json`, tools }, cases: CASES });
    await evaluate("run", suite, "--jsonl", `${name}.jsonl`, "--log", "trace.jsonl", "--concurrency", "1");
  }
  dir.write(
    "both.jsonl",
    ["a", "b"].map((name) => Deno.readTextFileSync(`${dir.path}/${name}.jsonl`)).join(""),
  );
  assert.deepEqual(outcomes(await evaluate("replay", "both.jsonl", "--json")), ["PF", "PP"]);
  assert.deepEqual(outcomes(await evaluate("replay", "trace.jsonl", "--suite", "s.json", "--json")), [
    "PF",
    "PP",
  ]);
});
