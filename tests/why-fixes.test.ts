import assert from "node:assert/strict";
import { CLIENTS } from "../clients/clients.ts";
import { recogniseClient } from "../clients/recognise.ts";
import { ANTIPATTERNS } from "../diagnosis/catalog/antipatterns.ts";
import { MODEL_SERVERS, modelServerOf } from "../diagnosis/fixes/model-servers.ts";
import { diagnose, sendViaChat, startLab } from "../mod.ts";
import { rowsOf } from "../trace/model-rows.ts";
import { ROOT } from "./support/process.ts";

const SCHEMA = { type: "object", properties: { code: { type: "string" } } };
const USER = { role: "user", content: "Where is parcel KX41?" };
const TOOL = { type: "function", function: { name: "find_parcel", parameters: SCHEMA } };
const CALL = { id: "c1", type: "function", function: { name: "find_parcel", arguments: '{"code":"KX41"}' } };
const CALLING = { role: "assistant", content: null, tool_calls: [CALL] };
const AS_TEXT = {
  role: "assistant",
  content: '<tool_call>{"name":"find_parcel","arguments":{}}</tool_call>',
};
const told = (content) => [USER, CALLING, { role: "tool", tool_call_id: "c1", content }];

const mcp = (method, params, result, more) => ({
  url: "http://s/mcp",
  body: { jsonrpc: "2.0", id: 1, method, params },
  reply: result && { jsonrpc: "2.0", id: 1, result },
  ...more,
});
const ask = (messages, message, { body, marks, ...more } = {}) => ({
  url: "http://m/v1/chat/completions",
  body: { model: "m", messages, tools: [TOOL], ...body },
  reply: { choices: [{ message, finish_reason: message?.tool_calls ? "tool_calls" : "stop" }], ...marks },
  ...more,
});
const hello = (name, result, more) => mcp("initialize", { clientInfo: { name } }, result, more);
const opened = (name) => [
  hello(name, { capabilities: { tools: {} } }),
  mcp("tools/list", {}, { tools: [{ name: "find_parcel", inputSchema: SCHEMA }] }),
];
const called = (result, more) =>
  mcp("tools/call", { name: "find_parcel", arguments: { code: "KX41" } }, result, more);
const ANSWERED = called({ content: [{ type: "text", text: "Oslo" }] });
const GAVE_UP = { cut: "client_closed", ms: 7000 };

async function fixOf(...traffic) {
  const rows = traffic.flatMap(({ url, body, reply, status = 200, headers, ms = 500, cut }, index) =>
    rowsOf({
      wire: url.endsWith("/mcp") ? "mcp" : "model",
      startedAt: Date.UTC(2026, 0, 1) + index * 10_000,
      durationMs: ms,
      cut,
      request: { method: "POST", url, headers: {}, body: JSON.stringify(body) },
      response: cut ? undefined : {
        status,
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(reply),
      },
    })
  );
  const [turn, ...others] = await diagnose(rows);
  assert.deepEqual([turn.verdict, others], ["ANTIPATTERN", []]);
  return turn.fix;
}

const PRODUCTS = new RegExp(
  [...CLIENTS, ...MODEL_SERVERS].map(({ product }) => product.replace(/^the |,.*/g, "")).join("|"),
);

Deno.test("no fix of the catalog or of a check names a client or a model server", () => {
  for (const [id, { fix }] of Object.entries(ANTIPATTERNS)) assert.doesNotMatch(fix, PRODUCTS, id);
  for (const folder of ["checks", "turns"].map((name) => `${ROOT}diagnosis/${name}`)) {
    for (const { name } of Deno.readDirSync(folder)) {
      const code = Deno.readTextFileSync(`${folder}/${name}`).replace(/^\s*(?:\/[/*]|\*).*/gm, "");
      for (const [fix] of code.matchAll(/\bfix(?::| =)[^;]*/g)) assert.doesNotMatch(fix, PRODUCTS, name);
    }
  }
});

Deno.test("each client's settings belong to anti-patterns, and it can be recognised", () => {
  for (const { id, fixes, recognises } of CLIENTS.filter(({ fixes }) => fixes)) {
    assert.deepEqual(Object.keys(fixes).filter((key) => !(key in ANTIPATTERNS)), [], id);
    assert.ok(recognises, id);
  }
});

Deno.test("an application wins over its framework, and a framework over the SDK", () => {
  for (
    const [agent, clientInfo, id] of [
      ["opencode/1.19.5 ai-sdk/provider-utils/4.0.23", undefined, "opencode"],
      ["ai/7.1.5 ai-sdk-provider-utils/5.0.91", undefined, "ai-sdk"],
      ["langchainjs-openai/1.0.0", "@librechat/api-client", "librechat"],
      ["google-genai-sdk/3.12.0 pydantic-ai/2.82.0", "fastmcp", "pydantic-ai"],
      ["Agents/Python 0.28.0", "mcp", "openai-agents-python"],
      ["AsyncOpenAI/Python 3.76.1", "mcp", "mcp-python-sdk"],
      ["codex_exec/0.177.3", undefined, "codex"],
      ["node", "qwen-cli-mcp-client-lab", "qwen"],
      ["OpenAI/JS 6.0.0", "mcp-agent", undefined],
    ]
  ) assert.equal(recogniseClient([{ clientInfo }, { headers: { "user-agent": agent } }])?.id, id);
});

Deno.test("a model server is known by its own marks before its port, and not by what the model says", () => {
  const seen = (url, body, headers) =>
    modelServerOf({ request: { url }, response: { headers, body: JSON.stringify(body) } })?.product;
  assert.equal(seen("http://h:11434/v1", {}), "Ollama");
  assert.equal(seen("http://h:11434/v1", { timings: {} }), "llama.cpp");
  assert.equal(seen("http://h/v1", { prompt_logprobs: null }, { "x-litellm-call-id": "1" }), "LiteLLM");
  assert.equal(seen("https://api.groq.com/openai/v1", {}), "Groq");
  assert.equal(seen("http://h/v1", { content: '{"timings": 1, "matched_stop": 2}' }), undefined);
});

Deno.test("a call written as text gets the flags of the server that was seen, and no other's", async () => {
  const at = (more) => fixOf(...opened("x"), ask([USER], AS_TEXT, more));
  assert.match(await at({ marks: { prompt_logprobs: null } }), /In vLLM, .*--tool-call-parser hermes\.$/);
  assert.match(await at({ headers: { server: "llama.cpp" } }), /^[^-]*In llama\.cpp, start it with --jinja/);
  assert.doesNotMatch(await at(), PRODUCTS);
  assert.doesNotMatch(await at({ url: "https://api.openai.com/v1/chat/completions" }), /parser/);
  assert.doesNotMatch(await at({ body: { model: "claude-sonnet-5" } }), /parser/);
});

Deno.test("a timeout gives the time waited, and the setting of whoever gave up", async () => {
  const timedOut = (name, how) => fixOf(...opened(name), ask([USER], CALLING), called(undefined, how));
  assert.match(await timedOut("codex-mcp-client", GAVE_UP), /waited 7 s.*In Codex.*tool_timeout_sec/);
  assert.doesNotMatch(await timedOut("x", GAVE_UP), PRODUCTS);
  const gateway = await timedOut("codex-mcp-client", { status: 504, ms: 6000 });
  assert.match(gateway, /gateway before it gave up after 6 s/);
  assert.doesNotMatch(gateway, /tool_timeout_sec/);
});

Deno.test("only a handshake that the client gave up on gets its start-up timeout", async () => {
  assert.match(await fixOf(hello("claude-code", undefined, GAVE_UP)), /after 7 s.*MCP_TIMEOUT/);
  assert.doesNotMatch(await fixOf(hello("claude-code", undefined, { status: 500 })), /MCP_TIMEOUT/);
});

Deno.test("only a call that was not approved gets the setting for approvals", async () => {
  const unsent = (text) =>
    fixOf(...opened("codex-mcp-client"), ask([USER], CALLING), ask(told(text), { content: "Sorry." }));
  assert.match(await unsent("user cancelled MCP tool call"), /default_tools_approval_mode/);
  assert.doesNotMatch(await unsent("Error: the sandbox crashed"), /approv/);
});

Deno.test("a missing follow-up gets the framework's own cause", async () => {
  assert.match(await fixOf(...opened("ai-sdk-mcp-client"), ask([USER], CALLING), ANSWERED), /stopWhen/);
});

Deno.test("a loop is put down to tool_choice only where that is forced", async () => {
  const loop = (tool_choice) =>
    fixOf(
      ...opened("x"),
      ...[[USER], told("Oslo"), [...told("Oslo"), ...told("Oslo").slice(1)]]
        .flatMap((messages) => [ask(messages, CALLING, { body: { tool_choice } }), ANSWERED]),
    );
  assert.match(await loop("required"), /Stop forcing/);
  assert.doesNotMatch(await loop("auto"), /forc/);
});

Deno.test("a refused follow-up gets the fix that its error and headers point to", async () => {
  for (
    const [status, message, fix, headers] of [
      [400, "Expected `thinking` or `redacted_thinking`, but found `tool_use`.", /thinking block back/],
      [400, "Invalid `signature` in `thinking` block", /unchanged, with its signature/],
      [400, "Function call is missing a thought_signature in functionCall parts.", /thought signature/],
      [400, "Item 'fc_1' was provided without its required 'reasoning' item: 'rs_1'.", /reasoning item/],
      [400, "Missing `reasoning_content` field in the assistant message", /reasoning field/],
      [400, "Malformed input request: extraneous key [toolResult] is not permitted", /supports tool use/],
      [400, "messages.2.content.0: a string is expected", /one string/],
      [429, "Slow down", /Retry-After says \("12"\)/, { "retry-after": "12" }],
      [429, "You exceeded your current quota", /billing/],
      [529, "Overloaded", /try again/],
    ]
  ) {
    const refused = ask(told("Oslo"), undefined, { status, headers, reply: { error: { message } } });
    assert.match(await fixOf(...opened("x"), ask([USER], CALLING), ANSWERED, refused), fix);
  }
});

Deno.test("a repeated name is renamed only where the two tools differ", async () => {
  const reply = { error: { message: "tools: Tool names must be unique." } };
  const twice = (other) =>
    fixOf(ask([USER], undefined, { status: 400, reply, body: { model: "claude", tools: [TOOL, other] } }));
  assert.match(await twice(TOOL), /identical copies of find_parcel.*reconnects/);
  assert.match(await twice({ ...TOOL, function: { ...TOOL.function, description: "Another." } }), /^Rename/);
});

Deno.test("a refused file is blamed only where the follow-up holds one", async () => {
  const reply = { error: { message: "The file type is not supported." } };
  const image = { type: "image_url", image_url: { url: "data:image/bmp;base64,AAAA" } };
  const refused = (...parts) =>
    fixOf(
      ...opened("x"),
      ask([USER], CALLING),
      ANSWERED,
      ask(told([{ type: "text", text: "Oslo" }, ...parts]), undefined, { status: 400, reply }),
    );
  assert.match(await refused(image), /did not take an image or file/);
  assert.doesNotMatch(await refused(), /image/);
});

Deno.test("a failure that a mock was set to show says so, and names no server that it imitates", async () => {
  await using lab = await startLab({ mock: { faults: [{ fault: "toolError" }] } });
  const fixAfter = async (options) => {
    await lab.reset();
    await sendViaChat({ lab, prompt: "Find municipalities named Yokohama", ...options });
    return (await diagnose(lab.url))[0].fix;
  };
  assert.match(await fixAfter(), /with the fault toolError\.$/);
  const quirky = await fixAfter({ modelName: "lab-model:tool-parser-off" });
  assert.match(quirky, /with the quirk tool-parser-off\.$/);
  assert.doesNotMatch(quirky, PRODUCTS);
});
