import assert from "node:assert/strict";
import { LiveDiagnosis } from "../diagnosis/live.ts";
import { longRows } from "../scripts/bench/long-session.ts";
import { withoutRequestMedia } from "../trace/request-media.ts";
import { decodeRound } from "../wires/decode.ts";

const ROWS = await longRows({ rounds: 1, tools: 2 });
const IMAGE = "iVBORw0K".repeat(2 ** 17);

for (const api of ["chat", "responses", "messages", "gemini", "ollama"]) {
  Deno.test(`${api}: a request without its images is the same round, and one that holds them as text stays whole`, async () => {
    const row = (await longRows({ api, rounds: 1, tools: 2, screenshotBytes: 2000 })).at(-1);
    row.request.body = row.request.body.replace(/[\w+/]{1500,}=*/, IMAGE);
    const short = withoutRequestMedia(JSON.stringify(row), row);
    assert.ok(row.request.body.length > IMAGE.length && short.length < 100_000);
    assert.deepEqual(decodeRound(JSON.parse(short)), decodeRound(row));

    const body = JSON.stringify({ messages: [{ role: "user", content: row.request.body }] });
    const line = JSON.stringify({ ...row, request: { ...row.request, body } });
    assert.ok(withoutRequestMedia(line, row) === line);
  });
}

Deno.test("a live turn waits longer for a call after a request of many megabytes", async () => {
  const asked = ROWS.slice(0, 4);
  const time = Date.parse(asked[3].at);
  for (const [length, waits] of [[1000, false], [30e6, true]]) {
    const ids = [];
    const live = new LiveDiagnosis(({ diagnosis }) => ids.push(diagnosis.antipattern_id));
    live.allowFor(length, time);
    for (const row of asked) await live.add(structuredClone(row));
    for (const [seconds, expected] of [[20, waits ? [] : ["MCP_NOT_CALLED"]], [40, ["MCP_NOT_CALLED"]]]) {
      live.allowFor(0, time + seconds * 1000);
      await live.advance(time + seconds * 1000);
      assert.deepEqual(ids, expected);
    }
  }
});
