import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startLab } from "../mod.ts";
import { eventually, spawnLab } from "./support/process.ts";
import { handshake, post, rpc, traceOf } from "./support/wire.ts";

const FIXTURE = { MCP_TOOLCALL_LAB_WIKIPEDIA_FIXTURE: "fixtures/wikipedia/yokohama_extract.json" };
const YOKOHAMA = { code: "14109", name: "Yokohama", prefecture: "Kanagawa" };

async function sdkClient(url) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

const DRIVERS = {
  "raw fetch": async (url) => {
    const session = await handshake(url);
    return {
      list: async () => (await session.request("tools/list")).result.tools,
      call: async (name, args) => (await session.call(name, args)).result,
      [Symbol.asyncDispose]: session.end,
    };
  },
  "the SDK client": async (url) => {
    const client = await sdkClient(url);
    return {
      list: async () => (await client.listTools()).tools,
      call: (name, args) => client.callTool({ name, arguments: args }),
      [Symbol.asyncDispose]: () => client.close(),
    };
  },
};

for (const [name, connect] of Object.entries(DRIVERS)) {
  Deno.test(`the default tools, through ${name}`, async (t) => {
    await using lab = await spawnLab([], { env: FIXTURE });
    await using client = await connect(lab.mcpUrl);
    const rowsOf = async (tool, args) => (await client.call(tool, args)).structuredContent.result;
    const errorOf = async (tool, args) => {
      const result = await client.call(tool, args);
      assert.equal(result.isError, true);
      assert.equal(lab.rows().findLast((row) => row.event === "tools/call").error, result.content[0].text);
      return result.content[0].text;
    };

    await t.step("each has described parameters, an output schema and annotations", async () => {
      const tools = await client.list();
      assert.deepEqual(tools.map((tool) => tool.name), [
        "find_municipalities",
        "find_transaction_prices",
        "find_stations",
        "fetch_wikipedia_section",
        "fetch_wikipedia_article",
      ]);
      for (const tool of tools) {
        assert.equal(tool.outputSchema.type, "object");
        assert.equal(tool.annotations.readOnlyHint, true);
        for (const property of Object.values(tool.inputSchema.properties)) assert.ok(property.description);
      }
    });
    await t.step("rows come as text and as structured content", async () => {
      const result = await client.call("find_municipalities", { query: "  KANAgawa " });
      assert.deepEqual(result.structuredContent, { result: [YOKOHAMA] });
      assert.equal(result.content[0].text, JSON.stringify([YOKOHAMA]));
      assert.deepEqual(await rowsOf("find_stations", { municipality_code: "12207" }), [{
        name: "Matsudo",
        line: "JR Joban",
      }]);
      const [section] = await rowsOf("fetch_wikipedia_section", { title: "Yokohama", heading: "Geography" });
      assert.equal(section.heading_markdown, "## Geography");
    });
    await t.step("no rows is a success", async () => {
      for (const query of ["", "14109", "横浜"]) {
        const { content, structuredContent, isError } = await client.call("find_municipalities", { query });
        assert.deepEqual([content, structuredContent, isError], [[{ type: "text", text: "[]" }], {
          result: [],
        }, false]);
      }
      assert.equal(lab.rows().findLast((row) => row.event === "tools/call").outcome, "empty");
    });
    await t.step("an unknown tool names the nearest", async () => {
      assert.match(
        await errorOf("find_station", {}),
        /Unknown tool: "find_station".*nearest tools are: find_stations,/,
      );
    });
    await t.step("a bad argument is named, with what came and what is wanted", async () => {
      assert.match(await errorOf("find_stations", {}), /"municipality_code" is missing: expected string/);
      assert.match(
        await errorOf("find_stations", { municipality_code: 14109 }),
        /"municipality_code" is 14109: expected string/,
      );
      assert.match(
        await errorOf("find_municipalities", { query: "a", qery: "b" }),
        /"qery" is not a parameter.*"query"/,
      );
      for (const year of [true, 2024.5, "abc", null]) {
        const text = await errorOf("find_transaction_prices", { municipality_code: "14109", year });
        assert.ok(text.includes(`"year" is ${JSON.stringify(year)}: expected integer`), text);
      }
    });
    await t.step("a numeric string passes for an integer, and the row keeps what was sent", async () => {
      const sent = { municipality_code: "14109", year: "2024" };
      assert.deepEqual(await rowsOf("find_transaction_prices", sent), [
        { ...sent, year: 2024, price_yen: 52000000, property_type: "condominium", source: "mock" },
      ]);
      const row = lab.rows().findLast((row) => row.event === "tools/call");
      assert.deepEqual([row.arguments, row.arguments_valid, row.outcome], [sent, false, "success"]);
    });
  });
}

Deno.test("strict turns coercion off, and unknownTool picks the form of the error", async () => {
  await using lab = await startLab({ strict: true, unknownTool: "error" });
  const session = await handshake(lab.mcpUrl);
  const { result } = await session.call("find_transaction_prices", {
    municipality_code: "14109",
    year: "2024",
  });
  assert.match(result.content[0].text, /"year" is "2024": expected integer/);
  assert.equal((await session.call("nope", {})).error.code, -32602);
});

Deno.test("a delayed tool times clients out, and the trace shows the wait", async () => {
  await using lab = await spawnLab([], { env: { MCP_TOOL_DELAY_SECONDS: "1.5" } });
  await using client = await sdkClient(lab.mcpUrl);
  const call = { name: "find_municipalities", arguments: { query: "Yokohama" } };
  await assert.rejects(client.callTool(call, undefined, { timeout: 200 }), /timed out/);
  const cancelled = await eventually(() => lab.rows().find((row) => row.event === "tools/call"));
  assert.deepEqual([cancelled.outcome, cancelled.cut], ["error", "cancelled"]);

  // Hanging up does not cancel a call in a session.
  const { headers } = await handshake(lab.mcpUrl);
  await assert.rejects(
    post(lab.mcpUrl, rpc("tools/call", call), headers, { signal: AbortSignal.timeout(200) }),
  );
  const late = await eventually(() =>
    lab.rows().find((row) => row.cut === "client_closed" && row.event === "tools/call")
  );
  assert.deepEqual(late.result, [YOKOHAMA]);
  assert.ok(late.duration_ms > 1400);
  const pending = lab.rows().find((row) => row.id === late.id);
  assert.deepEqual([pending.event, pending.awaiting, pending.tool], ["pending", "tools/call", call.name]);
});

Deno.test("the chat id comes from _meta, a header, the session, or is minted", async () => {
  await using lab = await startLab();
  const chatOf = async (session, options) => {
    await session.call("find_municipalities", { query: "x" }, options);
    const row = (await traceOf(lab.url)).at(-1);
    assert.equal(row.chat_id, row.debug.chat_id);
    return [row.debug.chat_id_source, row.chat_id, row.meta];
  };
  const first = await handshake(lab.mcpUrl);
  const [source, minted, meta] = await chatOf(first);
  assert.match(minted, /^chat_[0-9a-f]{24}$/);
  assert.deepEqual([source, meta], ["minted", undefined]);
  const both = { meta: { chat_id: "m", progressToken: 1 }, headers: { "x-chat-id": "h" } };
  assert.deepEqual(await chatOf(first, both), ["meta", "m", { chat_id: "m" }]);
  assert.deepEqual(await chatOf(first, { meta: { a: 1 }, headers: { "x-openwebui-chat-id": "h" } }), [
    "header",
    "h",
    { a: 1 },
  ]);
  assert.deepEqual(await chatOf(first), ["session", minted, undefined]);

  const second = await handshake(lab.mcpUrl);
  await chatOf(second, { headers: { "x-conversation-id": "kept" } });
  assert.deepEqual(await chatOf(second), ["session", "kept", undefined]);
});
