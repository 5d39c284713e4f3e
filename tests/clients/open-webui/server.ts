import { sleep } from "../../../base/sleep.ts";
import { runCli, tempDir } from "../../support/process.ts";

export const ACCOUNT = { email: "lab@example.com", password: "only-for-this-test" };
const START_MS = 600_000;

/** Open WebUI on loopback with empty data. All that connects it to the tap is what `config` prints. */
export async function startOpenWebUi(program, { tapUrl, configFlags, login, log }) {
  const config = await runCli(["config", "openwebui", "--url", tapUrl, ...configFlags]);
  if (config.code !== 0) throw new Error(config.stderr);
  const dir = tempDir();
  dir.write("open-webui.env", config.stdout);
  const port = freePort();
  const script = 'set -a; . ./open-webui.env; exec "$0" serve --host 127.0.0.1 --port "$1" >"$2" 2>&1';
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", script, program, String(port), log],
    cwd: dir.path,
    clearEnv: true,
    env: {
      PATH: Deno.env.get("PATH"),
      HOME: dir.path,
      DATA_DIR: dir.path,
      WEBUI_SECRET_KEY: crypto.randomUUID(),
      OFFLINE_MODE: "true",
      ANONYMIZED_TELEMETRY: "false",
      // The default engine would load torch and a model. No case embeds anything.
      RAG_EMBEDDING_ENGINE: "openai",
      RAG_OPENAI_API_BASE_URL: `${tapUrl}/v1`,
      // So that a call with no answer ends within the case.
      AIOHTTP_CLIENT_TIMEOUT_TOOL_SERVER: "10",
      ...login
        ? { WEBUI_ADMIN_EMAIL: ACCOUNT.email, WEBUI_ADMIN_PASSWORD: ACCOUNT.password }
        : { WEBUI_AUTH: "false" },
    },
  }).spawn();
  let exited = false;
  const status = child.status.then(() => exited = true);
  const server = {
    url: `http://127.0.0.1:${port}`,
    async [Symbol.asyncDispose]() {
      if (!exited) child.kill("SIGKILL");
      await status;
      dir[Symbol.dispose]();
    },
  };

  for (const deadline = Date.now() + START_MS; !exited && Date.now() < deadline; await sleep(500)) {
    if (await fetch(`${server.url}/health`).then((reply) => reply.json(), () => false)) return server;
  }
  await server[Symbol.asyncDispose]();
  throw new Error(`Open WebUI did not start. See ${log}.`);
}

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}
