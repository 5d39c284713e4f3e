// What clients send to a running lab.
import { createApp } from "../../../app/lab.ts";
import { asObject, tryParse } from "../../../base/json.ts";
import { StdioConnection } from "../../../mcp/stdio.ts";
import { createHandler, type LabHandler } from "../../../mod.ts";
import { checkSettings, LAB_SETTINGS } from "../../../app/settings.ts";
import { mutateText } from "./mutate.ts";
import { BUILT_IN_CALLS, INITIALIZE, json, MOCK, MODEL_REQUESTS, read, REQUESTS } from "./seeds.ts";
import { ROOT, rpc, RULES } from "./seeds.ts";
import { type Case, checkOutput, once, type Target } from "./target.ts";

const JSON_TYPE = { "content-type": "application/json" };
const OPTIONS = {
  mock: MOCK,
  tools: [
    "real-estate",
    "wikipedia",
    "qa",
    "inventory",
  ] as ("real-estate" | "wikipedia" | "qa" | "inventory")[],
  search: true,
  wikipediaFixture: `${ROOT}fixtures/wikipedia/yokohama_extract.json`,
  traceMb: 1,
};
export const sharedLab = once(() => createHandler(OPTIONS));
const stdioLab = once(() => createApp(checkSettings(LAB_SETTINGS, { ...OPTIONS, quiet: true })));

const ALL = [...REQUESTS, ...BUILT_IN_CALLS];
export const MESSAGES = json(
  ...ALL.map((request) => rpc(request)),
  rpc(["initialize", INITIALIZE]),
  REQUESTS.slice(0, 3).map(rpc),
  { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } },
  { jsonrpc: "2.0", id: 1, error: { code: 1, message: "No" } },
);
export const STATELESS = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": { roots: {} },
};

const REPLIES = [
  { user: "issue 7", calls: [{ tool: "get_issue", arguments: { id: 7 } }] },
  {
    user: { $regex: "^Get" },
    afterTool: "get_issue",
    error: false,
    result: [{ id: 7 }],
    text: "It is open.",
  },
];

export function send(lab: LabHandler, path: string, init?: RequestInit): Response | Promise<Response> {
  return lab(new Request(`http://localhost${path}`, init));
}

export function post(lab: LabHandler, path: string, body: string, more = {}): Response | Promise<Response> {
  return send(lab, path, { method: "POST", headers: { ...JSON_TYPE, ...more }, body });
}

export async function sessionOf(lab: LabHandler, path = "/mcp"): Promise<Record<string, string>> {
  const response = await post(lab, path, JSON.stringify(rpc(["initialize", INITIALIZE])));
  await response.text();
  return { "mcp-session-id": response.headers.get("mcp-session-id")! };
}

/** Whatever was let in is also shown. */
export async function showTraces(given: Case, lab: LabHandler, base: string): Promise<void> {
  const list = await given.read(send(lab, `${base}/traces`));
  const turn = /href="([^"?]*\/traces\/[^"?/]+)"/.exec(list)?.[1];
  for (const path of turn ? [turn, `${turn}/mock.yaml`] : []) await given.read(send(lab, path));
  for (const route of ["calls", "why"]) await given.read(send(lab, `${base}/_lab/${route}`));
  await given.read(post(lab, `${base}/_lab/reset`, ""));
}

function postOf(path: string, seeds: () => string[], session = false): Target {
  return async (given) => {
    const lab = await sharedLab();
    const accept = given.random.pick(["application/json", "text/event-stream"]);
    const headers = { accept, ...session && await sessionOf(lab) };
    await given.read(post(lab, `/scope/a${path}`, given.text(seeds()), headers));
    await showTraces(given, lab, "/scope/a");
  };
}

/** A header's value may hold only these. */
export function asHeader(text: string): string {
  return text.replace(/[^\x20-\xff]/g, "").slice(0, 60_000);
}

/** `METHOD PATH BODY`. The path or the body is changed. */
function routes(...seeds: string[]): Target {
  return async (given) => {
    const lab = await sharedLab();
    let [, method, path, body] = /^(\S+) (\S+) ?(.*)$/.exec(given.random.pick(seeds))!;
    if (body && given.random.next() < 0.8) body = given.text([body]);
    else path = `/${given.text([path!.slice(1)])}`;
    const headers = { accept: "text/html", ...body?.startsWith("{") && JSON_TYPE };
    await given.read(send(lab, path!, { method, headers, body: method === "GET" ? undefined : body }));
    if (path!.includes("/_lab/model")) {
      for (const request of json(MODEL_REQUESTS[0], MODEL_REQUESTS[3])) {
        await given.read(post(lab, "/v1/chat/completions", request));
      }
    }
    for (const section of ["rules", "faults", "model"]) await given.read(send(lab, `/_lab/${section}`));
    await showTraces(given, lab, "");
  };
}

export const REQUEST_TARGETS: Record<string, Target> = {
  "json-rpc": postOf("/mcp", () => MESSAGES, true),
  async stateless(given) {
    const seeds = ALL.map(([method, params]) =>
      rpc([method, { ...params, requestState: "a.b", _meta: STATELESS }])
    );
    const body = given.text(json(...seeds));
    const { method, params } = asObject(tryParse(body));
    const text = (value: unknown): string => typeof value === "string" ? asHeader(value) : "";
    await given.read(post(await sharedLab(), "/mcp", body, {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": text(method),
      "mcp-name": text(asObject(params).name ?? asObject(params).uri),
    }));
  },
  async headers(given) {
    const lab = await sharedLab();
    const headers: Record<string, string> = {
      ...JSON_TYPE,
      ...await sessionOf(lab),
      "accept": "application/json, text/event-stream;q=0.5",
      "authorization": "Bearer abcdefgh1234",
      "cookie": "a=b; lab_pass=c",
      "host": "localhost:8000",
      "origin": "http://localhost:8000",
      "last-event-id": "get-1234_1",
      "mcp-protocol-version": "2025-03-26",
      "mcp-name": "=?base64?cGluZw==?=",
      "traceparent": `00-${"1".repeat(32)}-${"2".repeat(16)}-01`,
      "x-chat-id": "chat_1",
      "x-openwebui-chat-id": "1",
    };
    const name = given.random.pick(Object.keys(headers));
    headers[name] = asHeader(mutateText(headers[name]!, given.random));
    given.write("input.txt", JSON.stringify(headers));
    await given.read(post(lab, "/mcp", MESSAGES[1]!, headers));
    await given.read(post(lab, "/v1/chat/completions", JSON.stringify(MODEL_REQUESTS[0]), headers));
    await given.read(send(lab, "/", { headers }));
    const stream = await send(lab, "/mcp", { headers });
    await (stream.ok ? stream.body?.cancel() : given.read(stream));
    await showTraces(given, lab, "");
  },
  async stdio(given) {
    const { server, tracing } = await stdioLab();
    const written: string[] = [];
    const connection = new StdioConnection(server, tracing.recorder, (line) => written.push(line));
    const lines = [rpc(["initialize", INITIALIZE]), rpc(["ping", {}], 4242)].map((one) =>
      JSON.stringify(one)
    );
    await connection.read(new Blob([`${lines[0]}\n${given.text(MESSAGES)}\n${lines[1]}\n`]).stream());
    await connection.drained();
    checkOutput(written.join(""));
    given.refused = written.some((line) => JSON.parse(line).error);
    if (!written.some((line) => JSON.parse(line).id === 4242)) throw new Error("The next line got no reply.");
  },
  "model-request": postOf("/v1/chat/completions", () => json(...MODEL_REQUESTS)),
  "judge-request": postOf("/v1/systemone", () => {
    const { questions } = JSON.parse(read("fixtures/judge/routing.json"));
    return json({ model: "m", state: "Find it", questions }, { state: [{ text: "a" }], questions });
  }),
  admin: routes(
    `POST /_lab/rules ${JSON.stringify(RULES)}`,
    `POST /scope/b/_lab/rules ${JSON.stringify({ rules: RULES })}`,
    'POST /_lab/faults [{"tool":"ping","call":1,"fault":"hang"},{"tool":"ping","fault":"expiredSession"}]',
    'PUT /_lab/state {"state":"open"}',
    `POST /_lab/model ${JSON.stringify(REPLIES)}`,
    `POST /_lab/model ${JSON.stringify({ model: REPLIES })}`,
    "GET /_lab/why?chat=c1&expect_tool=ping&expect=PASS",
    "DELETE /_lab/rules/r1",
    'GET /_lab/calls?tool=ping&limit=2&miss=true&outcome=error&arguments={"id":{"$regex":"7"}}',
    "GET /scope/b/_lab/trace",
  ),
  pages: routes(
    "GET /?q=issue&token=a",
    "GET /scope/b/c/chat_1",
    "GET /wiki?title=Yokohama&lang=en&heading=History",
    "GET /traces?q=http://localhost/c/chat_1&verdict=PASS&tool=ping&before=12-3",
    "GET /traces/1-a/mock.yaml",
    "GET /_lab/assets/style.css",
    "GET /v1/models/lab-model",
    "GET /v1beta/models/lab-model?key=a",
    "GET /v1/responses/resp_1?stream=true&starting_after=1",
    "POST /c/chat_1 prompt=Find+municipalities+named+Yokohama&model=lab-model",
    'POST /api/chat {"prompt":"Get issue 7","chat_id":"c1","model":"lab-model:invents-tool"}',
    'POST /?tool=get_issue id=7&code=AB1&tags=["bug"]&owner={"email":"a"}',
  ),
};
