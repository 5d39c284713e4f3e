import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { VERSION } from "../base/version.ts";
import { readResults } from "../experiments/results/read.ts";
import { diagnose, sendViaChat } from "../mod.ts";
import { readRuns } from "../web/report/runs.ts";
import { PROMPT } from "./support/pages.ts";
import { ROOT, runCli, tempDir } from "./support/process.ts";
import { CASES, report, trialLines } from "./support/report.ts";

const SECRET = "sk-" + "a1B2c3D4".repeat(5);

function published(dir) {
  return readdirSync(`${dir.path}/site`, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => Deno.readTextFileSync(`${parentPath}/${name}`)).join("\n");
}

function lines(rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function git(dir, ...args) {
  const identity = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  const { success, stdout } = new Deno.Command("git", { args: [...identity, ...args], cwd: dir.path })
    .outputSync();
  assert.ok(success);
  return new TextDecoder().decode(stdout).trim();
}

Deno.test("the report holds the commit, the version and the catalog, and its own folder is no change", async () => {
  using dir = tempDir();
  assert.equal((await report(dir)).summary.build.sha, null);
  assert.match(
    published(dir),
    /No commit is known[^]*find_municipalities|find_municipalities[^]*No commit is known/,
  );

  git(dir, "init", "-q", "-b", "trunk");
  git(dir, "commit", "-q", "--allow-empty", "-m", "Add <b>this</b>");
  const sha = git(dir, "rev-parse", "HEAD");
  const mock = ["--mock", `${ROOT}examples/testing/tracker.yaml`];
  const { summary } = await report(dir, mock, { GITHUB_REPOSITORY: "org/repo" });
  assert.deepEqual({ ...summary.build, committedAt: undefined }, {
    version: VERSION,
    sha,
    shortSha: sha.slice(0, 8),
    ref: "trunk",
    committedAt: undefined,
    subject: "Add <b>this</b>",
    commitUrl: `https://github.com/org/repo/commit/${sha}`,
    dirty: false,
  });
  assert.deepEqual(summary.tools, ["get_issue", "close_issue"]);
  const read = (name) => Deno.readTextFileSync(`${dir.path}/site/${name}`);
  assert.deepEqual([JSON.parse(read("summary.json")), JSON.parse(read("build_meta.json"))], [
    summary,
    summary.build,
  ]);
  assert.match(read("index.html"), /on trunk.*Add &lt;b&gt;this/);

  dir.write("site notes.txt", "new");
  assert.equal((await report(dir)).summary.build.dirty, true);
});

Deno.test("each capture is counted as why judges it", async () => {
  const paths = readdirSync(CASES).filter((name) => name.endsWith(".har")).map((name) => `${CASES}/${name}`);
  const runs = await readRuns(paths, () => {});
  assert.equal(runs.length, paths.length);
  for (const { run, paths: [path] } of runs) {
    const turns = await diagnose(path);
    const counted = Object.entries(run.verdicts).flatMap(([verdict, count]) => Array(count).fill(verdict));
    assert.deepEqual(counted.sort(), turns.map(({ verdict }) => verdict).sort(), path);
    const ids = run.failures.flatMap(({ antipattern_id, count }) => Array(count).fill(antipattern_id));
    assert.deepEqual(ids.sort(), turns.flatMap(({ antipattern_id }) => antipattern_id ?? []).sort(), path);
  }
});

Deno.test("the logs of the two wires are one run, and a whole trace is its own", async () => {
  using dir = tempDir();
  const { rows } = await sendViaChat({ prompt: PROMPT });
  const [mcp, model] = ["mcp", "model"].map((name) =>
    dir.write(`${name}.jsonl`, lines(rows.filter(({ wire }) => wire === name)))
  );
  const runs = await readRuns([mcp, dir.write("whole.jsonl", lines(rows)), model], assert.fail);
  assert.deepEqual(runs.map(({ run }) => [run.name, run.turns, run.verdicts.PASS]), [
    ["mcp.jsonl + model.jsonl", 1, 1],
    ["whole.jsonl", 1, 1],
  ]);
});

Deno.test("the results of eval are told by their content, in each form", async () => {
  using dir = tempDir();
  const trials = dir.write("trials.txt", `\uFEFF# A note\r\n\r\n${trialLines().replaceAll("\n", "\r\n")}`);
  const summary = await readResults(trials);
  const paths = [trials, dir.write("indented", summary), dir.write("compact", JSON.stringify(summary))];
  for (const { run } of await readRuns(paths, assert.fail)) {
    assert.deepEqual([run.kind, run.results.n, run.results.passed], ["eval", 80, 63]);
  }
});

Deno.test("no prompt, result or path is published unless asked, and asking once does not last", async () => {
  using dir = tempDir();
  const { rows, chat_id } = await sendViaChat({ prompt: `${PROMPT} for Project-Zebra` });
  const runs = [
    dir.write("chat.jsonl", lines(rows).replaceAll("Project-Zebra", `Project-Zebra ${SECRET}`)),
    dir.write("trials.jsonl", trialLines({ detail: `It said Okapi ${SECRET}` })),
    `${CASES}/hermes-text.har`,
  ];
  const replayed = await runCli(["eval", "replay", runs[0], "--json"]);
  runs.push(dir.write("replayed.json", replayed.stdout));
  const privateParts = ["Project-Zebra", "Okapi", chat_id, "Kanagawa"];
  await report(dir, [...runs, "--include-logs"]);
  for (const part of privateParts) assert.ok(published(dir).includes(part), part);
  assert.ok(!published(dir).includes(SECRET));
  assert.equal((await diagnose(`${dir.path}/site/logs/run-3.jsonl`))[0].antipattern_id, "CALL_AS_TEXT");

  dir.write("site/CNAME", "lab.example");
  await report(dir, runs);
  assert.match(published(dir), /CALL_AS_TEXT/);
  for (const part of [...privateParts, dir.path, CASES]) assert.ok(!published(dir).includes(part), part);
  assert.ok(existsSync(`${dir.path}/site/CNAME`));
});

Deno.test("every link of the report leads to a file, and every anchor and label to one element", async () => {
  using dir = tempDir();
  const runs = [`${CASES}/hermes-text.har`, dir.write("trials.jsonl", trialLines())];
  for (const flags of [[], ["--include-logs"]]) {
    const { summary } = await report(dir, [...runs, ...flags]);
    const read = (name) => Deno.readTextFileSync(`${dir.path}/site/${name}`);
    const reached = new Set();
    for (const page of summary.files.filter((name) => name.endsWith(".html"))) {
      const references = read(page).matchAll(
        /\s(href|src|for|list|aria-(?:labelledby|describedby|controls))="([^"]*)"/g,
      );
      for (const [, attribute, value] of references) {
        if (/^(?:https|data):/.test(value)) continue;
        const targets = ["href", "src"].includes(attribute)
          ? [value]
          : value.split(" ").map((id) => `#${id}`);
        for (const [file, id] of targets.map((target) => target.split("#"))) {
          assert.ok(summary.files.includes(file || page), `${page}: ${value}`);
          if (id !== undefined) {
            assert.equal(read(file || page).split(` id="${id}"`).length, 2, `${page}: ${value}`);
          }
          reached.add(file);
        }
      }
    }
    assert.deepEqual(summary.files.filter((name) => !reached.has(name) && !name.endsWith(".json")), []);
  }
});

Deno.test("an experiment's page names a case only where the raw log has it under that name", async () => {
  using dir = tempDir();
  const run = dir.write("trials.jsonl", trialLines({ detail: `It said Okapi ${SECRET}` }));
  const read = (name) => Deno.readTextFileSync(`${dir.path}/site/${name}`);
  await report(dir, [run]);
  assert.doesNotMatch(read("run-1.html"), /case \d|Example|Okapi/);
  assert.match(read("run-1.html"), /--include-logs/);

  await report(dir, [run, "--include-logs"]);
  const [, id] = /<code>([^<]*)<\/code> It said Okapi \[REDACTED\]/.exec(read("run-1.html"));
  assert.ok(read("logs/run-1.jsonl").includes(`"case":"${id}"`));
});

Deno.test("a folder is refused where a file would be lost or a log would be published", async () => {
  const cases = [
    ["index.html", [], /index.html is not from an earlier report/],
    ["old.jsonl", [], /the log old.jsonl is in it/],
    ["results.txt", ["site/results.txt"], /the input site\/results.txt is in it/],
  ];
  for (const [name, args, cause] of cases) {
    using dir = tempDir();
    Deno.mkdirSync(`${dir.path}/site`);
    dir.write(`site/${name}`, trialLines());
    const { code, stderr } = await report(dir, args);
    assert.equal(code, 2);
    assert.match(stderr, cause);
    assert.equal(published(dir), trialLines());
  }
});

Deno.test("a bad run exits 2 with its place, and nothing is written", async () => {
  using dir = tempDir();
  dir.write("notes.txt", "Not a trace\n");
  dir.write("torn.jsonl", `${trialLines()}{"v":1,"ev`);
  const cases = [["absent.jsonl", /absent.jsonl/], ["notes.txt", /notes.txt:1/], [
    "torn.jsonl",
    /torn.jsonl:81/,
  ]];
  for (const [name, cause] of cases) {
    const { code, stdout, stderr } = await report(dir, [name]);
    assert.deepEqual([code, stdout, existsSync(`${dir.path}/site`)], [2, "", false]);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});
