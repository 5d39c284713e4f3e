import assert from "node:assert/strict";
import { MemoryRows } from "../../store/memory-rows.ts";
import { startProxy } from "../../trace/proxy/proxy.ts";
import { Tracing } from "../../trace/tracing.ts";
import { jsonLines, tempDir } from "./process.ts";

export const CHAT = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hello" }] });

let made;
/** A key and a self-signed certificate for localhost and api.model.test. */
export function serverIdentity() {
  if (made) return made;
  using dir = tempDir();
  const args =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test " +
    "-addext subjectAltName=DNS:localhost,DNS:api.model.test,IP:127.0.0.1";
  assert(new Deno.Command("openssl", { args: args.split(" "), cwd: dir.path }).outputSync().success);
  const [cert, key] = ["cert", "key"].map((name) => Deno.readTextFileSync(`${dir.path}/${name}`));
  return made = { cert, key };
}

export function httpsUpstream(handler) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, ...serverIdentity(), onListen() {} }, handler);
  return {
    url: `https://localhost:${server.addr.port}`,
    port: server.addr.port,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

/** A proxy in this process, with curl and `fetch` as its clients. */
export async function proxyOf({ roots = [serverIdentity().cert], proxies = {}, ...options } = {}) {
  const dir = tempDir();
  const path = `${dir.path}/trace.jsonl`;
  const tracing = new Tracing({ rows: new MemoryRows(0), log: { path, keep: 0 }, quiet: true });
  const proxy = await startProxy({
    watcher: await tracing.recorderOfBothWires(),
    network: { roots, proxies: { exceptions: [], ...proxies } },
    own: [],
    ...options,
  });
  const { origin, username, password } = new URL(proxy.url);
  const client = Deno.createHttpClient({
    proxy: { url: origin, basicAuth: { username, password } },
    caCerts: [proxy.certificate],
  });
  const env = {
    https_proxy: proxy.url,
    http_proxy: proxy.url,
    CURL_CA_BUNDLE: dir.write("ca.pem", proxy.certificate),
  };
  return {
    ...proxy,
    client,
    dir,
    fetch: (url, init) => fetch(url, { ...init, client }),
    async curl(...args) {
      const { code, stdout } = await new Deno.Command("curl", { args: ["-qs", ...args], env, clearEnv: true })
        .output();
      return { code, text: new TextDecoder().decode(stdout) };
    },
    rows: () => jsonLines(Deno.readTextFileSync(path)).filter(({ event }) => event !== "pending"),
    async [Symbol.asyncDispose]() {
      client.close();
      await proxy.close();
      tracing.close();
      dir[Symbol.dispose]();
    },
  };
}
