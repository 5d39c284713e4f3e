import assert from "node:assert/strict";
import { startLab } from "../mod.ts";
import { eventually } from "./support/process.ts";
import { handshake, post, rpc, traceOf } from "./support/wire.ts";

const ping = rpc("ping");

Deno.test("a session opens, answers and ends", async () => {
  await using lab = await startLab();
  const session = await handshake(lab.mcpUrl);
  assert.match(session.id, /^[\x21-\x7e]+$/);
  assert.deepEqual([session.initialized.status, session.initialized.text], [202, ""]);
  assert.deepEqual((await session.request("ping")).result, {});
  assert.equal((await session.request("tools/lst")).error.code, -32601);
  assert.equal(await session.end(), 200);
  const after = await session.request("ping");
  assert.equal(after.status, 404);
  assert.match(after.error.message, /it was ended/);
  assert.deepEqual((await traceOf(lab.url)).map((row) => [row.event, row.outcome, row.debug.session_id]), [
    ["initialize", "success", session.id],
    ["notifications/initialized", "success", session.id],
    ["ping", "success", session.id],
    ["tools/lst", "error", session.id],
    ["session/end", "success", session.id],
    ["ping", "error", session.id],
  ]);
});

Deno.test("a missing id is 400, and a forged or altered one is 404", async () => {
  await using lab = await startLab();
  const { id } = await handshake(lab.mcpUrl);
  assert.equal((await post(lab.mcpUrl, ping)).status, 400);
  for (
    const forged of [
      "x",
      ".",
      id.replace("2025-11-25", "2025-03-26"),
      `${id}A`,
      id.slice(0, -1),
      "a".repeat(5000),
    ]
  ) {
    const { status, error } = await post(lab.mcpUrl, ping, { "mcp-session-id": forged });
    assert.equal(status, 404);
    assert.match(error.message, /did not issue it/);
  }
});

Deno.test("a session expires", async () => {
  await using lab = await startLab({ sessionTtl: 0.05 });
  const { headers } = await post(lab.mcpUrl, rpc("initialize", { protocolVersion: "2025-11-25" }));
  const refused = await eventually(async () => {
    const reply = await post(lab.mcpUrl, ping, { "mcp-session-id": headers.get("mcp-session-id") });
    return reply.status === 404 && reply;
  });
  assert.match(refused.error.message, /expired/);
});

Deno.test("another instance with the same secret serves the session, under the same chat id", async () => {
  await using a = await startLab({ sessionSecret: "shared" });
  await using b = await startLab({ sessionSecret: "shared" });
  await using stranger = await startLab({ sessionSecret: "other" });
  const { headers } = await handshake(a.mcpUrl, { revision: "2025-03-26" });
  const call = rpc("tools/call", { name: "find_stations", arguments: { municipality_code: "14109" } });
  // A batch passes only where the id has carried its revision.
  for (const lab of [a, b]) assert.equal((await post(lab.mcpUrl, [call], headers)).result.isError, false);
  assert.equal((await traceOf(a.url)).at(-1).chat_id, (await traceOf(b.url)).at(-1).chat_id);
  assert.equal((await post(stranger.mcpUrl, call, headers)).status, 404);
});

Deno.test("the reply is SSE where Accept names it, and JSON otherwise", async () => {
  await using lab = await startLab();
  const { headers } = await handshake(`${lab.mcpUrl}/`);
  for (
    const [accept, type] of [
      ["text/event-stream", "text/event-stream"],
      ["application/json", "application/json"],
      ["application/json, text/event-stream;q=0", "application/json"],
      ["*/*", "application/json"],
    ]
  ) {
    const reply = await post(lab.mcpUrl, ping, { ...headers, accept });
    assert.deepEqual([reply.headers.get("content-type"), reply.result], [type, {}]);
  }
});
