import assert from "node:assert/strict";
import { reportJunit, reportText } from "../mock/verify/render.ts";
import { EXPECTATION } from "../mock/verify/schema.ts";
import { verify } from "../mock/verify/verify.ts";
import { startLab } from "../mod.ts";
import { runCli, tempDir } from "./support/process.ts";
import { ANSWERS, CAPABLE, protocolLab } from "./support/protocol.ts";
import { handshake } from "./support/wire.ts";

function call(second, tool, args = {}, more = {}) {
  const at = new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
  return { v: 1, at, event: "tools/call", wire: "mcp", id: `r${second}`, tool, arguments: args, ...more };
}
const pending = (row) => ({ ...row, event: "pending", awaiting: row.event, outcome: "pending" });
const linesOf = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function check(expectations, sources) {
  const located = expectations.map((one, i) => ({ ...EXPECTATION.parse(one), source: `mock.yaml:${i + 1}` }));
  return verify(located, sources);
}

async function checkRows(expectations, ...traces) {
  using dir = tempDir();
  return await check(expectations, traces.map((rows, i) => dir.write(`${i}.jsonl`, linesOf(rows))));
}

const statuses = (report) => report.expectations.map(({ status }) => status);

Deno.test("each kind of expectation passes and fails where it should", async () => {
  const rows = [
    call(1, "get", { id: 7, full: true }),
    call(2, "close", { id: 7 }),
    call(3, "get", { id: 8 }),
  ];
  const pairs = [
    [{ called: "get" }, { called: "open" }],
    [{ called: "get", times: 2 }, { called: "get", times: 1 }],
    [{ called: "open", times: 0 }, { called: "get", times: 3 }],
    [{ called: "get", atLeast: 2 }, { called: "get", atLeast: 3 }],
    [{ called: "open", atMost: 1 }, { called: "get", atMost: 1 }],
    [{ called: "get", arguments: { id: 7 } }, { called: "get", arguments: { id: 7 }, exact: true }],
    [{ notCalled: "get", arguments: { id: { $gt: 8 } } }, {
      notCalled: "get",
      arguments: { id: { $gt: 7 } },
    }],
    [{ order: ["get", "close", "get"] }, { order: ["close", "close"] }],
    [{ order: ["get", "get"] }, { order: [{ tool: "get", arguments: { id: 8 } }, "close"] }],
  ];
  assert.deepEqual(statuses(await checkRows(pairs.flat(), rows)), pairs.flatMap(() => ["passed", "failed"]));
});

Deno.test("order is that in which calls began, across traces", async () => {
  const expect = [{ order: ["slow", "other", "quick"] }, { order: ["quick", "slow"] }];
  const report = await checkRows(expect, [call(3, "quick"), call(1, "slow")], [call(2, "other")]);
  assert.deepEqual(statuses(report), ["passed", "failed"]);
});

Deno.test("a call counts once: pending and ended, never ended, or in two traces", async () => {
  const rows = [pending(call(1, "a")), pending(call(2, "b")), call(1, "a")];
  const expect = [{ called: "a", times: 1 }, { called: "b", times: 1 }];
  assert.ok((await checkRows(expect, rows)).ok);
  assert.ok((await checkRows(expect, rows, rows)).ok);
});

Deno.test("a call that is repeated with the client's answers counts once", async () => {
  await using lab = await protocolLab({}, {
    asks: async (context) => void await context.ask({ roots: { method: "roots/list" } }),
  });
  const request = await lab.speak("2026-07-28", CAPABLE);
  const { requestState } = (await request("tools/call", { name: "asks" })).result;
  await request("tools/call", {
    name: "asks",
    requestState,
    inputResponses: { roots: ANSWERS["roots/list"] },
  });
  assert.ok((await check([{ called: "asks", times: 1 }], [lab.url])).ok);
});

Deno.test("a failure shows the nearest call and the path that differs", async () => {
  const rows = [call(1, "get", { id: 1, by: { name: "x" } }), call(2, "get", { id: 7, by: { name: "y" } })];
  const expect = [{ called: "get", arguments: { id: 7, by: { name: "z" } } }, { called: "gett" }];
  const text = reportText(await checkRows(expect, rows));
  assert.match(text, /Nearest: get .*0\.jsonl:2\)\n +arguments\.by\.name: expected "z", got "y"/);
  assert.match(text, /Did you mean "get"\?/);
});

Deno.test("a miss is a call that no rule or fixture fits, or an unknown tool, in its own scope", async () => {
  const mock = {
    tools: [{ name: "ruled" }, { name: "fixed" }],
    rules: [{ tool: "ruled", arguments: { id: 1 }, error: "A planned error is no miss." }],
    sequence: [{ tool: "fixed", input: { id: 1 }, output: {} }],
  };
  await using lab = await startLab({ mock });
  const calls = [["ruled", 2], ["fixed", 2], ["absent", 1], ["ruled", 1], ["fixed", 1]];
  const found = [];
  for (const [i, [tool, id]] of calls.entries()) {
    const url = `${lab.url}/scope/${i}/mcp`;
    await (await handshake(url)).call(tool, { id });
    found.push((await check([{ noMisses: true }], [url])).ok);
  }
  assert.deepEqual(found, [false, false, false, true, true]);
});

Deno.test("dropped rows leave open whatever they could change", async () => {
  await using lab = await startLab({ traceMb: 0.05, mock: { tools: [{ name: "first" }, { name: "more" }] } });
  const session = await handshake(lab.mcpUrl);
  await session.call("first");
  for (let i = 0; i < 30; i++) await session.call("more", { padding: "x".repeat(2000) });
  const expect = [{ notCalled: "first" }, { called: "first" }, { called: "more" }, { notCalled: "more" }];
  assert.deepEqual(statuses(await check(expect, [lab.url])), [
    "inconclusive",
    "inconclusive",
    "passed",
    "failed",
  ]);
});

Deno.test("any text stays text, in JUnit XML and in the terminal", async () => {
  const odd = `<a b="c">&]]>\x00\x1b[2J\ud800\uffff\n✓ forged`;
  const report = await checkRows([{ notCalled: odd }], [call(1, odd, { [odd]: odd })]);
  const xml = reportJunit(report, odd);
  assert.deepEqual(
    xml.match(/<[^\s>]*/g).join(""),
    [
      "<?xml<testsuites<testsuite<testcase<failure",
      "</failure</testcase</testsuite</testsuites",
    ].join(""),
  );
  assert.doesNotMatch(xml, /[^\t\n\x20-\ud7ff\ue000-\ufffd]|&(?!amp;|lt;|gt;|quot;)|\]\]>/u);
  assert.doesNotMatch(reportText(report), /^✓/m);
  assert.ok(!reportText(report).includes("\x1b"));
});

Deno.test("the command exits 0, 1 or 2, and never passes for want of something to check", async () => {
  using dir = tempDir();
  const trace = dir.write("trace.jsonl", linesOf([call(1, "get")]));
  const [good, bad] = ["put", "get"].map((tool) =>
    dir.write(`${tool}.yaml`, `expect:\n  - notCalled: ${tool}\n`)
  );
  const junit = `${dir.path}/reports/results.xml`;
  const [passed, failed, ...refused] = await Promise.all([
    [good, trace],
    [bad, trace, "--json", "--junit", junit],
    [dir.write("none.yaml", "expect: []"), trace],
    [good, dir.write("empty.jsonl", "")],
    [good, trace, "--junit", trace],
    [dir.write("two.yaml", "expect:\n  - { called: a, notCalled: b }"), trace],
  ].map((args) => runCli(["verify", ...args])));

  assert.deepEqual([passed.code, failed.code, ...refused.map(({ code }) => code)], [0, 1, 2, 2, 2, 2]);
  assert.match(passed.stdout, /✓ put is not called .*put\.yaml:2/);
  assert.deepEqual(statuses(JSON.parse(failed.stdout)), ["failed"]);
  assert.match(Deno.readTextFileSync(junit), /tests="1" failures="1" errors="0"/);
  const reasons = [/no expectations/, /no MCP traffic/, /also an input/, /two\.yaml:2:\d+: .*of its own/];
  refused.forEach(({ stdout, stderr }, i) => assert.match(stdout + stderr, reasons[i]));
});

Deno.test("an expectation that holds for a name which the trace does not list gets a warning", async () => {
  const body = JSON.stringify({ id: 1, result: { tools: [{ name: "close_issue" }, { name: "get_issue" }] } });
  const listing = { v: 1, event: "tools/list", wire: "mcp", response: { body } };
  const expectations = [{ notCalled: "close_isue" }, { notCalled: "get_issue" }, { called: "x", times: 0 }];
  assert.deepEqual((await checkRows(expectations, [listing, call(1, "close_issue")])).warnings, [
    'mock.yaml:1: the trace lists no tool "close_isue". Did you mean "close_issue"?',
    'mock.yaml:3: the trace lists no tool "x".',
  ]);
  assert.deepEqual((await checkRows(expectations, [call(1, "close_issue")])).warnings, []);
});
