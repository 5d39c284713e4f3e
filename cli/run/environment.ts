import { join } from "node:path";
import type { RunServers } from "../../app/run.ts";
import { sdkKeyVariables } from "../../wires/sdk-urls.ts";
import { BUNDLE_VARIABLES, type Environment, EXTRA_VARIABLES, type UserNetwork } from "./network.ts";
import { NODE_PRELOAD } from "./node-preload.ts";

export const DUMMY_KEY = "toolcall-lab-mock-key";
/** A recording may come from any host of a model API, and SDKs do not start without that host's key. */
const HOST_KEYS =
  "GOOGLE_GENERATIVE_AI AZURE AZURE_OPENAI OPENROUTER GROQ MISTRAL XAI DEEPSEEK TOGETHER FIREWORKS CEREBRAS"
    .split(" ").map((host) => `${host}_API_KEY`);

/** The user's environment, with what leads the program to this run's servers. It writes the files that it names. */
export function programEnvironment(
  env: Environment,
  { proxy, app, modelUrls, mcpUrls, mocksModel }: RunServers,
  { roots, ownRoots }: UserNetwork,
  folder: string,
): Environment {
  function write(name: string, lines: string[]): string {
    Deno.writeTextFileSync(join(folder, name), `${lines.join("\n")}\n`);
    return join(folder, name);
  }
  const all = (names: string[], value: string): Environment =>
    Object.fromEntries(names.map((name) => [name, value]));
  const preload = `--require ${JSON.stringify(write("fetch-proxy.cjs", [NODE_PRELOAD]))}`;
  const keys = [...sdkKeyVariables(), ...app?.mock?.conversations.length ? HOST_KEYS : []];
  return {
    ...env,
    ...all(["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"], proxy.url),
    ...all(["all_proxy", "ALL_PROXY"].filter((name) => env[name]), proxy.url),
    // The proxy applies the user's own exceptions, so that those hosts are traced too.
    ...all(["no_proxy", "NO_PROXY"], ""),
    NODE_USE_ENV_PROXY: "1",
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} ${preload}`.trim(),
    ...all(BUNDLE_VARIABLES, write("roots.pem", [proxy.certificate, ...roots])),
    ...all(EXTRA_VARIABLES, write("extra-roots.pem", [proxy.certificate, ...ownRoots])),
    ...modelUrls,
    ...mocksModel && all(keys.filter((name) => !env[name]), DUMMY_KEY),
    ...mcpUrls[0] && { LAB_MCP_URL: mcpUrls[0].url },
    ...Object.fromEntries(
      mcpUrls.flatMap(({ server, url }) =>
        server ? [[`LAB_MCP_URL_${server.toUpperCase().replace(/\W/g, "_")}`, url]] : []
      ),
    ),
  };
}
