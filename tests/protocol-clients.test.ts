import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { connect } from "../mcp/client/connect.ts";
import { eventually, labCommand } from "./support/process.ts";
import { ANSWERS, CAPABLE, protocolLab } from "./support/protocol.ts";

const MODERN = "2026-07-28";
const WATCHED = "test://watched-resource";
const HEARD = ["notifications/tools/list_changed", "notifications/resources/updated"];

/** `old` and `new` say which eras the client can speak. */
const CLIENTS = {
  "sdk 1.x": { v1: true, old: true },
  "client 2.x": { old: true },
  "client 2.x auto": { mode: "auto", old: true, new: true },
  "client 2.x pinned": { mode: { pin: MODERN }, new: true },
};

/** Version 1 names a method by its schema. */
const SCHEMAS = {
  "elicitation/create": types.ElicitRequestSchema,
  "sampling/createMessage": types.CreateMessageRequestSchema,
  "roots/list": types.ListRootsRequestSchema,
  [HEARD[0]]: types.ToolListChangedNotificationSchema,
  [HEARD[1]]: types.ResourceUpdatedNotificationSchema,
};

async function clientOf({ v1, mode }, wire, revisions) {
  const client = new (v1 ? OldClient : Client)({ name: "test", version: "1" }, {
    capabilities: CAPABLE,
    versionNegotiation: mode && { mode },
  });
  const key = (method) => v1 ? SCHEMAS[method] : method;
  const heard = new Set();
  for (const [method, answer] of Object.entries(ANSWERS)) client.setRequestHandler(key(method), () => answer);
  for (const method of HEARD) client.setNotificationHandler(key(method), () => void heard.add(method));
  const lab = wire === "HTTP" ? await protocolLab({ revisions }) : undefined;
  const [command, ...args] = labCommand(
    "serve",
    "--stdio",
    "--tools",
    "conformance",
    ...revisions ? ["--revisions", revisions.join()] : [],
  );
  const env = Deno.env.has("DENO_DIR") ? { DENO_DIR: Deno.env.get("DENO_DIR") } : undefined;
  const transport = lab
    ? new (v1 ? OldHttp : StreamableHTTPClientTransport)(new URL(lab.mcpUrl))
    : new (v1 ? OldStdio : StdioClientTransport)({ command, args, env, stderr: "ignore" });
  return {
    client,
    heard,
    connect: () => client.connect(transport),
    async text(name, args = {}, options = {}) {
      const result = await client.callTool(
        { name, arguments: args },
        ...v1 ? [undefined, options] : [options],
      );
      assert.notEqual(result.isError, true, result.content[0].text);
      return result.content[0].text;
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      await lab?.close();
    },
  };
}

for (const wire of ["HTTP", "stdio"]) {
  for (const [name, kind] of Object.entries(CLIENTS)) {
    Deno.test(`${name} uses every feature over ${wire}`, async () => {
      await using peer = await clientOf(kind, wire);
      const { client, text, heard } = peer;
      await peer.connect();
      if (!kind.v1) assert.equal(client.getNegotiatedProtocolVersion(), kind.new ? MODERN : "2025-11-25");
      assert.ok((await client.listTools()).tools.some((tool) => tool.name === "test_mirrored_headers"));
      const args = { region: " 世界", priority: 3, options: { verbose: true } };
      assert.deepEqual(JSON.parse(await text("test_mirrored_headers", args)), args);
      assert.match(await text("test_input_required_result_multiple_inputs"), /Ada.*Paris.*project/);
      assert.match(await text("test_input_required_result_multi_round"), /step1.*step2/);
      assert.match(await text("test_reconnection"), /completed/);
      assert.match(
        (await client.getPrompt({ name: "test_input_required_result_prompt" })).messages[0].content.text,
        /Ada/,
      );
      assert.match((await client.readResource({ uri: "test://template/7/data" })).contents[0].text, /ID: 7/);
      const ref = { type: "ref/prompt", name: "test_prompt_with_arguments" };
      assert.deepEqual(
        (await client.complete({ ref, argument: { name: "arg1", value: "t" } })).completion.values,
        ["test"],
      );

      const abort = new AbortController();
      await assert.rejects(
        text("test_tool_with_progress", {}, {
          signal: abort.signal,
          onprogress: () => abort.abort("seen enough"),
        }),
        /seen enough/,
      );

      if (kind.new) await client.listen({ toolsListChanged: true, resourceSubscriptions: [WATCHED] });
      else await client.subscribeResource({ uri: WATCHED });
      await text("test_trigger_tool_change");
      await text("test_trigger_resource_update");
      await eventually(() => heard.size === HEARD.length);
    });

    for (const [era, revision] of [["old", "2024-11-05"], ["new", MODERN]]) {
      Deno.test(`${name} ${kind[era] ? "works with" : "fails clearly on"} a server of ${revision} alone over ${wire}`, async () => {
        await using peer = await clientOf(kind, wire, [revision]);
        if (!kind[era]) return await assert.rejects(peer.connect(), /2026-07-28/);
        await peer.connect();
        if (!kind.v1) assert.equal(peer.client.getNegotiatedProtocolVersion(), revision);
        assert.match(await peer.text("test_simple_text"), /simple text/);
      });
    }
  }
}

Deno.test("the lab's client gives the advice about a missing token once", async () => {
  await using lab = await protocolLab({ token: "secret" });
  await assert.rejects(connect({ url: lab.mcpUrl }), ({ message }) => {
    assert.match(
      message,
      /HTTP 401 \(.*"Authorization: Bearer TOKEN"\)\. Add that header with -H\. If [^`]*`[^`]* login \S+`\.$/,
    );
    return true;
  });
});
