import { sendViaChat, startLab } from "../../../mod.ts";
import { spawnLab } from "../process.ts";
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
  ["POST /_lab/reset"],
];

const OF_TAP = [
  ...OF_BOTH,
  ["POST /servers/named/mcp", INITIALIZE],
  ["GET /servers/named/mcp/below"],
  ["GET /.well-known/oauth-protected-resource"],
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
      for (const [request, init] of requests) {
        const [method, path] = request.split(" ");
        const response = await fetch(url + scope + path.replace("TURN", turn), { method, ...init });
        const type = response.headers.get("content-type")?.split(";")[0];
        const [label, text] = [`${name} ${method} ${scope}${path}`, await response.text()];
        lines.push(`${label} answers ${response.status} ${type}`);
        if (type === "application/json" && !scope) {
          lines.push(...shapeOf(JSON.parse(text), `${label} gives `));
        }
      }
    }
  }
  return lines;
}
