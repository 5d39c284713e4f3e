import assert from "node:assert/strict";
import { diagnose } from "../../mod.ts";
import { longUpstream, sendLongSession } from "../../scripts/bench/long-session.ts";
import { start } from "../../scripts/bench/servers.ts";
import { MAIN } from "../../scripts/lab-command.ts";
import { tempDir } from "../support/process.ts";

Deno.test("a compact log holds a whole turn though its tap is killed twice and started again", async () => {
  const session = { rounds: 8, tools: 20 };
  using dir = tempDir();
  await using upstream = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, longUpstream(session));
  const [origin, log] = [`http://127.0.0.1:${upstream.addr.port}`, `${dir.path}/t.jsonl`];
  const args = [
    MAIN,
    "tap",
    "--mcp",
    `${origin}/mcp`,
    "--model",
    origin,
    "--log",
    log,
    "--compact",
    "--port",
  ];
  const startTap = () => start({ name: "tap", runtime: "deno", args }, false);
  let [tap, sent] = [await startTap(), 0];
  try {
    await sendLongSession(origin, session, async (request) => {
      // Before a request to the model, and before a call. Disposing of it sends SIGKILL.
      if ([8, 13].includes(++sent)) {
        await tap[Symbol.asyncDispose]();
        tap = await startTap();
      }
      const { method, headers, url } = request;
      const to = `http://127.0.0.1:${tap.port}${new URL(url).pathname}`;
      return fetch(to, { method, headers, body: await request.text() });
    });
  } finally {
    await tap[Symbol.asyncDispose]();
  }
  assert.equal(new Set(Deno.readTextFileSync(log).match(/"series":"\w+"/g)).size, 3);
  const turns = await diagnose(log, { warn: assert.fail });
  assert.deepEqual(turns.map(({ verdict, calls }) => [verdict, calls.length]), [["PASS", 8]]);
});
