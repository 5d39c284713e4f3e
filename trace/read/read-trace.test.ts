import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { tempDir } from "../../tests/support/process.ts";
import { jsonl, readContent, rowAt } from "../../tests/support/traces.ts";
import { idsOf } from "./ids.ts";
import { parseLine } from "./parse-line.ts";
import { readTrace, readTraces } from "./read-trace.ts";

const ROWS = [rowAt(0, { tool: "横浜", later_field: 1 }), rowAt(1, { tool: "b" })];

Deno.test("a file reads the same with a BOM, CRLF or CR, comments, no last newline, or as UTF-16", async () => {
  const text = jsonl(ROWS);
  const utf16 = Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const forms = [
    text,
    `\uFEFF${text}`,
    text.trimEnd(),
    text.replaceAll("\n", "\r"),
    `# a\n\n${text}`.replaceAll("\n", "\r"),
    `# a\n\n // b\n${text}\n`,
    utf16,
    Buffer.from(utf16).swap16(),
  ];
  for (const form of forms) {
    const { rows, warnings } = await readContent(form);
    assert.deepEqual([rows, warnings], [ROWS, []]);
  }
});

Deno.test("lines that end in CR alone keep their numbers", async () => {
  const { positions, warnings } = await readContent(
    jsonl([ROWS[0], "{torn", ROWS[1]]).replaceAll("\n", "\r"),
  );
  assert.deepEqual(positions, [1, 3]);
  assert.match(warnings[0], /t:2: it is torn/);
});

Deno.test("a trace that is not UTF-8 is said not to be", async () => {
  const text = jsonl([ROWS[1], rowAt(2, { tool: "café" }), rowAt(3, { tool: "thé" })]);
  const { warnings } = await readContent(Buffer.from(text, "latin1"));
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /t:2: .*not UTF-8/);
  await assert.rejects(readContent(Buffer.from(text, "utf16le")), /t:1: this is not UTF-8/);
});

Deno.test("a log torn in the middle of a character loses only that row", async () => {
  const whole = Buffer.from(jsonl(ROWS));
  const torn = whole.subarray(0, whole.indexOf("横") + 1);
  const { rows, warnings } = await readContent(Buffer.concat([torn, Buffer.from("\n"), whole, torn]));
  assert.deepEqual(rows, ROWS);
  assert.deepEqual(warnings.map((warning) => /t:(\d): it is torn/.exec(warning)?.[1]), ["1", "4"]);
});

Deno.test("torn, foreign, too deep and newer lines are reported by line and skipped", async () => {
  const deep = `{"v":1,"event":"x","result":${"[".repeat(5000)}${"]".repeat(5000)}}`;
  const { positions, warnings } = await readContent(
    jsonl([
      'ol":"a"}',
      ROWS[0],
      { event: "login", level: "info" },
      "[1]",
      deep,
      { v: 2 },
      ROWS[1],
      '{"v":1,"at',
    ]),
  );
  assert.deepEqual(positions, [2, 7]);
  const expected = [
    /t:1: .*not JSON/,
    /t:3: .*not a trace row/,
    /t:4/,
    /t:5: .*deeper/,
    /t:6: .*format 2.*Upgrade/,
    /t:8: .*torn/,
  ];
  assert.equal(warnings.length, expected.length);
  expected.forEach((pattern, i) => assert.match(warnings[i], pattern));
});

Deno.test("a flood of bad lines gets ten warnings and a count", async () => {
  const { warnings } = await readContent(jsonl([ROWS[0], ...Array(500).fill("junk")]));
  assert.equal(warnings.length, 11);
  assert.equal(warnings[10], "t: skipped 500 lines in all.");
});

Deno.test("an empty file has no rows, but a missing file, a folder and other content are errors", async () => {
  assert.deepEqual((await readContent("")).rows, []);
  using dir = tempDir();
  const refused = (path, message) =>
    assert.rejects(Array.fromAsync(readTrace(path)), { name: "UserError", message });
  await refused(`${dir.path}/none`, /none: there is no such file/);
  await refused(dir.path, /folder/);
  await refused(dir.write("a.csv", "\na,b\n1,2\n"), /a\.csv:2: it is not JSON\. No line holds a row/);
  await refused(dir.write("new", jsonl([{ v: 3 }])), /format 3/);
});

Deno.test("the Python lab's three logs become redacted rows", async () => {
  const at = "2026-09-19T21:55:10.154082+09:00";
  const { rows: [call, stub, model, observation] } = await readContent(jsonl([
    { at, event: "tools/call", tool: "a", arguments: { password: "hunter2" }, outcome: "error", error: "no" },
    { at, tool: "b", meta: { chat_id: "c1" }, debug: { result_n: 1 } },
    {
      kind: "chat.completions",
      completion_id: "chatcmpl-1",
      call_ids: ["call_1"],
      chat_id: "c1",
      message_id: "m",
    },
    { at, source: "ui", verdict: "ANTIPATTERN", antipattern_id: "TIMEOUT", detail: "slow" },
  ]));
  assert.deepEqual([call.v, call.at, call.wire], [1, "2026-09-19T12:55:10.154082Z", "mcp"]);
  assert.deepEqual(call.arguments, { password: "[REDACTED]" });
  assert.deepEqual([stub.event, stub.chat_id, stub.debug.result_n], ["tools/call", "c1", 1]);
  assert.deepEqual([model.at, model.wire, model.debug.completion_id, model.call_ids], [
    "",
    "model",
    "chatcmpl-1",
    ["call_1"],
  ]);
  assert.deepEqual([observation.event, observation.error], ["observation", "TIMEOUT: slow"]);
});

Deno.test("a field of the wrong type is dropped, at any depth", () => {
  const row = parseLine(JSON.stringify(rowAt(0, {
    at: 5,
    tool: {},
    outcome: "fine",
    chat_id: 7,
    call_ids: ["a", null],
    request: { body: {}, headers: { "X-A": "1", b: 2 } },
    response: { status: "200", chunks: [[1, 2], [1]] },
    frames: [{ ms: 1 }, null],
  })));
  assert.deepEqual(row, {
    v: 1,
    at: "",
    event: "tools/call",
    wire: "mcp",
    chat_id: "7",
    call_ids: ["a"],
    request: { headers: { "x-a": "1" } },
    response: { chunks: [[1, 2]] },
    frames: [],
  });
});

Deno.test("whatever its fields hold, a row's ids are text", () => {
  const names = [
    "at",
    "chat_id",
    "id",
    "meta",
    "debug",
    "call_id",
    "traceparent",
    "call_ids",
    "request",
    "headers",
    "frames",
    "text",
  ];
  const fields = fc.object({ key: fc.constantFrom(...names), maxDepth: 2 });
  const start = fc.constantFrom({ v: 1, event: "responses" }, { tool: "a" }, { kind: "chat.completions" }, {
    verdict: "PASS",
  });
  fc.assert(
    fc.property(fields, start, (rest, known) => {
      const row = parseLine(JSON.stringify({ ...rest, ...known }));
      return typeof row.at === "string" && idsOf(row).every(({ value }) => typeof value === "string");
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("sources merge by time, and one with no times comes last", async () => {
  using dir = tempDir();
  const untimed = dir.write("u", jsonl([{ kind: "chat.completions" }]));
  const a = dir.write("a", jsonl([rowAt(0, { at: null }), rowAt(1), rowAt(3), rowAt(0, { at: null })]));
  const b = dir.write("b", jsonl([rowAt(0), rowAt(2), rowAt(4)]));
  const entries = await Array.fromAsync(readTraces([untimed, a, b, a]));
  assert.deepEqual(
    entries.map(({ source, position }) => source.at(-1) + position).join(),
    "b1,a1,a2,b2,a3,a4,b3,u1",
  );
});
