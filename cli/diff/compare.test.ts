import assert from "node:assert/strict";
import { tempDir } from "../../tests/support/process.ts";
import { compareSources } from "./compare.ts";
import { readSource } from "./sides.ts";

Deno.test("the servers of a recording are compared one by one, and never as one server", async () => {
  using dir = tempDir();
  const search = (required = []) => ({
    name: "search",
    inputSchema: { type: "object", properties: { q: { type: "string" } }, required },
  });
  const recording = (name, wiki) =>
    dir.write(name, {
      recorded: true,
      servers: [{ label: "shop", tools: [search(), { name: "buy" }] }, { label: "wiki", tools: [wiki] }],
    });
  const [older, newer] = [recording("old.json", search()), recording("new.json", search(["q"]))];
  const wiki = dir.write("wiki.json", { tools: [search()] });
  const diff = async (a, b, server) =>
    (await compareSources(await readSource(a, server), await readSource(b, server), {})).changes
      .map(({ level, server, name }) => [level, server, name]);

  assert.deepEqual(await diff(older, newer), [["breaking", "wiki", "search"]]);
  assert.deepEqual(await diff(older, newer, "shop"), []);
  assert.deepEqual(await diff(`${older}#wiki`, wiki), []);
  assert.deepEqual(await diff(older, wiki, "wiki"), []);
  await assert.rejects(diff(older, wiki), /several servers: shop, wiki\. Choose one/);
  await assert.rejects(diff(`${older}#wik`, wiki), /no server "wik"\. The servers are: shop, wiki/);
});
