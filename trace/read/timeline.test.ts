import assert from "node:assert/strict";
import * as fc from "fast-check";
import { tempDir } from "../../tests/support/process.ts";
import { jsonl, rowAt } from "../../tests/support/traces.ts";
import { parseLogLine } from "./compose-log.ts";
import { sortLines } from "./sort.ts";
import { timeline } from "./timeline.ts";

Deno.test("traces and container logs are ordered by real time, across offsets and precisions", async () => {
  using dir = tempDir();
  const trace = dir.write(
    "t",
    jsonl([
      rowAt(3, { tool: "6" }),
      rowAt(1, { tool: "2" }),
      { at: "2026-01-01T09:00:02+09:00", tool: "5" },
    ]),
  );
  const compose = dir.write(
    "c",
    jsonl([
      "web-1  | 2026-01-01T00:00:01.000000002Z 3",
      "web-1  | 4",
      "web-1  | 2025-12-31T19:00:03.5-05:00 7",
      "\x1b[36mdb-1   | \x1b[0m2026-01-01T00:00:00.999999999Z 1",
      { at: "2026-01-01T00:00:04Z", source: "docker-compose", container: "db-1", message: "8" },
    ]),
  );
  const untimed = dir.write("u", jsonl([{ kind: "chat.completions", user: "9" }]));
  const warnings = [];
  const render = ({ row, message }) => message ?? row.tool ?? row.user;
  const lines = await Array.fromAsync(
    timeline([untimed, trace, compose], render, { warn: (text) => warnings.push(text) }),
  );
  assert.equal(lines.join(""), "123456789");
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /u gives no times/);
});

Deno.test("a log line has its service and level", () => {
  assert.deepEqual(parseLogLine('open-webui-2 | 2026-01-01T00:00:00Z {"msg":"no error","level":"warn"}'), {
    at: "2026-01-01T00:00:00.000000000Z",
    service: "open-webui",
    container: "open-webui-2",
    level: "WARNING",
    message: '{"msg":"no error","level":"warn"}',
  });
  assert.equal(parseLogLine('{"v":1,"error":"a | b'), undefined);
});

Deno.test("credentials are removed from log lines", () => {
  const forms = [
    "Authorization: Bearer X",
    "authorization: Basic X",
    "OPENAI_API_KEY=X",
    "{'api_key': 'a X'}",
    '{"password":"X"}',
    "Cookie: a=1; b=X",
    "key sk-Xabcdef",
    "postgres://lab:X@db/x",
    "GET /?token=X",
  ];
  for (const form of forms) {
    const { message } = parseLogLine(`a-1 | ${form.replace("X", "hunter")}`);
    assert.ok(!message.includes("hunter") && message.includes("[REDACTED]"), message);
  }
  const harmless = "prompt_tokens=12 task-scheduler started";
  assert.equal(parseLogLine(`a-1 | ${harmless}`).message, harmless);
});

Deno.test("sorting lines equals a stable sort in memory", async () => {
  const line = fc.tuple(
    fc.constantFrom("a", "b", "c", "~"),
    fc.string({ unit: fc.constantFrom("x", " ", "横", "\0"), maxLength: 4, size: "max" }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 1000, size: "max" }), async (lines) => {
      const expected = lines.toSorted(([a], [b]) => a.charCodeAt(0) - b.charCodeAt(0)).map(([, text]) =>
        text
      );
      assert.deepEqual(await Array.fromAsync(sortLines(ReadableStream.from(lines))), expected);
    }),
    { seed: 1, numRuns: 20 },
  );
});
