import assert from "node:assert/strict";
import { eventually } from "./support/process.ts";
import { heldHandler, notification, protocolLab } from "./support/protocol.ts";
import { BOTH, events, handshake, post, rpc, send, stateless } from "./support/wire.ts";

const WATCHED = "test://watched-resource";
const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";
const HELD = { name: "held", _meta: { progressToken: "p" } };
const cancel = (requestId) => notification("notifications/cancelled", { requestId });

/** Sends a request and hangs up once its handler runs. */
async function hangUp(lab, held, body, headers) {
  const abort = new AbortController();
  const response = send(lab.mcpUrl, body, headers, { signal: abort.signal }).then((r) => r.text()).catch(
    () => {},
  );
  const context = await held.started;
  abort.abort();
  await response;
  return context;
}

for (
  const [state, accept, first] of [["before any byte", BOTH], [
    "mid-stream",
    BOTH,
    (context) => context.progress(1),
  ], ["on a JSON request", "application/json"]]
) {
  Deno.test(`hanging up ${state} cancels a stateless call`, async () => {
    const held = heldHandler(first);
    await using lab = await protocolLab({}, { held: held.handler });
    const context = await hangUp(lab, held, ...stateless("tools/call", HELD, { headers: { accept } }));
    const { outcome, cut } = await lab.row("held");
    assert.deepEqual([context.signal.aborted, outcome, cut], [true, "error", "client_closed"]);
  });

  Deno.test(`hanging up ${state} lets a session's call finish`, async () => {
    const held = heldHandler(first);
    await using lab = await protocolLab({}, { held: held.handler });
    const { headers } = await handshake(lab.mcpUrl);
    const context = await hangUp(lab, held, rpc("tools/call", HELD), { ...headers, accept });
    await eventually(() => context.link.incoming.exchange.cut);
    held.release();
    const { result, cut } = await lab.row("held");
    assert.deepEqual([context.signal.aborted, result, cut], [false, "done", "client_closed"]);
  });

  Deno.test(`a session cancels its own call ${state}, and no other session can`, async () => {
    const held = heldHandler(first);
    await using lab = await protocolLab({}, { held: held.handler });
    const [{ headers }, stranger] = [await handshake(lab.mcpUrl), await handshake(lab.mcpUrl)];
    const reply = post(lab.mcpUrl, rpc("tools/call", HELD, 5), { ...headers, accept });
    const { signal } = await held.started;
    for (const [id, as] of [[5, stranger.headers], ["5", headers], [undefined, headers]]) {
      assert.equal((await post(lab.mcpUrl, cancel(id), as)).status, 202);
    }
    assert.equal(signal.aborted, false);
    await post(lab.mcpUrl, cancel(5), headers);
    const { result, error } = await reply;
    assert.deepEqual([signal.aborted, result, error?.code], [
      true,
      undefined,
      accept === BOTH ? undefined : -32800,
    ]);
    assert.equal((await lab.row("held")).cut, "cancelled");
  });
}

Deno.test("ending a session cancels its calls and ends its streams", async () => {
  const held = heldHandler();
  await using lab = await protocolLab({}, { held: held.handler });
  const session = await handshake(lab.mcpUrl);
  const [stream, reply] = [await session.listen(), session.call("held")];
  const { signal } = await held.started;
  await session.end();
  assert.deepEqual([await stream.next(), (await reply).messages, signal.aborted], [undefined, [], true]);
});

Deno.test("a GET stream ends when its session expires", async () => {
  await using lab = await protocolLab();
  const { id } = lab.server.sessions.open("2025-11-25", {}, 1500);
  const get = () =>
    fetch(lab.mcpUrl, { headers: { "mcp-session-id": id }, signal: AbortSignal.timeout(10_000) });
  assert.match(await (await get()).text(), /: open/);
  assert.equal((await lab.row("stream")).outcome, "success");
  assert.match(await (await get()).text(), /it has expired/);
});

Deno.test("a session hears of lists, and of resources while it subscribes, on one stream only", async () => {
  await using lab = await protocolLab({ sessionTtl: 1e9 });
  const session = await handshake(lab.mcpUrl);
  const [older, stream] = [await session.listen(), await session.listen()];
  await session.call("test_trigger_resource_update");
  await session.request("resources/subscribe", { uri: WATCHED });
  await session.call("test_trigger_resource_update");
  await session.request("resources/unsubscribe", { uri: WATCHED });
  await session.call("test_trigger_resource_update");
  await (await handshake(`${lab.url}/scope/other/mcp`)).call("test_trigger_prompt_change");
  await session.call("test_trigger_tool_change");
  await session.end();
  assert.deepEqual((await stream.next()).params, { uri: WATCHED });
  assert.equal((await stream.next()).method, "notifications/tools/list_changed");
  assert.deepEqual([await stream.next(), await older.next()], [undefined, undefined]);
});

Deno.test("a GET stream resumes after its last event, for its own session alone", async () => {
  await using lab = await protocolLab();
  const session = await handshake(lab.mcpUrl, { revision: "2025-06-18" });
  const stream = await session.listen();
  await session.call("test_trigger_tool_change");
  await stream.next();
  await stream.close();
  assert.doesNotMatch(
    (await lab.row("stream")).response.body,
    /^data: $/m,
    "older clients get no empty event",
  );
  await session.call("test_trigger_prompt_change");
  const other = await (await handshake(lab.mcpUrl)).listen({ "last-event-id": stream.lastId });
  for (const id of ["junk", `${stream.lastId}0`]) {
    const refused = await session.listen({ "last-event-id": id });
    await refused.close();
    assert.equal(refused.status, 400, id);
  }
  const resumed = await session.listen({ "last-event-id": stream.lastId });
  await session.call("test_trigger_tool_change");
  assert.deepEqual([(await resumed.next()).method, (await resumed.next()).method], [
    "notifications/prompts/list_changed",
    "notifications/tools/list_changed",
  ]);
  assert.equal(
    (await other.next()).method,
    "notifications/tools/list_changed",
    "a new stream, with no replay",
  );
  await other.close();
  await resumed.close();
});

Deno.test("a call's stream resumes with what was missed, and says when nothing more will come", async () => {
  const held = heldHandler((context) => context.progress(1));
  await using lab = await protocolLab({}, { held: held.handler });
  const session = await handshake(lab.mcpUrl);
  const stream = events(await send(lab.mcpUrl, rpc("tools/call", HELD), session.headers));
  await stream.next();
  await stream.close();
  (await held.started).progress(2);
  held.release();
  await lab.row("held");
  const resumed = await session.listen({ "last-event-id": stream.lastId });
  assert.equal((await resumed.next()).params.progress, 2);
  assert.equal((await resumed.next()).result.content[0].text, "done");
  assert.equal(await resumed.next(), undefined);
  const again = await fetch(lab.mcpUrl, { headers: { ...session.headers, "last-event-id": resumed.lastId } });
  assert.deepEqual([await again.text(), again.status], ["", 204]);
});

Deno.test("only 2025-11-25 has its stream closed early, and the call's row still holds the result", async () => {
  await using lab = await protocolLab();
  for (const revision of ["2025-06-18", "2026-07-28"]) {
    assert.equal(
      (await (await lab.speak(revision))("tools/call", { name: "test_reconnection" })).result.isError,
      false,
    );
  }
  const session = await handshake(lab.mcpUrl);
  const { text } = await session.call("test_reconnection");
  const [, id] = /^id: (\S+)\nretry: \d+\ndata: \n\n$/.exec(text);
  const resumed = await session.listen({ "last-event-id": id });
  assert.equal((await resumed.next()).result.isError, false);
  assert.equal(await resumed.next(), undefined);
  const { outcome, cut } = await lab.row("test_reconnection");
  assert.deepEqual([outcome, cut], ["success", "server_closed"]);
});

Deno.test("a subscription hears only what it asked for, and ends with a result when the lab stops", async () => {
  await using lab = await protocolLab();
  const notifications = { promptsListChanged: true, resourceSubscriptions: [WATCHED] };
  const open = async (id) =>
    events(
      await send(
        lab.mcpUrl,
        ...stateless("subscriptions/listen", {
          notifications: { ...notifications, toolsListChanged: false, other: true },
        }, { id }),
      ),
    );
  const [stream, dropped] = [await open("s"), await open("d")];
  const _meta = { [SUBSCRIPTION]: "s" };
  assert.deepEqual(
    await stream.next(),
    notification("notifications/subscriptions/acknowledged", { _meta, notifications }),
  );
  await dropped.close();
  assert.equal((await lab.row("subscriptions/listen")).outcome, "success");
  const request = await lab.speak("2026-07-28");
  for (const what of ["tool_change", "prompt_change", "resource_update"]) {
    await request("tools/call", { name: `test_trigger_${what}` });
  }
  assert.deepEqual(await stream.next(), notification("notifications/prompts/list_changed", { _meta }));
  assert.deepEqual((await stream.next()).params, { _meta, uri: WATCHED });
  await lab.close();
  const { id, result } = await stream.next();
  assert.deepEqual([id, result.resultType, result._meta[SUBSCRIPTION], await stream.next()], [
    "s",
    "complete",
    "s",
    undefined,
  ]);
});
