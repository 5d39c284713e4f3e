import assert from "node:assert/strict";
import { readTrace, startLab } from "../mod.ts";
import { eventually } from "./support/process.ts";
import { BOTH, events, handshake, post, rpc, send, stateless, traceOf } from "./support/wire.ts";

const TOOL = "find_municipalities";
const CALL = { name: TOOL, arguments: { query: "Yokohama" } };

const labWith = (faults, more = {}) => startLab({ mock: { faults, ...more } });

/** A function that sends a request and gives the raw response. */
async function caller(url, era = "session", accept = BOTH) {
  const session = era === "session" ? await handshake(url) : undefined;
  let id = 10;
  return (method = "tools/call", params = CALL, init) => {
    const [body, headers] = session
      ? [rpc(method, params, ++id), session.headers]
      : stateless(method, params, { id: ++id });
    return send(url, body, { ...headers, accept }, init);
  };
}

const jsonOf = (text) => JSON.parse(/^data: (.*)$/m.exec(text)?.[1] ?? text);
const replyOf = async (response) => jsonOf(await (await response).text());
const faultedRow = (url) =>
  eventually(async () => (await traceOf(url)).find((row) => row.fault && row.event !== "pending"));

/** Each fault's options, and what the client must see of it. */
const ON_THE_WIRE = {
  delay: [
    { ms: 30 },
    ({ text, row }) => assert.deepEqual(jsonOf(text).result.structuredContent.result, row.result),
  ],
  toolError: [{ message: "Boom" }, ({ text }) => {
    const { isError, content } = jsonOf(text).result;
    assert.deepEqual([isError, content[0].text], [true, "Boom"]);
  }],
  rpcError: [{ code: -32001, message: "No", data: [1] }, ({ text }) => {
    assert.deepEqual(jsonOf(text).error, { code: -32001, message: "No", data: [1] });
  }],
  httpStatus: [{ status: 429, retryAfter: 0 }, ({ response }) => {
    assert.deepEqual([response.status, response.headers.get("retry-after")], [429, "0"]);
  }],
  unauthorized: [{}, ({ response }) => {
    assert.equal(response.status, 401);
    assert.match(response.headers.get("www-authenticate"), /^Bearer/);
  }],
  expiredSession: [{}, ({ response }) => assert.equal(response.status, 404)],
  droppedStream: [{}, ({ broken, text, row }) => {
    assert.deepEqual([broken, row.cut, row.outcome, row.result], [true, "server_closed", "error", undefined]);
    assert.match(text, /"jsonrpc"/);
  }],
  truncatedJson: [{}, ({ text, row }) => {
    assert.throws(() => jsonOf(text), SyntaxError);
    assert.deepEqual([row.outcome, row.result], ["error", undefined]);
  }],
  invalidResult: [
    {},
    ({ text }) => assert.deepEqual(jsonOf(text).result.structuredContent, { result: "invalid" }),
  ],
  structuredOnly: [{}, ({ text }) => {
    const { content, structuredContent } = jsonOf(text).result;
    assert.deepEqual([content, structuredContent.result[0].name], [[], "Yokohama"]);
  }],
  changedTools: [{}, ({ text }) => assert.match(text, /Unknown tool/)],
};

for (const [fault, [options, check]] of Object.entries(ON_THE_WIRE)) {
  Deno.test(`${fault} meets the second call in each era and framing, and its row holds the wire`, async () => {
    await using lab = await labWith([{ tool: TOOL, call: 2, fault, ...options }]);
    for (const era of ["session", "stateless"]) {
      for (const [framing, accept] of [["sse", BOTH], ["json", "application/json"]]) {
        const base = `${lab.url}/scope/${era}-${framing}`;
        const call = await caller(`${base}/mcp`, era, accept);
        assert.equal((await replyOf(call())).result.isError, false);
        const response = await call();
        let [text, broken] = ["", false];
        const decoder = new TextDecoder();
        try {
          for await (const chunk of response.body) text += decoder.decode(chunk, { stream: true });
        } catch {
          broken = true;
        }
        const row = await faultedRow(base);
        assert.deepEqual([row.fault, row.response.status, row.response.body], [fault, response.status, text]);
        assert.equal(broken, fault === "droppedStream");
        check({ response, text, broken, row });
        if (fault === "changedTools") continue;
        const after = await replyOf((await caller(`${base}/mcp`, era, accept))());
        assert.equal(after.result.isError, false);
      }
    }
  });
}

async function errorsIn(url, count) {
  const call = await caller(url, "stateless");
  const messages = [];
  while (messages.length < count) messages.push((await replyOf(call())).error?.message ?? "-");
  return messages.join("");
}

Deno.test("the first fault that is due wins, and each counts every call", async () => {
  await using lab = await labWith([
    { call: [2, 4], fault: "rpcError", message: "a" },
    { tool: TOOL, call: [2, 3], fault: "rpcError", message: "b" },
    { tool: "find_stations", fault: "rpcError", message: "c" },
    { fault: "delay", ms: 1 },
  ]);
  assert.equal(await errorsIn(lab.mcpUrl, 5), "-aba-");
});

Deno.test("a seed picks the same calls in every scope, and another seed picks others", async () => {
  const fault = { rate: 0.3, fault: "rpcError", message: "x" };
  await using lab = await labWith([{ ...fault, seed: 1 }]);
  await using other = await labWith([{ ...fault, seed: 2 }]);
  const picked = await errorsIn(lab.mcpUrl, 100);
  assert.equal(await errorsIn(`${lab.url}/scope/b/mcp`, 100), picked);
  assert.notEqual(await errorsIn(other.mcpUrl, 100), picked);
  const count = picked.replaceAll("-", "").length;
  assert.ok(count > 15 && count < 45, picked);
});

Deno.test("a fault that a test adds counts from then on, in its scope, until a reset", async () => {
  await using lab = await startLab();
  const base = `${lab.url}/scope/a`;
  const admin = async (path, body) => assert.ok((await post(`${base}/_lab/${path}`, body)).status < 300);
  await errorsIn(`${base}/mcp`, 2);
  await admin("faults", { call: [1, 3], fault: "rpcError", message: "x" });
  assert.equal(await errorsIn(lab.mcpUrl, 2), "--");
  assert.equal(await errorsIn(`${base}/mcp`, 2), "x-");
  await admin("reset", {});
  assert.equal(await errorsIn(`${base}/mcp`, 3), "---");
});

Deno.test("an expired session stays ended and loses its stream, while others go on", async () => {
  await using lab = await labWith([{ call: 1, fault: "expiredSession" }]);
  const [session, other] = [await handshake(lab.mcpUrl), await handshake(lab.mcpUrl)];
  const stream = await session.listen();
  assert.equal((await session.request("tools/call", CALL)).status, 404);
  assert.equal(await stream.next(), undefined);
  assert.equal((await session.request("ping")).status, 404);
  assert.equal((await other.request("tools/call", CALL)).result.isError, false);
});

Deno.test("a hang ends when the client cancels or hangs up, and when the lab stops", async () => {
  await using lab = await labWith([{ fault: "hang" }]);
  const rows = async (scope) => (await traceOf(`${lab.url}/scope/${scope}`)).filter((row) => row.fault);
  const urlOf = (scope) => `${lab.url}/scope/${scope}/mcp`;
  const hanging = (scope) => eventually(async () => (await rows(scope))[0]?.event === "pending");
  const cutOf = (scope) => eventually(async () => (await rows(scope))[1]?.cut);

  async function hangUp(era) {
    const abort = new AbortController();
    const answer = replyOf((await caller(urlOf(era), era))("tools/call", CALL, { signal: abort.signal }));
    await hanging(era);
    abort.abort();
    await assert.rejects(answer);
    assert.equal(await cutOf(era), "client_closed");
  }
  async function cancel() {
    const { headers } = await handshake(urlOf("cancel"));
    const answer = post(urlOf("cancel"), rpc("tools/call", CALL, 5), headers);
    await hanging("cancel");
    const cancelled = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 5 } };
    await post(urlOf("cancel"), cancelled, headers);
    assert.deepEqual([(await answer).messages, await cutOf("cancel")], [[], "cancelled"]);
  }
  async function hangUpAfterLargeRequest() {
    const call = await caller(urlOf("large"), "session", "application/json");
    const response = await call("tools/call", { ...CALL, padding: "x".repeat(300_000) });
    await response.body.cancel();
    assert.equal(await cutOf("large"), "client_closed");
  }
  const left = post(urlOf("stop"), ...stateless("tools/call", CALL));
  await Promise.all([hangUp("session"), hangUp("stateless"), hangUpAfterLargeRequest(), cancel()]);
  await lab.close();
  assert.match((await left).error.message, /shutting down/);
});

Deno.test("a changed tool list is announced once, and holds for lists and calls in its scope alone", async () => {
  const add = [{ name: "fresh", outputExample: { ok: 1 } }, { name: TOOL, description: "Reworded." }];
  await using lab = await labWith([{
    method: "ping",
    fault: "changedTools",
    remove: ["find_stations"],
    add,
  }]);
  const url = `${lab.url}/scope/a/mcp`;
  const [session, outsider] = [await handshake(url), await handshake(lab.mcpUrl)];
  const stream = await session.listen();
  const listening = events(
    await send(url, ...stateless("subscriptions/listen", { notifications: { toolsListChanged: true } })),
  );
  await listening.next();
  await session.request("ping");
  await session.request("ping");
  assert.equal((await listening.next()).method, "notifications/tools/list_changed");

  const listed = async (who) =>
    Object.fromEntries((await who.request("tools/list")).result.tools.map((tool) => [tool.name, tool]));
  const tools = await listed(session);
  assert.deepEqual(tools.fresh, { name: "fresh", inputSchema: { type: "object", properties: {} } });
  assert.deepEqual([tools.find_stations, tools[TOOL].description], [undefined, "Reworded."]);
  assert.deepEqual(JSON.parse((await session.call("fresh")).result.content[0].text), { ok: 1 });
  assert.match((await session.request("tools/call", CALL)).text, /14109/);
  assert.match((await session.call("find_stations")).text, /Unknown tool/);
  assert.deepEqual(["fresh", "find_stations"].map(Object.hasOwn.bind(null, await listed(outsider))), [
    false,
    true,
  ]);

  await session.end();
  assert.equal((await stream.next()).method, "notifications/tools/list_changed");
  assert.equal(await stream.next(), undefined);
  await listening.close();
});

Deno.test("a dropped call has done its work, and a refused one has not", async () => {
  await using lab = await labWith([{ call: 1, fault: "httpStatus" }, { call: 2, fault: "droppedStream" }], {
    tools: [{ name: "next" }],
    rules: ["one", "two", "three"].map((text) => ({ tool: "next", times: 1, text })),
  });
  const session = await handshake(lab.mcpUrl);
  assert.equal((await session.call("next")).status, 503);
  await assert.rejects(session.call("next"));
  assert.equal((await session.call("next")).result.content[0].text, "two");
});

Deno.test("a stream that has begun can be dropped: a call with progress, and a subscription", async () => {
  const faults = [{ fault: "droppedStream" }, { method: "subscriptions/listen", fault: "droppedStream" }];
  await using lab = await startLab({ mock: { faults }, tools: ["conformance"] });
  const call = { name: "test_tool_with_progress", _meta: { progressToken: 1 } };
  const responses = [
    await (await caller(lab.mcpUrl))("tools/call", call),
    await send(lab.mcpUrl, ...stateless("subscriptions/listen", { notifications: {} })),
  ];
  for (const stream of responses.map(events)) {
    await assert.rejects(async () => {
      for (let message; (message = await stream.next());) assert.ok(message.method);
    }, TypeError);
  }
});

Deno.test("damage falls on a whole batch, and no row claims a reply that was not sent", async () => {
  await using lab = await labWith([{ call: 1, fault: "truncatedJson" }, { call: 2, fault: "httpStatus" }]);
  const { headers } = await handshake(lab.mcpUrl, { revision: "2025-03-26" });
  const batch = [rpc("ping", {}, 5), rpc("tools/call", CALL, 6)];
  const text = await (await send(lab.mcpUrl, batch, headers)).text();
  assert.equal((await faultedRow(lab.url)).response.body, text);
  assert.equal((await post(lab.mcpUrl, batch, headers)).status, 503);
  const rows = (await traceOf(lab.url)).filter((row) => row.batch);
  assert.deepEqual(rows.map((row) => row.outcome), ["error", "error", "error", "error"]);
});

Deno.test("a fault that cannot work is refused, with the remedy", async () => {
  for (
    const [fault, message] of [
      [{ fault: "hnag" }, /Did you mean "hang"/],
      [{ fault: "hang", ms: 5 }, /hang takes no options/],
      [{ fault: "hang", call: 1, rate: 0.5 }, /not both/],
      [{ fault: "hang", call: 0 }, /call is 0/],
      [{ fault: "hang", method: "tool/list" }, /Did you mean "tools\/list"/],
      [{ fault: "toolError", method: "tools/list" }, /only tools\/call/],
      [{ fault: "httpStatus", retryAfter: "1\r\nX: y" }, /seconds, or an HTTP date/],
      [{ fault: "changedTools" }, /needs "remove" or "add"/],
    ]
  ) await assert.rejects(labWith([fault]), message);
});

Deno.test("a result whose content is no list is an error in its row", async () => {
  const mock = { tools: [{ name: "ping" }], faults: [{ tool: "ping", fault: "invalidResult" }] };
  await using lab = await startLab({ mock });
  await (await handshake(lab.mcpUrl)).call("ping", {});
  const rows = await Array.fromAsync(readTrace(lab.url));
  const { outcome, error } = rows.find(({ event }) => event === "tools/call");
  assert.deepEqual([outcome, error], ["error", "The content of the result is not a list."]);
});
