import assert from "node:assert/strict";
import { coverage } from "./coverage.ts";
import { offeredName, pairTools } from "./names.ts";
import { writtenCalls } from "./written-calls.ts";

const OFFERED = [{ name: "shop_get_order" }];
const read = (text) =>
  writtenCalls(text, (name) => offeredName(name, OFFERED)).map(({ name, syntax }) => `${name} ${syntax}`);

Deno.test("a written call is found in each family's syntax, with or without the client's prefix", () => {
  for (
    const [syntax, text] of [
      ["Hermes", '<tool_call>\n{"arguments": {"id": 1}, "name": "shop_get_order"}\n</tool_call>'],
      ["Hermes", '<tool_call>{"name": "get_order", "arguments": {"id'],
      ["Qwen XML", "<function=shop_get_order>\n<parameter=id>\n1\n</parameter>"],
      ["Llama JSON", '<|python_tag|>{"name": "shop_get_order", "parameters": {"id": 1}}'],
      ["Mistral", '[TOOL_CALLS]shop_get_order[ARGS]{"id": 1}'],
      ["harmony", 'assistantcommentary to=functions.shop_get_order json{"id":1}'],
      ["pythonic", "One moment. [shop_get_order(id=1)]"],
      ["pythonic", "```tool_code\nprint(default_api.shop_get_order(id=1))\n```"],
      ["Kimi", '<|tool_call_begin|>functions.shop_get_order:0<|tool_call_argument_begin|>{"id":1}'],
      ["DeepSeek", "<｜tool▁call▁begin｜>function<｜tool▁sep｜>shop_get_order\n```json\n{}"],
      ["ReAct", 'Thought: look\nAction: shop_get_order\nAction Input: {"id": 1}'],
    ]
  ) assert.deepEqual(read(text), [`shop_get_order ${syntax}`], text);
});

Deno.test("talk of a tool is no call", () => {
  for (
    const text of [
      "I used shop_get_order(id=1) and it has shipped.",
      "I have one tool, `shop_get_order` (for orders).",
      '{"name": "shop_get_order", "description": "Orders", "parameters": {"type": "object"}}',
      '{"name": "Widget", "parameters": {"size": 3}}',
    ]
  ) assert.deepEqual(read(text), [], text);
});

Deno.test("a result is whole in any spelling, and not where it was cut or replaced", () => {
  const result = [
    JSON.stringify({ city: "横浜", note: "two\nlines", open: true, codes: [14109, 14110, 14111] }),
  ];
  const python =
    "{'city': '\\u6a2a\\u6d5c', 'note': 'two\\nlines', 'open': True, 'codes': [14109, 14110, 14111]}";
  assert.deepEqual(
    [python, JSON.stringify(result[0]), python.slice(0, -16), "(No response)"].map((text) =>
      coverage(result, text)
    ),
    ["whole", "whole", "part", "none"],
  );
});

Deno.test("a client's own tool is not taken for the server's of a like name", () => {
  const listed = [{
    name: "search",
    description: "Search the handbook",
    inputSchema: { properties: { q: {} } },
  }];
  const offered = [
    { name: "web_search", description: "Search the web", parameters: { properties: { q: {} } } },
    { name: "mcp__docs__search", description: "Search the handbook", parameters: { properties: { q: {} } } },
  ];
  assert.deepEqual([...pairTools(offered, listed).keys()], ["mcp__docs__search"]);
});
