import { mintId } from "../../../base/ids.ts";
import { sendViaChat } from "../../../mod.ts";
import { startServer } from "../processes.ts";
import { HEADERS, type Outputs, READER_PROMPT, SECRETS } from "./planted.ts";

const OWN = { "x-lab-token": SECRETS.labToken };
const ENV = { LAB_TOKEN: SECRETS.labToken, MCP_SESSION_SECRET: SECRETS.sessionSecret };
const PROMPT = "Find municipalities named Yokohama";

/** Sends the secrets through a lab and a tap, and keeps all that these show, print and write. */
export async function throughServers(upstream: string, folder: string, outputs: Outputs): Promise<void> {
  const refusing = `${upstream}/scope/refuse`;
  await Promise.all([
    ["serve"],
    ["tap", "--mcp", `${upstream}/mcp?api_key=${SECRETS.urlKey}`, "--model", `${upstream}/v1`],
    ["tap", "--mcp", `${refusing}/mcp?api_key=${SECRETS.urlKey}`, "--model", `${refusing}/v1`],
  ].map(async (args) => {
    await using server = await startServer([...args, "--log", `${folder}/${mintId(args[0]!)}.jsonl`], {
      env: ENV,
    });
    const refuses = args.at(-1)!.startsWith(refusing);
    await sendTraffic(server.url, refuses ? "/scope/refuse/v1" : "/v1").catch((error) => {
      if (!refuses) throw error;
    });
    const pages = await crawl(server.url, (path, text) => outputs.add(`${args[0]} ${path}`, text));
    if (!pages.some((path) => path.endsWith("/trace.jsonl"))) throw new Error(`${args[0]} showed no turn.`);
    const { stdout, stderr } = await server.stop();
    outputs.add(`what ${args[0]} printed`, stdout + stderr);
  }));
}

async function sendTraffic(url: string, modelPath: string): Promise<void> {
  const post = async (path: string, body: unknown, more = {}): Promise<void> => {
    const headers = { ...HEADERS, ...OWN, "content-type": "application/json", ...more };
    await (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).text();
  };
  const params = {
    name: "find_municipalities",
    arguments: {
      query: { password: SECRETS.argument },
      slack_token: SECRETS.argument,
      userToken: SECRETS.argument,
      dsn: `postgres://lab:${SECRETS.databasePassword}@db/a`,
    },
    _meta: {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
    },
  };
  const mirrored = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": params.name,
  };
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
  const messages = [{ role: "user", content: `${PROMPT}\nDEPLOY_TOKEN=${SECRETS.variable}` }];
  await post(`/mcp?api_key=${SECRETS.urlKey}`, call, mirrored);
  await post(`/mcp?token=${SECRETS.labToken}`, call, { "x-lab-token": `${SECRETS.labToken}x` });
  await post("/mcp", [{ password: SECRETS.argument }]);
  await post(`${modelPath}/chat/completions?key=${SECRETS.urlKey}`, {
    model: "lab-model",
    messages,
    stream: true,
  });
  await post("/v1/systemone", { state: { api_key: SECRETS.apiKey }, questions: { a: { type: "noul" } } });
  await post("/c/chat_1", { prompt: PROMPT });
  const lab: typeof fetch = (input, init) => {
    const request = new Request(input, init);
    const { pathname } = new URL(request.url);
    for (const [name, value] of Object.entries({ ...HEADERS, ...OWN })) request.headers.set(name, value);
    return fetch(url + pathname.replace("/v1", modelPath), request);
  };
  for (const prompt of [PROMPT, READER_PROMPT]) await sendViaChat({ prompt, lab });
}

/** Follows every link and download. Returns the paths. */
async function crawl(url: string, keep: (path: string, text: string) => string): Promise<string[]> {
  const paths = new Set([
    "/traces",
    "/_lab/trace",
    "/_lab/calls",
    "/_lab/why",
    "/health",
    `/traces?token=${SECRETS.labToken}`,
  ]);
  for (const path of paths) {
    const response = await fetch(url + path, {
      headers: { ...OWN, accept: "text/html" },
      redirect: "manual",
    });
    const text = keep(path.split("?")[0]!, JSON.stringify([...response.headers]) + await response.text());
    for (const [, link] of text.matchAll(/href="(\/(?:traces\/[^"?#]+|c\/chat_1)?)"/g)) paths.add(link!);
  }
  return [...paths];
}
