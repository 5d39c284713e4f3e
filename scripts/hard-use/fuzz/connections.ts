// What takes several requests to reach: a login, the old transport, and tasks.
import { createHash } from "node:crypto";
import { asObject, tryParse } from "../../../base/json.ts";
import { createHandler } from "../../../mod.ts";
import { asHeader, MESSAGES, post, send, sharedLab, showTraces, STATELESS } from "./requests.ts";
import { INITIALIZE, json, MOCK, rpc } from "./seeds.ts";
import { checkOutput, once, type Target } from "./target.ts";

const VERIFIER = "v".repeat(43);
/** No request goes there: the redirect is only read. */
const REDIRECT = "http://localhost/callback";
const TASKS = {
  tools: [{ name: "build", execution: { taskSupport: "optional" } }],
  rules: [{ tool: "build", task: { ms: 1, message: "Compiling" }, text: "Built." }],
};

const guardedLab = once(() => createHandler({ mock: MOCK, oauth: true, traceMb: 1 }));
const taskLab = once(() => createHandler({ mock: TASKS, traceMb: 1 }));

export const CONNECTION_TARGETS: Record<string, Target> = {
  /** A whole login, with one step changed. */
  async oauth(given) {
    const lab = await guardedLab();
    let stepsBefore = given.random.int(0, 5);
    const step = (text: string): string => stepsBefore-- === 0 ? given.text([text]) : text;
    const form = (fields: Record<string, unknown>): string => {
      const text = step(JSON.stringify({ ...fields, resource: "http://localhost/mcp", scope: "mcp a" }));
      const pairs = Object.entries(asObject(tryParse(text)))
        .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
      return pairs.length > 0 ? `${new URLSearchParams(pairs)}` : text;
    };
    const ask = async (path: string, body: string, more = {}): Promise<Record<string, unknown>> =>
      asObject(tryParse(await given.read(post(lab, path, body, more))));
    const token = (fields: Record<string, unknown>): ReturnType<typeof ask> =>
      ask("/token", form(fields), { "content-type": "application/x-www-form-urlencoded" });

    await given.read(send(lab, `/.well-known/${step("oauth-protected-resource/scope/a/mcp")}`));
    const metadata = { redirect_uris: [REDIRECT], client_name: "a", grant_types: ["authorization_code"] };
    const { client_id, client_secret } = await ask("/register", step(JSON.stringify(metadata)));
    const client = { client_id, client_secret, redirect_uri: REDIRECT };
    const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
    const query = { response_type: "code", state: "s", code_challenge, code_challenge_method: "S256" };
    const approval = await send(lab, `/authorize?${form({ ...client, ...query })}`);
    await given.read(approval);
    const code = URL.parse(approval.headers.get("location") ?? "")?.searchParams.get("code");
    const { refresh_token, access_token } = await token(
      { ...client, grant_type: "authorization_code", code, code_verifier: VERIFIER },
    );
    await token({ ...client, grant_type: "refresh_token", refresh_token });
    const authorization = asHeader(step(`Bearer ${access_token}`));
    await ask("/mcp", JSON.stringify(rpc(["initialize", INITIALIZE])), { authorization });
    await showTraces(given, lab, "");
  },
  async sse(given) {
    const lab = await sharedLab();
    const events = (await send(lab, "/sse")).body!.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    async function readUntil(sign: RegExp): Promise<string> {
      while (!sign.test(text)) {
        const { done, value } = await events.read();
        if (done) throw new Error("The stream ended.");
        text += value;
      }
      return sign.exec(text)![0];
    }
    const path = await readUntil(/\/sse\?\S+(?=\n)/);
    const [opening, last] = json(rpc(["initialize", INITIALIZE]), rpc(["ping", {}], 4242));
    for (const body of [opening!, given.text(MESSAGES), last!]) await given.read(post(lab, path, body));
    await readUntil(/"id":4242/);
    await events.cancel();
    checkOutput(text);
    await showTraces(given, lab, "");
  },
  /** A task in either era, with its call or one poll changed. */
  async tasks(given) {
    const lab = await taskLab();
    const revision = given.random.pick(["2025-11-25", "2026-07-28"]);
    const headers: Record<string, string> = { "mcp-protocol-version": revision };
    const capabilities = { extensions: { "io.modelcontextprotocol/tasks": {} } };
    let _meta: unknown = { ...STATELESS, "io.modelcontextprotocol/clientCapabilities": capabilities };
    if (revision < "2026") {
      const opening = rpc(["initialize", { ...INITIALIZE, protocolVersion: revision }]);
      const opened = await post(lab, "/mcp", JSON.stringify(opening));
      await opened.text();
      [headers["mcp-session-id"], _meta] = [opened.headers.get("mcp-session-id")!, {}];
    }
    let stepsBefore = given.random.int(0, 1);
    function ask(method: string, name: string, params: object): Promise<string> {
      const body = JSON.stringify(rpc([method, { ...params, _meta }]));
      const mirrored = { ...headers, "mcp-method": method, "mcp-name": name };
      return given.read(post(lab, "/mcp", stepsBefore-- === 0 ? given.text([body]) : body, mirrored));
    }
    const handle = await ask("tools/call", "build", { name: "build", task: { ttl: 5000 } });
    const taskId = /"taskId":"([^"]+)"/.exec(handle)?.[1] ?? "none";
    for (const verb of [given.random.pick(["get", "result", "list", "cancel", "update"]), "get"]) {
      await ask(`tasks/${verb}`, taskId, { taskId, inputResponses: { a: { action: "accept" } } });
    }
    given.refused ||= taskId === "none";
    await showTraces(given, lab, "");
  },
};
