import assert from "node:assert/strict";
import { startLab } from "../mod.ts";
import { eventually, labCommand, runCli, tempDir } from "./support/process.ts";
import { handshake, post, stateless } from "./support/wire.ts";

const names = (tools) => tools.map(({ name }) => name);
const tool = (name, description) => ({
  name,
  description,
  inputSchema: { type: "object", properties: { n: { type: "integer" } } },
  outputSchema: { type: "object" },
  outputExample: { from: name },
});

async function open(url) {
  const session = await handshake(url);
  return {
    listed: async () => (await session.request("tools/list")).result.tools,
    search: async (args) => (await session.call("catalog_search", args)).result,
    found: async (query) =>
      names((await session.call("catalog_search", { query })).result.structuredContent.tools),
    run: async (name, args) => (await session.call("catalog_call", { name, arguments: args })).result,
    session,
  };
}

Deno.test("catalog_search gives whole listed definitions within exactly the budget", async () => {
  await using lab = await startLab({ tools: ["inventory"], search: true });
  const { listed, search } = await open(lab.mcpUrl);
  const all = await listed();
  assert.equal(all.length, 251);
  const query = "count invoices";
  const { tools, chars } = (await search({ query, max_chars: 1e6, k: 3 })).structuredContent;
  assert.deepEqual([tools.length, tools[0].name, chars], [3, "count_invoices", JSON.stringify(tools).length]);
  assert.deepEqual(tools, tools.map(({ name }) => all.find((listed) => listed.name === name)));
  assert.deepEqual((await search({ query, max_chars: chars, k: 3 })).structuredContent, { tools, chars });
  assert.deepEqual(
    (await search({ query, max_chars: chars - 1, k: 3 })).structuredContent.tools,
    tools.slice(0, 2),
  );
  const none = await search({ query, max_chars: 2 });
  assert.deepEqual(none.structuredContent, { tools: [], chars: 2 });
  assert.match(none.content[1].text, /count_invoices, was left out/);
  for (const bad of [{ query: " " }, { query, k: 0 }, { query, max_chars: 1 }]) {
    assert.equal((await search(bad)).isError, true);
  }
  const modern = await post(
    lab.mcpUrl,
    ...stateless("tools/call", { name: "catalog_search", arguments: { query } }),
  );
  assert.equal(modern.result.structuredContent.tools[0].name, "count_invoices");
});

Deno.test("search-only lists two tools, and catalog_call checks arguments as a direct call does", async () => {
  for (const strict of [false, true]) {
    await using lab = await startLab({ tools: ["inventory"], searchOnly: true, strict });
    const { listed, run, session } = await open(lab.mcpUrl);
    assert.deepEqual(names(await listed()), ["catalog_search", "catalog_call"]);
    assert.deepEqual((await run("count_orders")).structuredContent, { count: 4 });
    assert.equal((await run("list_orders", { limit: "1" })).isError, strict);
    assert.match((await run("get_order", {})).content[0].text, /"id" is missing/);
    assert.match((await run("get_ordr", {})).content[0].text, /nearest tools are: get_order/);
    assert.equal((await session.call("count_orders", {})).result.isError, true);
  }
});

Deno.test("search follows a reload, in Japanese and Chinese too", async () => {
  using dir = tempDir();
  const file = dir.write("mock.json", { tools: [tool("weather", "明日の天気予報を調べます")] });
  await using lab = await startLab({ files: [file], searchOnly: true });
  const { found, run } = await open(lab.mcpUrl);
  assert.deepEqual(await found("東京の天気"), ["weather"]);
  dir.write("mock.json", { tools: [tool("stocks", "查询股票价格")] });
  await eventually(async () => (await found("股票多少钱")).includes("stocks"));
  assert.deepEqual(await found("東京の天気"), []);
  assert.deepEqual((await run("stocks", {})).structuredContent, { from: "stocks" });
});

Deno.test("a scope's rules and faults reach the tools behind search, and no other scope", async () => {
  await using lab = await startLab({ tools: ["inventory"], searchOnly: true });
  const scope = lab.scope("a");
  const add = async (section, entries) => {
    const { status, text } = await post(`${scope.url}/_lab/${section}`, entries);
    assert.ok(status < 300, text);
  };
  await add("rules", [{ tool: "get_order", arguments: { id: "X" }, data: { id: "ruled" } }]);
  await add("faults", [
    { fault: "toolError", tool: "count_orders", message: "planted" },
    { fault: "changedTools", add: [tool("feed_penguins", "Feeds them.")], remove: ["list_orders"] },
  ]);
  const [mine, other] = [await open(scope.mcpUrl), await open(lab.mcpUrl)];
  assert.deepEqual((await mine.run("get_order", { id: "X" })).structuredContent, { id: "ruled" });
  assert.equal((await mine.run("count_orders")).content[0].text, "planted");
  assert.deepEqual([await mine.found("penguin"), await other.found("penguin")], [["feed_penguins"], []]);
  assert.deepEqual((await mine.run("feed_penguins")).structuredContent, { from: "feed_penguins" });
  assert.ok(!(await mine.found("list orders")).includes("list_orders"));
  assert.deepEqual(names(await mine.listed()), ["catalog_search", "catalog_call"]);
  assert.deepEqual((await other.run("count_orders")).structuredContent, { count: 4 });
});

Deno.test("the search command agrees with the tool on stdio, and on a paged server that doctor walks", async () => {
  await using lab = await startLab({ tools: ["inventory"], search: true, pageSize: 40 });
  const served = labCommand("serve", "--stdio", "--tools", "inventory", "--search");
  const query = "find alerts that mention disk";
  const [builtIn, remote, called, doctor] = (await Promise.all([
    runCli(["search", query, "--tools", "inventory", "--json"]),
    runCli(["search", query, lab.mcpUrl, "--json"]),
    runCli(["call", "--json", "catalog_search", `query=${query}`, "--", ...served]),
    runCli(["doctor", lab.mcpUrl, "--provider", "anthropic", "--json"]),
  ])).map(({ stdout }) => JSON.parse(stdout));
  assert.deepEqual(remote, builtIn);
  assert.deepEqual({ tools: builtIn.tools, chars: builtIn.chars }, called.structuredContent);
  assert.equal(builtIn.tools[0].name, "search_alerts");
  assert.ok(builtIn.tokens.saved > 0.9 * builtIn.tokens.catalog);
  assert.deepEqual([doctor.ok, doctor.tools, doctor.pages], [true, 251, 7]);
});

Deno.test("the search command reads mock files, and refuses bad usage", async () => {
  using dir = tempDir();
  const file = dir.write("mock.json", { tools: [tool("a", "Feeds \x1b[2Jpenguins"), tool("b", "Other")] });
  const [good, ...bad] = await Promise.all([
    runCli(["search", "feeds", file]),
    runCli(["search", "open", "tickets"]),
    runCli(["search", "x", "--max-chars", "1"]),
  ]);
  assert.match(good.stdout, /^1\. a\n.*\\u001b[^]*1 of 2 tools[^]*\d+ tokens saved/);
  assert.deepEqual([good.code, ...bad.map(({ code }) => code)], [0, 2, 2]);
  assert.match(bad[0].stderr, /put the query in quotes/);
});
