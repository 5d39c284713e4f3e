// Servers that no SDK would let one write. Run as a program, it is the stdio server that its argument names.
import { createInterface } from "node:readline";
import process from "node:process";

export const HELLO = {
  protocolVersion: "2025-06-18",
  capabilities: { tools: {} },
  serverInfo: { name: "misfit" },
};
export const DISCOVERY = {
  resultType: "complete",
  supportedVersions: ["2026-07-28"],
  capabilities: { tools: {} },
};
export const TARGET = { url: "http://127.0.0.1/mcp" };

export const never = () => new Promise(() => {});
export const rpcError = (id, code, status = 200) =>
  Response.json({ jsonrpc: "2.0", id, error: { code, message: "no" } }, { status });
export const events = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });

/** A handler with sessions. `methods` gives a result or a whole response by JSON-RPC or HTTP method. */
export function misfit(methods = {}) {
  const seen = [];
  const all = { initialize: () => HELLO, "tools/list": () => ({ tools: [] }), ...methods };
  async function fetch(request) {
    const message = request.method === "POST" ? await request.json() : { method: request.method };
    seen.push({ ...message, headers: request.headers });
    if (!all[message.method]) {
      return message.id === undefined ? new Response(null, { status: 202 }) : rpcError(message.id, -32601);
    }
    const result = await all[message.method](message, request);
    if (result instanceof Response) return result;
    return Response.json({ jsonrpc: "2.0", id: message.id, result }, { headers: { "mcp-session-id": "s1" } });
  }
  return { fetch, seen };
}

export function listen(handler) {
  const http = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  return { url: `http://127.0.0.1:${http.addr.port}/mcp`, [Symbol.asyncDispose]: () => http.shutdown() };
}

export const stdioMisfit = (...args) => ({
  command: [Deno.execPath(), "run", "-A", import.meta.filename, ...args],
});

async function serveStdio(mode, pidFile) {
  if (mode === "crash") {
    console.error("Traceback\nKeyError: 'API_KEY'");
    Deno.exit(3);
  }
  if (mode === "junk") console.log("Listening on \x1b[31mport 3000");
  if (mode === "stubborn") {
    Deno.addSignalListener("SIGTERM", () => {});
    setInterval(() => {}, 1000);
  }
  if (pidFile) Deno.writeTextFileSync(pidFile, String(Deno.pid));
  if (mode === "slow-stateless") await new Promise((resolve) => setTimeout(resolve, 1700));
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const say = (body) => console.log(`${JSON.stringify({ jsonrpc: "2.0", id, ...body })}\r`);
    if (id === undefined) continue;
    if (method === "server/discover" && mode === "exit-on-probe") Deno.exit(1);
    if (method === "server/discover" && mode === "ignore-probe") continue;
    if (method === "server/discover" && mode === "slow-stateless") say({ result: DISCOVERY });
    else if (method === "initialize" && mode !== "slow-stateless") say({ result: HELLO });
    else if (method === "tools/list") say({ result: { tools: [{ name: "pid", description: null }] } });
    else if (params?.name === "pid") say({ result: { pid: Deno.pid } });
    else if (params?.name === "die") Deno.exit(9);
    else if (params?.name === "hang") Deno.writeTextFileSync(`${pidFile}.called`, "");
    else say({ id: null, error: { code: -32601, message: "no" } });
  }
}

if (import.meta.main) await serveStdio(...Deno.args);
