import assert from "node:assert/strict";
import { listen, misfit, rpcError } from "./support/sdk-misfits.ts";
import { serveSdk } from "./support/sdk-server.ts";

const SDK_STDIO = [Deno.execPath(), "run", "-A", "tests/support/sdk-server.ts"];

async function run(program, args) {
  const { code, stdout, stderr } = await new Deno.Command(program, { args }).output();
  return { code, out: new TextDecoder().decode(stdout), err: new TextDecoder().decode(stderr) };
}
const lab = (...args) => run(Deno.execPath(), ["run", "-A", "main.ts", ...args]);
const handshake = (...args) => run("sh", ["scripts/handshake.sh", ...args]);

Deno.test("list shows signatures, and with --json one document of all that the server has", async () => {
  await using server = serveSdk();
  const { out } = await lab("list", server.url);
  assert.match(out, /^sdk-one 1.2.3, protocol 2025-11-25\n/);
  assert.match(out, /echo\(code: string, year\?: integer, tags\?: array\)\n +Repeats its input/);
  const document = JSON.parse(
    (await lab("list", "--json", SDK_STDIO.map((word) => `'${word}'`).join(" "))).out,
  );
  assert.deepEqual(document.server, { name: "sdk-one", version: "1.2.3", instructions: "Be brief." });
  assert.deepEqual([document.tools, document.prompts, document.resources].map(([one]) => one.name), [
    "echo",
    "greet",
    "notes",
  ]);
});

Deno.test("call types values by the schema and tags the call as direct", async () => {
  const { code, out } = await lab(
    "call",
    "--stdio",
    "echo",
    "code=14109",
    "year=2024",
    'tags=["a"]',
    "--",
    ...SDK_STDIO,
  );
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(out), {
    args: { code: "14109", year: 2024, tags: ["a"] },
    _meta: { source: "direct" },
  });
});

Deno.test("a tool error, a JSON-RPC error and an incomplete list exit 1", async () => {
  await using sdk = serveSdk();
  const mistyped = await lab("call", sdk.url, "echo", "code=1", "year=soon", "--json");
  assert.deepEqual([mistyped.code, JSON.parse(mistyped.out).isError], [1, true]);
  const { fetch } = misfit({
    "tools/list": () => ({ tools: [{ name: "search" }], nextCursor: "a" }),
    "tools/call": ({ id }) => rpcError(id, -32602),
  });
  await using server = listen(fetch);
  const unknown = await lab("call", server.url, "serch", "--json");
  assert.deepEqual([unknown.code, JSON.parse(unknown.out).error.code], [1, -32602]);
  assert.match(unknown.err, /Did you mean "search"/);
  const stuck = await lab("list", server.url, "--json");
  assert.deepEqual([stuck.code, JSON.parse(stuck.out).tools], [1, [{ name: "search" }]]);
});

Deno.test("headers are sent, long integers keep their digits, and escapes never reach the terminal", async () => {
  const result =
    '{"content":[{"type":"text","text":"\\u001b[2Jhi"}],"structuredContent":{"id":9007199254740993}}';
  const { fetch, seen } = misfit({
    "tools/call": ({ id }) => new Response(`{"id":${id},"result":${result}}`),
  });
  let bodies = "";
  await using server = listen(async (request) => (bodies += await request.clone().text(), fetch(request)));
  const json = await lab(
    "call",
    server.url,
    "t",
    "n:=9007199254740995",
    "--json",
    "-H",
    "A: 1",
    "--header",
    "B:x: y",
  );
  assert.match(json.out, /9007199254740993/);
  assert.match(bodies, /"n":9007199254740995/);
  assert.deepEqual([...new Set(seen.map(({ headers }) => `${headers.get("a")} ${headers.get("b")}`))], [
    "1 x: y",
  ]);
  assert.equal((await lab("call", server.url, "t")).out, "\\u001b[2Jhi\n");
});

Deno.test("bad usage exits 2 before the server hears anything", async () => {
  const { fetch, seen } = misfit();
  await using server = listen(fetch);
  for (
    const [args, message] of [
      [["list"], /Give the server/],
      [["list", server.url.slice("http://".length)], /Did you mean "http:/],
      [["list", server.url, "--", "true"], /not both/],
      [["list", server.url, "-H", "Bearer abc"], /Header 1 is not in the form/],
      [["call", server.url, "a=1"], /tool's name/],
      [["call", server.url, "t", "a:={"], /"a" is not JSON/],
    ]
  ) {
    const { code, out, err } = await lab(...args);
    assert.deepEqual([code, out], [2, ""]);
    assert.match(err, message);
  }
  assert.equal(seen.length, 0);
});

Deno.test("the curl handshake passes, fails on a tool error, and ends its session either way", async () => {
  await using server = serveSdk();
  const good = await handshake(server.url, "echo", '{"code":"1"}');
  assert.deepEqual([good.code, good.err], [0, ""]);
  const bad = await handshake(server.url, "echo");
  assert.deepEqual([bad.code, bad.err], [1, "FAILED: echo reported an error\n"]);
  assert.equal(server.sessions.size, 0);
});
