// Valid inputs, which the fuzzer changes.
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));

export function read(path: string): string {
  return Deno.readTextFileSync(ROOT + path);
}

export function pathsIn(folder: string, pattern: RegExp): string[] {
  const names = Array.from(Deno.readDirSync(ROOT + folder), ({ name }) => name).sort();
  return names.filter((name) => pattern.test(name)).map((name) => `${ROOT}${folder}/${name}`);
}

export function readAll(folder: string, pattern: RegExp): string[] {
  return pathsIn(folder, pattern).map((path) => Deno.readTextFileSync(path));
}

export function json(...values: unknown[]): string[] {
  return values.map((value) => JSON.stringify(value));
}

/** A YAML file as it is, and as the JSON that takes changes of structure. */
export function bothForms(path: string): string[] {
  const asJson = JSON.stringify(parse(read(path)));
  return [read(path), asJson, asJson, asJson];
}

export const SCHEMA = {
  type: "object",
  properties: {
    id: { type: "integer", minimum: 1, maximum: 99 },
    code: { type: "string", pattern: "^[A-Z]{2}\\d+$", minLength: 3, description: "The issue's code" },
    tags: { type: "array", items: { enum: ["bug", "task"] }, minItems: 1, uniqueItems: true },
    owner: { anyOf: [{ $ref: "#/$defs/user" }, { type: "null" }] },
  },
  required: ["id"],
  $defs: { user: { type: "object", properties: { email: { type: "string", format: "email" } } } },
};

export const RULES = [
  {
    tool: "get_issue",
    arguments: { id: 7 },
    state: "start",
    setState: "b",
    data: { id: "{{arguments.id}}" },
  },
  { tool: "get_issue", arguments: { code: { $regex: "^A" } }, text: "Issue {{arguments.code}}" },
  { tool: "get_issue", arguments: { id: 8 }, result: { content: [{ type: "text", text: "x" }] } },
];

export const MOCK = {
  name: "tracker",
  tools: [
    { name: "get_issue", description: "Read one issue.", inputSchema: SCHEMA, outputSchema: SCHEMA },
    { name: "new_issue", annotations: { title: "New" }, inputSchema: SCHEMA, outputSchema: SCHEMA },
    { name: "ping", outputExample: "pong" },
  ],
  rules: RULES,
  sequence: [{ tool: "get_issue", input: { id: 9 }, output: { id: 9 } }],
  resources: [{ uri: "doc://readme", mimeType: "text/markdown", text: "# Tracker" }],
  resourceTemplates: [{ uriTemplate: "issue://{id}{?a,b}", text: "Issue {{arguments.id}}" }],
  prompts: [{
    name: "triage",
    arguments: [{ name: "id", required: true }],
    messages: [{ role: "user", content: "Triage {{arguments.id}}." }],
  }],
};

export const INITIALIZE = {
  protocolVersion: "2025-03-26",
  capabilities: { roots: { listChanged: true } },
  clientInfo: { name: "fuzz", version: "1" },
};

const _meta = { progressToken: 1, chat_id: "c1", traceparent: `00-${"1".repeat(32)}-${"2".repeat(16)}-01` };

/** Requests that `MOCK` answers. */
export const REQUESTS: [method: string, params: Record<string, unknown>][] = [
  ["tools/list", {}],
  ["tools/call", { name: "get_issue", arguments: { id: 7, code: "AB1", tags: ["bug"] }, _meta }],
  ["tools/call", { name: "get_issue", arguments: { id: "9", owner: { email: "a@example.com" } } }],
  ["tools/call", { name: "new_issue", arguments: { id: 1 } }],
  ["tools/call", { name: "ping" }],
  ["resources/list", { cursor: "MQ" }],
  ["resources/templates/list", {}],
  ["resources/read", { uri: "issue://7?a=1" }],
  ["resources/subscribe", { uri: "doc://readme" }],
  ["prompts/get", { name: "triage", arguments: { id: "7" } }],
  ["completion/complete", {
    ref: { type: "ref/prompt", name: "triage" },
    argument: { name: "id", value: "" },
  }],
  ["logging/setLevel", { level: "debug" }],
];

export const BUILT_IN_CALLS: typeof REQUESTS = Object.entries({
  find_transaction_prices: { municipality_code: "14109", year: 2024 },
  find_municipalities: { query: "Yokohama" },
  fetch_wikipedia_section: { title: "Yokohama", heading: "History", lang: "en" },
  list_invoices: { status: "overdue", limit: 2, offset: 1 },
  search_invoices: { query: "overdue", limit: 2 },
  catalog_search: { query: "overdue invoices" },
  search_bug_db: { query: "login" },
}).map(([name, args]) => ["tools/call", { name, arguments: args }]);

export function rpc([method, params]: typeof REQUESTS[number], id = 1): Record<string, unknown> {
  return { jsonrpc: "2.0", id, method, params };
}

const tools = [{
  type: "function",
  function: { name: "get_issue", description: "Read", parameters: SCHEMA },
}];
const user = { role: "user", content: 'Get issue 7 with code "AB1" and the tags bug, task' };
const call = { id: "call_1", type: "function", function: { name: "get_issue", arguments: '{"id":7}' } };

export const MODEL_REQUESTS = [
  { model: "lab-model", messages: [{ role: "system", content: "Be brief." }, user], tools, stream: true },
  {
    model: "lab-model:call-as-text-hermes",
    messages: [user],
    tools,
    tool_choice: "required",
    max_tokens: 50,
  },
  { model: "lab-model", messages: [user], tools, tool_choice: { type: "function", function: call.function } },
  {
    model: "lab-model",
    messages: [user, { role: "assistant", tool_calls: [call] }, {
      role: "tool",
      tool_call_id: "call_1",
      content: '[{"id":7}]',
    }],
    tools,
    stream: true,
    stream_options: { include_usage: true },
  },
  {
    model: "lab-model",
    messages: [{ role: "user", content: [{ type: "text", text: "### Task:\nGenerate a title" }] }],
    response_format: { type: "json_schema", json_schema: { name: "a", schema: SCHEMA } },
  },
];

export const WRITTEN_CALLS = [
  '<tool_call>\n{"name": "get_issue", "arguments": {"id": 7}}\n</tool_call>',
  "<tool_call><function=get_issue><parameter=id>7</parameter></function></tool_call>",
  '[get_issue(id=7, code="AB1", tags=["bug"])]',
  '[TOOL_CALLS][{"name": "get_issue", "arguments": {"id": 7}}]',
  '<|channel|>commentary to=functions.get_issue<|message|>{"id": 7}<|call|>',
  'I will look that up now.\nAction: get_issue\nAction Input: {"id": 7}',
  '```json\n{"name": "get_issue", "parameters": {"id": 7}}\n```',
];
