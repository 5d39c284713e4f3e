import assert from "node:assert/strict";
import { formatPath } from "../../base/json.ts";
import { functionTools } from "../request-parts.ts";
import { checkTools } from "./check.ts";

const object = (properties, more) => ({ type: "object", properties, ...more });
const found = (provider, ...tools) =>
  Array.from(
    checkTools(provider, tools.map((tool) => ({ name: "t", ...tool }))),
    ({ rule, path }) => `${rule} ${formatPath(path)}`.trim(),
  );

Deno.test("each provider has its own rules for names", () => {
  const rules = (name) =>
    ["openai", "anthropic", "gemini"].map((provider) => found(provider, { name }).join());
  assert.deepEqual(rules("a".repeat(64)), ["", "", ""]);
  assert.deepEqual(rules("a".repeat(65)), ["name_too_long name", "", ""]);
  assert.deepEqual(rules("a.b"), ["name_characters name", "name_characters name", ""]);
  assert.deepEqual(rules("1st"), ["", "", "name_characters name"]);
  assert.deepEqual(found("anthropic", {}, {}), ["name_repeated name"]);
});

Deno.test("the number of tools is limited where the provider limits it", () => {
  const tools = (length) => Array.from({ length }, (_, index) => ({ name: `t${index}` }));
  assert.deepEqual(found("openai", ...tools(128)), []);
  assert.deepEqual(found("openai", ...tools(129)), ["too_many_tools"]);
  assert.deepEqual(found("gemini", ...tools(513)), ["too_many_tools"]);
  assert.deepEqual(found("anthropic", ...tools(513)), []);
});

Deno.test("a finding in a schema has the path of the part at fault", () => {
  for (
    const [provider, parameters, expected] of [
      ["openai", { type: "object" }, "missing_properties parameters"],
      ["openai", { type: "string" }, "root_not_object parameters"],
      [
        "openai",
        object({ a: { anyOf: [{ type: "array" }] } }),
        "missing_items parameters.properties.a.anyOf[0]",
      ],
      ["openai", object({ a: { type: "float" } }), "invalid_schema parameters.properties.a"],
      ["openai", object({ a: { type: "string", required: true } }), "invalid_schema parameters.properties.a"],
      ["anthropic", object({}, { oneOf: [] }), "root_combinator parameters"],
      ["anthropic", object({ "a[0]": {} }), "property_name parameters"],
      ["gemini", object({}, { $schema: "x" }), "unknown_keyword parameters"],
      ["gemini", object({ a: { type: ["string", "null"] } }), "type_list parameters.properties.a"],
      ["gemini", object({ a: { enum: [true] } }), "enum_not_strings parameters.properties.a"],
    ]
  ) assert.deepEqual(found(provider, { parameters }), [expected]);
});

Deno.test("keywords used as property names or inside values are not faults", () => {
  const parameters = object({
    type: { type: "string" },
    oneOf: { type: "object", default: { type: "array" } },
  });
  for (const provider of ["openai", "anthropic", "gemini"]) {
    assert.deepEqual(found(provider, { parameters }), []);
  }
  assert.deepEqual(found("openai", { parameters: {} }), []);
});

Deno.test("the rules of strict mode apply only to strict tools", () => {
  const parameters = object({ a: { oneOf: [{ type: "string" }] } });
  assert.deepEqual(found("openai", { parameters }), []);
  assert.deepEqual(found("openai", { parameters, strict: true }), [
    "strict_open_object parameters",
    "strict_optional_property parameters",
    "strict_keyword parameters.properties.a",
    "strict_untyped parameters.properties.a",
  ]);
  const closed = (a) => object({ a }, { required: ["a"], additionalProperties: false });
  const nested = (depth) => depth === 0 ? { type: "string" } : closed(nested(depth - 1));
  assert.deepEqual(found("openai", { parameters: nested(10), strict: true }), []);
  assert.deepEqual(found("openai", { parameters: nested(11), strict: true }), [
    "strict_too_large parameters",
  ]);
});

Deno.test("OpenAI allows 128 characters only to a function in a namespace", () => {
  const named = (length) => ({ type: "function", name: "a".repeat(length) });
  const held = (length) => ({ type: "namespace", name: "mcp__lab", tools: [named(length)] });
  const rules = (tool) => found("openai", ...functionTools([tool])).join();
  assert.deepEqual([held(128), held(129), named(65)].map(rules), [
    "",
    "name_too_long name",
    "name_too_long name",
  ]);
});
