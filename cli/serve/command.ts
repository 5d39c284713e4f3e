import { Option } from "commander";
import * as z from "zod";
import { type App, createApp } from "../../app/lab.ts";
import { UserError } from "../../base/errors.ts";
import { sleep } from "../../base/sleep.ts";
import { plural, printable } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { FAULT_KINDS, isOAuthFault } from "../../mock/server/faults/kinds.ts";
import { LAB_SETTINGS } from "../../app/settings.ts";
import { isLoopback } from "../../app/access.ts";
import { listen } from "../../web/listen.ts";
import type { Register } from "../command.ts";
import { untilStopped, writeStdout } from "../process.ts";
import { addSettingFlags, readSettings } from "../settings-flags.ts";
import { withDisabledTls } from "../database-url.ts";
import { deployDefaults, deployWarnings } from "./deploy.ts";
import { commandName } from "../this-program.ts";
import { unusedFlags } from "./unused-settings.ts";

const SERVE_SETTINGS = LAB_SETTINGS.extend({
  stdio: z.boolean({ error: "expected true or false" }).optional().describe("serve on stdin and stdout"),
  transport: z.enum(["stdio", "streamable-http", "http"], { error: "expected stdio or streamable-http" })
    .optional().describe("stdio or streamable-http (default: stdio with --schema, else streamable-http)"),
});
type ServeSettings = z.output<typeof SERVE_SETTINGS>;

const SDK_URLS_AFTER_MS = 200;

export const register: Register = (command) => {
  addSettingFlags(command, SERVE_SETTINGS);
  command.argument(
    "[files...]",
    "mock files in JSON, JSONC or YAML, to serve in place of the built-in tools",
  );
  command.option("--api-key-env <name>", "llm: the variable that holds the key");
  command.addOption(new Option("--for-test-runner").hideHelp());
  command.option("--json", "print one JSON line when ready").action(
    async (files: string[], flags: Record<string, unknown>) => {
      if (flags.forTestRunner) return await (await import("./for-test-runner.ts")).serveTestRunner();
      const { schema } = readSettings(SERVE_SETTINGS, flags);
      const defaults = { files, port: schema ? 8080 : undefined, ...deployDefaults() };
      const settings = readSettings(SERVE_SETTINGS, flags, defaults);
      const stdio = wantsStdio(settings, flags);
      const llmApiKey = settings.strategy === "llm"
        ? (await import("./llm-key.ts")).llmKey(settings, flags.apiKeyEnv as string | undefined)
        : undefined;
      const embeddingsKey = settings.embeddings && (await import("../model-flags.ts")).readKey(undefined);
      const app = await createApp({
        ...settings,
        llmApiKey,
        embeddingsKey,
        database: withDisabledTls(settings.database),
      });
      for (const warning of unusedFlags(flags, { ...settings, stdio }, app.mock)) {
        app.tracing.print(`Warning: ${warning}`);
      }
      await (stdio ? serveStdio(app) : serveHttp(app, settings, flags.json === true));
    },
  );
};

function wantsStdio({ stdio, transport, schema }: ServeSettings, flags: Record<string, unknown>): boolean {
  if (flags.transport === undefined) {
    return stdio ?? (transport ? transport === "stdio" : schema !== undefined);
  }
  if (flags.stdio && transport !== "stdio") {
    throw new UserError(`--stdio and --transport ${transport} contradict each other. Give one.`);
  }
  return transport === "stdio";
}

async function serveHttp(app: App, settings: ServeSettings, json: boolean): Promise<void> {
  const stopped = untilStopped();
  const { url, close } = await listen(app, settings);
  const tools = app.server.served.tools;
  if (json) {
    const port = Number(url.split(":").at(-1));
    console.log(
      JSON.stringify({ url, mcp_url: `${url}/mcp`, model_url: `${url}/v1`, port, tools: tools.size }),
    );
  } else console.log(banner(app, settings, url));
  if (!isLoopback(settings.host) && !settings.token) {
    app.tracing.print(
      `Warning: anyone who can reach ${settings.host} can call the tools. --token prevents that.`,
    );
  }
  for (const warning of deployWarnings(settings)) app.tracing.print(`Warning: ${warning}`);
  if (!json) await printSdkUrls(url, stopped);
  await stopped;
  await close();
}

/** These need the table of APIs, and a client that waited for the banner is served before that is loaded. */
async function printSdkUrls(url: string, stopped: Promise<unknown>): Promise<void> {
  await Promise.race([sleep(SDK_URLS_AFTER_MS), stopped]);
  const { describeSdkUrls } = await import("../../wires/sdk-urls.ts");
  console.log(["", ...describeSdkUrls(url)].join("\n"));
}

async function serveStdio(app: App): Promise<void> {
  const { StdioConnection } = await import("../../mcp/stdio.ts");
  const connection = new StdioConnection(app.server, app.tracing.recorder, writeStdout);
  app.tracing.print(`${NAME} ${VERSION} serves ${plural(app.server.served.tools.size, "tool")} on stdio.`);
  for (const { fault, source } of app.mock?.faults ?? []) {
    const onStdio = isOAuthFault(fault) ? "without effect" : FAULT_KINDS[fault].onStdio;
    if (onStdio) app.tracing.print(printable(`Warning: ${source}: on stdio, ${fault} is ${onStdio}.`));
  }
  await Promise.race([connection.read(Deno.stdin.readable), untilStopped()]);
  await app.close();
  await connection.drained();
}

function banner({ server }: App, settings: ServeSettings, url: string): string {
  const lab = commandName();
  const auth = settings.token ? ' -H "Authorization: Bearer $LAB_TOKEN"' : "";
  const lines = [
    `${NAME} ${VERSION} is running at ${url}`,
    `  MCP    ${url}/mcp  (${plural(server.served.tools.size, "tool")}${
      settings.oauth ? ", behind a mock OAuth login" : ""
    })`,
    `  Model  ${url}/v1  (${settings.modelName})`,
    `  Trace  ${settings.log ?? `${url}/_lab/trace  (--log FILE also writes it to a file)`}`,
    "",
    `Open ${url} in a browser to see a tool call succeed, and one fail.`,
    "Or try, in another terminal:",
    ...settings.oauth && !settings.token ? [`  ${lab} login ${url}/mcp`] : [],
    `  ${lab} list ${url}/mcp${auth}`,
  ];
  if (server.served.tools.has("find_municipalities")) {
    lines.push(`  ${lab} call ${url}/mcp find_municipalities query=Yokohama${auth}`);
  }
  return lines.join("\n");
}
