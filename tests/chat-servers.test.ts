import assert from "node:assert/strict";
import { runCli } from "./support/process.ts";
import { call, calls, says, serveScripted } from "./support/scripted-model.ts";

const tool = (name, visibility) => ({ name, inputSchema: { type: "object" }, _meta: { ui: { visibility } } });

function serve(name, tools, content) {
  const called = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method, params } = await request.json();
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === "tools/call") called.push(params.name);
    const result = {
      initialize: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name, version: "1" },
      },
      "tools/list": { tools },
      "tools/call": { content: content ?? [{ type: "text", text: name }] },
    }[method];
    return Response.json({
      jsonrpc: "2.0",
      id,
      ...result ? { result } : { error: { code: -32601, message: "No" } },
    });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/mcp`,
    called,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

async function chat(servers, wanted) {
  await using model = serveScripted([
    calls(...wanted.map((name, i) => call(`c${i}`, name, "{}", i))),
    says("Done."),
  ]);
  const flags = servers.flatMap(({ url }) => ["--mcp", url]);
  const { stdout } = await runCli(["chat", "Go", ...flags, "--model", model.url, "--json"]);
  return { offered: model.requests[0].tools.map((one) => one.function.name), ...JSON.parse(stdout) };
}

Deno.test("chat offers the tools of every server, and sends a clashing name to the right one", async () => {
  await using a = serve("my notes", [tool("search"), tool("read"), tool("web__search")]);
  await using b = serve("web", [tool("search"), tool("open")]);
  const { offered, findings } = await chat([a, b], ["web__web__search", "read", "open", "web__search"]);
  assert.deepEqual(offered, ["my_notes__search", "read", "web__search", "web__web__search", "open"]);
  assert.deepEqual([a.called.sort(), b.called.sort(), findings], [
    ["read", "web__search"],
    ["open", "search"],
    [],
  ]);
});

Deno.test("servers of one name are told apart by their place", async () => {
  await using a = serve("same", [tool("search")]);
  await using b = serve("same", [tool("search")]);
  const { offered } = await chat([a, b], ["server2__search"]);
  assert.deepEqual([offered, a.called, b.called], [["server1__search", "server2__search"], [], ["search"]]);
});

Deno.test("a tool that is not visible to the model is neither offered nor run", async () => {
  await using a = serve("a", [tool("plain"), tool("both", ["app", "model"]), tool("poll", ["app"])]);
  const { offered, findings } = await chat([a], ["poll"]);
  assert.deepEqual([offered, a.called], [["plain", "both"], []]);
  assert.deepEqual(findings.map(({ kind }) => kind), ["unusable_call"]);
});

Deno.test("call prints a result whose content is no list of blocks, says so, and exits 1", async () => {
  for (const [content, problem] of [["hello", /not a list/], [["hello"], /item 1 is not an object/]]) {
    await using a = serve("a", [tool("t")], content);
    const { code, stdout, stderr } = await runCli(["call", a.url, "t"]);
    assert.equal(code, 1);
    assert.match(stdout, /hello/);
    assert.match(stderr, problem);
  }
});
