import assert from "node:assert/strict";
import { labCommand, runCli, tempDir } from "../support/process.ts";

Deno.test("diff takes files, commands and config entries, and exits 1 only on a break", async () => {
  using dir = tempDir();
  const write = (
    name,
    value,
  ) => (Deno.writeTextFileSync(`${dir.path}/${name}`, JSON.stringify(value)), `${dir.path}/${name}`);
  const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
  const older = write("old.json", { tools: [tool("a")], rules: [{ tool: "a", text: "1" }] });
  const newer = write("new.json", { tools: [tool("a"), tool("b")], rules: [{ tool: "a", text: "2" }] });
  const serve = (file) => labCommand("serve", "--stdio", "--quiet", file);
  const entry = ([command, ...args]) => ({ command, args });
  const config = write("mcp.json", { mcpServers: { one: entry(serve(older)), two: entry(serve(newer)) } });
  const fewer = write("less.json", { mcpServers: { one: entry(serve(newer)) } });
  const diff = (...args) => runCli(["diff", ...args]);

  assert.equal((await diff(older, newer)).code, 0);
  const back = await diff(
    `${config}#two`,
    serve(older).map((word) => `'${word}'`).join(" "),
    "--json",
    "--junit",
    `${dir.path}/out.xml`,
  );
  assert.equal(back.code, 1, back.stderr);
  assert.deepEqual(JSON.parse(back.stdout).changes, [{
    level: "breaking",
    kind: "tool",
    name: "b",
    path: "",
    message: "is gone",
  }]);
  assert.match(Deno.readTextFileSync(`${dir.path}/out.xml`), /tests="2" failures="1"/);
  assert.match((await diff(older, "--calls", "--", ...serve(newer))).stdout, /✗ call a\n +text: "1" → "2"/);
  assert.match((await diff(config, fewer)).stdout, /✗ server two: is gone[^]*\+ one: tool b: is new/);
  for (
    const [args, message] of [
      [[older], /Give two sides/],
      [[older, config], /several servers: one, two/],
      [[older, newer, "--calls"], /the server as NEW/],
      [[older, `${dir.path}/none.yaml`], /no such file/],
      [[older, newer, "--junit", older], /old\.json/],
    ]
  ) {
    const { code, stderr } = await diff(...args);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});
