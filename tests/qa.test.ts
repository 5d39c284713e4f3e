import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startLab } from "../mod.ts";
import { ROOT, runCli, spawnLab, tempDir } from "./support/process.ts";
import { post, stateless } from "./support/wire.ts";

const MANUAL = Deno.readTextFileSync(`${ROOT}docs/tools.md`);
const [CASES, BUGS, DESKTOP] = [...MANUAL.matchAll(/```json\r?\n(.*?)```/gs)].map((match) =>
  JSON.parse(match[1])
);

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  // Once it has listed them, the SDK checks each result against its tool's output schema.
  const { tools } = await client.listTools();
  async function call(name, args, isError) {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(result.isError, isError, result.content[0].text);
    return isError ? result.content[0].text : result.structuredContent;
  }
  return Object.assign(client, {
    tools,
    data: (name, args) => call(name, args, false),
    error: (name, args) => call(name, args, true),
    [Symbol.asyncDispose]: () => client.close(),
  });
}

const overHttp = (lab) => connect(new StreamableHTTPClientTransport(new URL(lab.mcpUrl)));

async function checkSamples(t, client) {
  await t.step("a case fails at the step whose values differ", async () => {
    assert.deepEqual(client.tools.map((tool) => tool.name), [
      "run_test_case",
      "search_bug_db",
      "generate_test_data",
    ]);
    assert.equal((await client.data("run_test_case", { case_id: "TC-001" })).status, "pass");
    const run = await client.data("run_test_case", { case_id: "TC-002" });
    assert.equal(run.status, "fail");
    assert.deepEqual(run.steps.map((step) => [step.step, step.passed]), [[1, true], [2, true], [3, false]]);
    assert.match(run.log, /FAIL 3\. .*expected "Total 36.00 USD", got "Total 32.40 USD"$/);
    assert.match(await client.error("run_test_case", { case_id: "tc-03" }), /"tc-03".*ids are "TC-003"/);
  });

  await t.step("bugs are found by title or description, and filtered by severity", async () => {
    const ids = async (args) => (await client.data("search_bug_db", args)).matches.map((bug) => bug.id);
    assert.deepEqual(await ids({ keyword: "COUPON", severity: null }), ["BUG-101", "BUG-103"]);
    assert.deepEqual(await ids({ keyword: " checkout ", severity: "critical" }), ["BUG-105"]);
    assert.deepEqual(await ids({ keyword: "lamp" }), ["BUG-106"]);
    assert.deepEqual(await client.data("search_bug_db", { keyword: ".*" }), {
      keyword: ".*",
      severity: null,
      count: 0,
      matches: [],
    });
    assert.match(await client.error("search_bug_db", { keyword: " " }), /"keyword".*not blank/);
    assert.match(
      await client.error("search_bug_db", { keyword: "a", severity: "urgent" }),
      /"urgent".*critical/,
    );
  });

  await t.step("generated rows depend on the seed alone", async () => {
    const rows = async (args) => (await client.data("generate_test_data", args)).rows;
    assert.deepEqual(await rows({ entity: "order", count: 1 }), [
      { order_id: "ord-0042-001", amount: 489.28, currency: "USD", status: "paid" },
    ]);
    for (const [entity, prefix] of [["user", "u"], ["order", "ord"], ["bug", "BUG"]]) {
      const many = await rows({ entity, count: 100, seed: 7 });
      assert.equal(many[99][`${entity}_id`], `${prefix}-0007-100`);
      assert.deepEqual(await rows({ entity, seed: 7 }), many.slice(0, 5));
      const lastValues = (list) => list.map((row) => Object.values(row).at(-1));
      assert.notDeepEqual(lastValues(await rows({ entity, count: 100, seed: 8 })), lastValues(many));
    }
    for (const count of [0, 101, 1.5]) {
      assert.match(await client.error("generate_test_data", { entity: "user", count }), /"count" is/);
    }
  });

  await t.step("the template is Markdown, and another version is a protocol error", async () => {
    const [content] = (await client.readResource({ uri: "test-plan-template://v1" })).contents;
    assert.equal(content.mimeType, "text/markdown");
    assert.match(content.text, /^# Test plan/);
    await assert.rejects(client.readResource({ uri: "test-plan-template://v2" }), { code: -32002 });
  });

  await t.step("the prompt holds the run, and completes its ids", async () => {
    const name = "triage_failure";
    const text = async (case_id) =>
      (await client.getPrompt({ name, arguments: { case_id } })).messages[0].content.text;
    assert.match(await text("TC-005"), /got "100 rows".*search_bug_db/s);
    assert.match(await text("TC-001"), /nothing to triage/);
    await assert.rejects(text("TC-9"), { code: -32602 });
    const { completion } = await client.complete({
      ref: { type: "ref/prompt", name },
      argument: { name: "case_id", value: "TC-004" },
    });
    assert.deepEqual(completion.values, ["TC-004"]);
  });
}

Deno.test("the QA samples over HTTP", async (t) => {
  await using lab = await spawnLab(["--tools", "qa"]);
  await using client = await overHttp(lab);
  await checkSamples(t, client);
  const call = stateless("tools/call", { name: "run_test_case", arguments: { case_id: "TC-003" } });
  assert.equal((await post(lab.mcpUrl, ...call)).result.structuredContent.status, "fail");
});

Deno.test("the manual's Claude Desktop setting serves them from another directory", async (t) => {
  using elsewhere = tempDir();
  const { DENO_DIR } = Deno.env.toObject();
  const { command, args } = DESKTOP.mcpServers.qa;
  await using client = await connect(
    new StdioClientTransport({
      command: command.replace("/path/to/deno", () => Deno.execPath()),
      args: args.map((arg) => arg.replace("/path/to/mcp-toolcall-lab/", () => ROOT)),
      cwd: elsewhere.path,
      env: DENO_DIR ? { DENO_DIR } : {},
      stderr: "ignore",
    }),
  );
  await checkSamples(t, client);
});

Deno.test("--qa-data serves a user's files in place of the samples", async () => {
  using dir = tempDir();
  const numeric = { id: 7, name: "Count", steps: [{ action: "Add", expected: 2, simulated_actual: "2" }] };
  dir.write("test_cases.json", [...CASES, numeric]);
  dir.write(
    "Bugs.json",
    `\uFEFF// ours\r\n[${JSON.stringify(BUGS[0])},\r\n{"id": 2, "title": "500", "severity": "Low", "x": 1},]`,
  );
  await using lab = await spawnLab(["--qa-data", dir.path]);
  await using client = await overHttp(lab);
  assert.equal((await client.data("run_test_case", { case_id: "T-1" })).status, "fail");
  assert.equal((await client.data("run_test_case", { case_id: "7" })).status, "pass");
  assert.match(await client.error("run_test_case", { case_id: "TC-001" }), /no test case/);
  assert.deepEqual((await client.data("search_bug_db", { keyword: "500" })).matches, [
    BUGS[0],
    { id: "2", title: "500", description: "", severity: "low", status: "", component: "" },
  ]);
});

Deno.test("a tool whose file is absent says so, and never answers from the samples", async () => {
  for (
    const [file, content, tool, args, message] of [
      ["bugs.json", BUGS, "run_test_case", { case_id: "TC-001" }, /has no test_cases\.json/],
      ["test_cases.json", CASES, "search_bug_db", { keyword: "coupon" }, /has no bugs\.json/],
    ]
  ) {
    using dir = tempDir();
    dir.write(file, content);
    await using lab = await startLab({ port: 0, quiet: true, tools: ["qa"], qaData: dir.path });
    const { result } = await post(lab.mcpUrl, ...stateless("tools/call", { name: tool, arguments: args }));
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, message);
  }
});

Deno.test("bad data is refused with its file, line and column", async () => {
  const bug = { id: "B", title: "t", severity: "low" };
  for (
    const [file, content, message] of [
      [
        "bugs.json",
        [{ ...bug, severity: "urgent" }],
        /bugs\.json:5:17: \[0\]\.severity is "urgent": expected one of/,
      ],
      ["bugs.json", [bug, bug], /bugs\.json:8:11: the id "B" is already used at .*bugs\.json:3:11/],
      ["bugs.json", { bugs: [] }, /bugs\.json:1:1: .*expected a list of bugs/],
      ["bugs.json", "[\n{]", /bugs\.json:2:2: /],
      ["test_cases.json", [{ id: "T", name: "n", steps: [] }], /:5:14: .*at least one step/],
      [
        "test_cases.json",
        [{ id: "T", name: "n", steps: [{ action: "a", expected: "e" }] }],
        /:6:7: \[0\]\.steps\[0\]\.simulated_actual is missing/,
      ],
      ["cases.json", [], /holds neither test_cases\.json nor bugs\.json/],
    ]
  ) {
    using dir = tempDir();
    dir.write(file, content);
    await assert.rejects(startLab({ port: 0, tools: ["qa"], qaData: dir.path }), {
      name: "UserError",
      message,
    });
  }
});

Deno.test("a path that is no folder exits 2, with nothing on stdout", async () => {
  for (const [path, message] of [["nowhere", /no such folder/], ["fixtures/qa/bugs.json", /not a folder/]]) {
    const { code, stdout, stderr } = await runCli(["serve", "--stdio", "--qa-data", path]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});
