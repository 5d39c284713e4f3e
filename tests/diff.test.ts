import assert from "node:assert/strict";
import { parseExact } from "../base/exact-json.ts";
import { compareCalls } from "../mock/diff/calls.ts";
import { compareOffers } from "../mock/diff/catalogs.ts";
import { offerOfMock, offerOfServer } from "../mock/diff/offers.ts";
import { recordedIn } from "../mock/diff/recorded.ts";
import { diffJunit, diffText } from "../mock/diff/render.ts";
import { reportOf } from "../mock/diff/report.ts";
import { compareResults } from "../mock/diff/results.ts";
import { dataFile } from "../base/data-file.ts";
import { mockFrom } from "../mock/server/load.ts";
import { replay } from "./support/record.ts";

const mockOf = (value) => mockFrom(dataFile(value, () => "m")).mock;
const tool = (name, readOnlyHint, rest) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint },
  ...rest,
});
const said = (text) => ({
  content: [{ type: "text", text: typeof text === "string" ? text : JSON.stringify(text) }],
});
const lines = (changes) =>
  changes.map(({ level, name, path, message }) => [level, name, path, message].filter(Boolean).join(" "));

const OLD = {
  tools: [
    tool("get_user", true),
    tool("peek", true),
    tool("sum", false, { description: "a", outputSchema: { type: "object" } }),
  ],
  prompts: [{ name: "greet", arguments: [{ name: "who" }] }],
  resources: [{ uri: "a://1", mimeType: "text/plain" }, { uri: "a://2" }],
  resourceTemplates: [{ uriTemplate: "a://x/{id}", name: "x" }],
};

Deno.test("breaks are told apart from additions and rewordings, for all that a server offers", async () => {
  const newer = {
    tools: [tool("sum", false, { description: "b" }), tool("peek", false), tool("get_users", true)],
    prompts: [{ name: "greet", arguments: [{ name: "who", required: true }, { name: "how" }] }],
    resources: [{ uri: "a://1", mimeType: "application/json" }],
    resourceTemplates: [{ uriTemplate: "a://x/{key}", name: "x" }],
  };
  const { changes } = await compareOffers(offerOfMock(mockOf(OLD)), offerOfMock(mockOf(newer)));
  assert.deepEqual(lines(reportOf({}, changes, {}).changes), [
    'breaking get_user is gone (renamed to "get_users"?)',
    "breaking peek was read-only, and now writes",
    "breaking sum no longer has an output schema",
    "breaking greet arguments.who is now required",
    'breaking a://1 mimeType: "text/plain" → "application/json"',
    "breaking a://2 is gone",
    "compatible get_users is new",
    "compatible greet arguments.how is new",
    "reworded sum description",
  ]);
});

Deno.test("a server equals its own file, in any order", async () => {
  await using server = await replay({ mock: { ...OLD, tools: OLD.tools.toReversed() } });
  assert.deepEqual(
    (await compareOffers(offerOfMock(mockOf(OLD)), await offerOfServer(server, []))).changes,
    [],
  );
});

Deno.test("results are compared without what changes by itself", () => {
  const compare = (was, ...lives) =>
    lines(compareResults({ result: said(was) }, lives.map((live) => ({ result: said(live) }))).findings);
  const uuid = () => crypto.randomUUID();
  assert.deepEqual(
    compare({ id: uuid(), at: "2020-01-01T00:00:00Z", tookMs: 3 }, {
      id: uuid(),
      at: "2026-02-02T10:00:00.5Z",
      tookMs: 9,
    }),
    [],
  );
  assert.deepEqual(compare("load 1 of 5", "load 2 of 5", "load 3 of 5"), []);
  assert.match(compare("load 1 of 5", "load 2 of 6", "load 3 of 6").join(), /^breaking/);
  assert.deepEqual(compare({ n: 1, total: 5 }, { n: 2, total: 6 }, { n: 3, total: 6 }), [
    "breaking text.total 5 → 6",
  ]);
  assert.deepEqual(compare({ a: [1, 2], b: 1 }, { a: [2, 1], c: 1 }), [
    "compatible text.a is in another order",
    "breaking text.b is gone",
    "compatible text.c is new",
  ]);
  assert.match(compare("born 1990-01-01", "born 1990-01-02").join(), /^breaking/);
  assert.match(compare({ created_at: 1 }, { created_at: "1" }).join(), /^breaking/);
  assert.match(compare(parseExact('{"id":9007199254740993}'), { id: 9007199254740992 }).join(), /^breaking/);
  assert.deepEqual(compare("as of 1700000000", `as of ${Math.round(Date.now() / 1000)}`), []);
  assert.match(compare("order 1700000000", "order 1700000001").join(), /^breaking/);
  assert.deepEqual(compare({ blob: btoa("made at 9:09:55 AM") }, { blob: btoa("made at 9:10:02 AM") }), []);
  assert.match(compare({ blob: btoa("a") }, { blob: btoa("b") }).join(), /^breaking/);
  const failed = { result: { ...said("no"), isError: true } };
  assert.deepEqual(lines(compareResults({ result: said("yes") }, [failed]).findings), [
    'breaking now fails: "no"',
  ]);
});

Deno.test("--calls calls only what the live server marks read-only, or the user names", async () => {
  const exact = (name, text, rest) => ({ tool: name, exact: true, result: said(text), ...rest });
  const recording = mockOf({
    recorded: true,
    tools: [tool("list"), tool("add"), tool("peek", true), tool("get_plain", true), tool("find")],
    rules: [
      exact("list", "empty", { unless: ["add"] }),
      exact("list", "one", { requires: ["add"] }),
      exact("add", "ok", { sets: "add" }),
      exact("peek", "x"),
      exact("get_plain", "x"),
      exact("find", "notes.md", { arguments: { pattern: "notes" } }),
      exact("find", "x", { arguments: { token: { $exists: true } } }),
    ],
  });
  async function run(allow) {
    const tools = [
      tool("list", true),
      tool("add", false),
      tool("peek", false),
      tool("get_plain"),
      tool("find", true),
    ];
    const rules = [
      { tool: "add", setState: "added", text: "ok" },
      { tool: "list", state: "start", text: "empty" },
      { tool: "list", text: "two" },
      { tool: "find", text: "nothing" },
    ];
    await using server = await replay({ mock: { tools, rules } });
    const called = new Set();
    const spy = { ...server, callTool: (name, args) => (called.add(name), server.callTool(name, args)) };
    const found = await compareCalls(recordedIn(recording), spy, { tools, allow, secrets: [] });
    return { ...found, called: [...called].sort() };
  }
  const careful = await run([]);
  assert.deepEqual(careful.called, ["find", "list"]);
  assert.deepEqual(lines(careful.changes), ['breaking find pattern=notes text "notes.md" → "nothing"']);
  assert.deepEqual(careful.calls.skipped.map(({ name }) => name.split(" ")[0]), [
    "add",
    "peek",
    "get_plain",
    "find",
  ]);
  const allowed = await run(["add"]);
  assert.deepEqual(allowed.called, ["add", "find", "list"]);
  assert.equal(lines(allowed.changes).at(-1), 'breaking list text "one" → "two"');
  await assert.rejects(run(["ad"]), /--allow names "ad".*"add"/);
});

Deno.test("a name stays text in the terminal and in XML, and --strict fails on what is undecided", () => {
  const changes = [{ level: "undecided", kind: "tool", name: "<a>\n✗ \x1b", path: "", message: "x & y" }];
  assert.equal(reportOf({}, changes, {}).ok, true);
  const report = reportOf({ old: "a", new: "b" }, changes, { strict: true });
  assert.equal(report.ok, false);
  assert.match(diffText(report, []), /\? tool <a> ✗ \\u001b: x & y$/);
  assert.match(
    diffJunit(report, [], true),
    /errors="1"[^]*name="tool &lt;a&gt;[^]*<error message="undecided: x &amp; y"/,
  );
});
