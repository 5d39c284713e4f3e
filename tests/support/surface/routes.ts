import { sendViaChat, startLab } from "../../../mod.ts";
import { spawnLab } from "../process.ts";
import { folderOf } from "./releases.ts";
import { shapeOf } from "./shape.ts";

const PROMPT = "Find municipalities named Yokohama";
const JSON_BODY = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const json = (body) => ({ headers: JSON_BODY, body: JSON.stringify(body) });
const form = (fields) => ({ body: new URLSearchParams(fields) });
const INITIALIZE = json({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
});

const model = "lab-model";
const messages = [{ role: "user", content: "Hello" }];
const contents = [{ role: "user", parts: [{ text: "Hello" }] }];
const anthropic = (body) => ({ ...json(body), headers: { ...JSON_BODY, "anthropic-version": "2023-06-01" } });
const bedrock = { messages: [{ role: "user", content: [{ text: "Hello" }] }] };

const MODEL_APIS = [
  ["POST /v1/responses", json({ model, input: "Hello" })],
  ["POST /v1/responses/input_tokens", json({ model, input: "Hello" })],
  ["POST /v1/messages", anthropic({ model, messages, max_tokens: 100 })],
  ["POST /v1/messages/count_tokens", anthropic({ model, messages })],
  ["GET /v1beta/models"],
  ...["generateContent", "streamGenerateContent?alt=sse", "countTokens"].map((
    method,
  ) => [`POST /v1beta/models/${model}:${method}`, json({ contents })]),
  ["POST /api/chat", json({ model, messages, stream: false })],
  ["POST /api/show", json({ model })],
  ...["tags", "ps", "version"].map((name) => [`GET /api/${name}`]),
  [`POST /model/${model}/converse`, json(bedrock)],
  [`POST /model/${model}/converse-stream`, json(bedrock)],
  [`POST /model/${model}/count-tokens`, json({ input: { converse: bedrock } })],
  ["GET /foundation-models"],
];

const REDIRECT = "http://127.0.0.1:1/callback";
const AUTHORIZE = new URLSearchParams({
  client_id: "lab-client",
  response_type: "code",
  redirect_uri: REDIRECT,
  code_challenge: "a".repeat(43),
  code_challenge_method: "S256",
});

const OF_OAUTH = [
  ["POST /mcp", INITIALIZE],
  ["GET /.well-known/oauth-protected-resource/mcp"],
  ["GET /.well-known/oauth-authorization-server"],
  ["POST /register", json({ redirect_uris: [REDIRECT] })],
  ["GET /authorize?QUERY", { redirect: "manual" }],
];

const OF_RECORDING = [["POST /servers/tracker/mcp", INITIALIZE], ["GET /servers/tracker/sse"]];

const OF_BOTH = [
  ["GET /health"],
  ["POST /mcp", INITIALIZE],
  ["GET /v1/models"],
  ["GET /v1/models/lab-model"],
  ["POST /v1/chat/completions", json({ model: "lab-model", messages: [{ role: "user", content: "Hello" }] })],
  ["GET /traces"],
  ["GET /traces/TURN"],
  ["GET /traces/TURN/trace.jsonl"],
  ["GET /traces/TURN/mock.yaml"],
  ["GET /_lab/"],
  ["GET /_lab/trace"],
  ["GET /_lab/calls"],
  ["GET /_lab/why?expect=PASS"],
];

const OF_SERVE = [
  ...OF_BOTH,
  ["GET /"],
  ["GET /c"],
  ["GET /c/new"],
  ["GET /login"],
  ["POST /c/chat_1", form({ prompt: PROMPT })],
  ["GET /c/chat_1"],
  ["POST /api/turn", form({ prompt: PROMPT })],
  ["GET /wiki"],
  [
    "POST /v1/systemone",
    json({ state: "Hello", questions: { a: { type: "noul", instructions: "Is it?" } } }),
  ],
  ["GET /_lab/state"],
  ["GET /_lab/rules"],
  ["GET /_lab/faults"],
  ...MODEL_APIS,
  ["GET /sse"],
  ["POST /_lab/model", json({ text: "Hello" })],
  ["GET /_lab/model"],
  ["DELETE /_lab/model"],
  ["POST /_lab/reset"],
];

const OF_TAP = [
  ...OF_BOTH,
  ["POST /servers/named/mcp", INITIALIZE],
  ["GET /servers/named/mcp/below"],
  ["GET /.well-known/oauth-protected-resource"],
  ...MODEL_APIS.filter(([request]) => /(responses|messages|:generateContent|chat|converse)$/.test(request)),
  ["POST /_lab/reset"],
];

/** The status, media type and JSON shape of each route of a lab and a tap, and the tools that a lab has by default. */
export async function routes() {
  await using lab = await startLab();
  // It answers on every path, so a 200 shows that the tap passed the request on.
  await using any = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname !== "/mcp") return new Response(pathname);
    return await fetch(lab.mcpUrl, request);
  });
  const mcp = `http://127.0.0.1:${any.addr.port}/mcp`;
  await using tap = await spawnLab(["--mcp", mcp, "--mcp", `named=${mcp}`, "--model", lab.modelUrl], {
    command: "tap",
  });
  const lines = [];
  for (const [name, url, requests] of [["serve", lab.url, OF_SERVE], ["tap", tap.url, OF_TAP]]) {
    for (const scope of ["", "/scope/a"]) {
      const { rows } = await sendViaChat({ lab: url + scope, prompt: PROMPT });
      const tools = rows.find((row) => row.tool_names).tool_names;
      if (name === "serve") lines.push(...tools.map((tool) => `serve has the tool ${tool}`));
      const turn = /\/traces\/([^"/?#]+)/.exec(await (await fetch(`${url}${scope}/traces`)).text())?.[1];
      lines.push(...await answers(name, url, scope, requests, { TURN: turn }));
    }
  }
  await using guarded = await startLab({ oauth: true });
  const client = { client_id: "lab-client", client_secret: "lab-secret", resource: guarded.mcpUrl };
  const token = ["POST /token", form({ grant_type: "client_credentials", ...client })];
  const words = { QUERY: `${AUTHORIZE}&resource=${guarded.mcpUrl}` };
  lines.push(...await answers("serve --oauth", guarded.url, "", [...OF_OAUTH, token], words));
  await using replaying = await startLab({ files: [`${folderOf("0.2.0")}/both-wires.yaml`] });
  lines.push(...await answers("serve both-wires.yaml", replaying.url, "", OF_RECORDING));
  return lines;
}

/** A word in capitals in a path stands for its value in `words`. */
async function answers(name, url, scope, requests, words = {}) {
  const lines = [];
  for (const [request, init] of requests) {
    const [method, path] = request.split(" ");
    const filled = path.replace(/[A-Z]{4,}/g, (word) => words[word] ?? word);
    const response = await fetch(url + scope + filled, { method, ...init });
    const type = response.headers.get("content-type")?.split(";")[0];
    const label = `${name} ${method} ${scope}${path}`;
    // The stream of the old transport never ends.
    const text = path.endsWith("/sse") ? await response.body.cancel() : await response.text();
    lines.push(`${label} answers ${response.status} ${type}`);
    const redirect = URL.parse(response.headers.get("location"));
    for (const key of redirect?.searchParams.keys() ?? []) lines.push(`${label} redirects with ${key}`);
    if (type === "application/json" && !scope) lines.push(...shapeOf(JSON.parse(text), `${label} gives `));
  }
  return lines;
}
