import assert from "node:assert/strict";
import { clientNamed } from "./clients.ts";
import { libreChat } from "./librechat.ts";
import { openWebUi } from "./open-webui.ts";

Deno.test("a client is found however its name is spelt, and a wrong name gets a hint", () => {
  for (const name of ["Open WebUI", "open-webui", "OWUI"]) {
    assert.equal(clientNamed(name, "doctor").id, "openwebui");
  }
  assert.equal(clientNamed("claude_desktop", "doctor").id, "claude-desktop");
  assert.throws(() => clientNamed("librchat", "doctor"), /Did you mean "librechat"/);
  assert.throws(() => clientNamed("constructor", "doctor"), /There is no client/);
});

Deno.test("a command is offered only the clients that have its part", () => {
  assert.throws(() => clientNamed("claude-desktop", "page"), /The clients are: openwebui, librechat\.$/);
});

Deno.test("only LibreChat cleans the server's name", () => {
  assert.equal(openWebUi.toolName("my lab", "find"), "my lab_find");
  assert.equal(libreChat.toolName("my lab.v2", "find"), "find_mcp_my_lab.v2");
});

Deno.test("LibreChat inlines references for all, collapses unions for Gemini, and keeps parameters named like keywords", () => {
  const size = { anyOf: [{ type: "null" }, { type: "integer", exclusiveMinimum: 0 }] };
  const schema = {
    $schema: "x",
    properties: { id: { $ref: "#/$defs/size" }, $filter: { const: "a" } },
    $defs: { size },
  };
  const sent = (provider) => libreChat.doctor.schemaFor(schema, provider);
  assert.deepEqual(sent("openai"), { properties: { id: size, $filter: { enum: ["a"] } } });
  assert.deepEqual(sent("gemini").properties.id, { type: "integer" });
});

Deno.test("references that loop or double at each level are cut off", () => {
  const $defs = { 40: { type: "object", properties: { again: { $ref: "#/$defs/40" } } } };
  for (let i = 0; i < 40; i++) {
    const next = { $ref: `#/$defs/${i + 1}` };
    $defs[i] = { type: "object", properties: { left: next, right: { ...next } } };
  }
  const sent = JSON.stringify(libreChat.doctor.schemaFor({ $ref: "#/$defs/0", $defs }, "openai"));
  assert.ok(sent.length < 200_000 && !sent.includes("$ref"));
});
