import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { printable, quote } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { startStdioTap, startTap, TAP_SETTINGS, type TapSettings } from "../../app/tap.ts";
import { type Program, spawn } from "../../mcp/client/child.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import type { Sink } from "../../trace/recorder.ts";
import type { StdioRelay } from "../../trace/tap/stdio-relay.ts";
import { clientPath, displayUrl, parseUpstreams, type Upstream } from "../../trace/tap/upstreams.ts";
import { collect, KNOWN_SECRETS, type Register } from "../command.ts";
import { addOtlpFlag } from "../otlp.ts";
import { exitAs, untilStopped } from "../process.ts";
import { addSettingFlags, readSettings, warnOfIdleCompact } from "../settings-flags.ts";
import { OwnStdio } from "./own-stdio.ts";
import { LiveVerdicts } from "./verdicts.ts";

interface TapFlags extends Record<string, unknown> {
  mcp?: string[];
  model?: string[];
  stdio?: boolean;
  server?: string;
  json?: boolean;
  otlp?: string;
}

export const register: Register = (command, _finish, early) => {
  command.usage("[options] --mcp [NAME=]URL --model URL\n       toolcall-lab tap [options] --stdio -- CMD…")
    .argument("[command...]")
    .option("--mcp <[name=]url>", "an MCP server; name each of several (repeatable)", collect)
    .option("--model <url>", "the model's base URL", collect)
    .option("--stdio", "wrap the local MCP server whose command follows --")
    .option("--server <name>", "what the client calls that server, for the trace");
  addOtlpFlag(command);
  addSettingFlags(command, TAP_SETTINGS);
  command.option("--json", "print one JSON line when ready").action(
    async (words: string[], flags: TapFlags) => {
      const settings = readSettings(TAP_SETTINGS, flags);
      checkUsage(command, words, flags);
      warnOfIdleCompact(flags.compact, settings.log);
      const upstreams = words.length > 0 ? undefined : parseUpstreams(flags.mcp ?? [], flags.model?.[0]);
      const { otlp } = flags;
      const shown = flags.mcp && flags.model ? "all" : upstreams || !settings.quiet ? "decided" : "none";
      const verdicts = shown !== "none" || otlp !== undefined
        ? await LiveVerdicts.open({ shown, otlp })
        : undefined;
      const sinks: Sink[] = verdicts ? [(line, row) => verdicts.add(line, row)] : [];
      const running = upstreams
        ? serveTap(upstreams, settings, flags.json === true, sinks)
        : wrapStdio({ command: words, name: flags.server }, settings, sinks, early);
      const status = await (running as Promise<Deno.CommandStatus | void>).finally(() => verdicts?.close());
      if (status) exitAs(status);
    },
  );
};

/** Runs a tap until the user stops it. */
export async function serveTap(
  upstreams: Upstream[],
  settings: TapSettings,
  json: boolean,
  sinks?: Sink[],
): Promise<void> {
  const stopped = untilStopped();
  const { url, close } = await startTap(upstreams, settings, sinks);
  console.log(
    json ? JSON.stringify(addresses(upstreams, url)) : printable(await banner(upstreams, settings, url)),
  );
  await stopped;
  await close();
}

/** Runs a server on this process's own stdio and signals, until it exits. */
export async function wrapStdio(
  program: Program,
  settings: TapSettings,
  sinks?: Sink[],
  own = new OwnStdio(),
): Promise<Deno.CommandStatus> {
  try {
    const start = (): StdioRelay => own.relay ?? own.giveTo(spawn(program.command, program));
    const secrets = secretsOfProgram({ ...Deno.env.toObject(), ...program.env }, program.command);
    return await startStdioTap(start, settings, sinks, program.name, [...secrets, ...KNOWN_SECRETS]);
  } finally {
    own.releaseSignals();
  }
}

function checkUsage(command: Command, words: string[], { mcp, model, stdio, server, json }: TapFlags): void {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const after = rawArgs.includes("--") ? rawArgs.length - rawArgs.indexOf("--") - 1 : 0;
  if (words.length > after) {
    throw new UserError(
      `Unexpected word ${quote(words[0])}. A URL follows --mcp or --model, and a command follows --.`,
    );
  }
  if (model && model.length > 1) {
    throw new UserError("A tap has one --model. Start another tap for a second.");
  }
  if (server !== undefined && words.length === 0) {
    throw new UserError("--server names a stdio server. Name an HTTP server with --mcp NAME=URL.");
  }
  if (!stdio && words.length === 0) return;
  if (!words[0]) throw new UserError("Give the server's command after --.");
  if (mcp || model) {
    throw new UserError("--stdio wraps one local server. Start another tap for --mcp or --model.");
  }
  if (json) throw new UserError("--json does not go with --stdio, where stdout belongs to the server.");
}

function addresses(upstreams: Upstream[], url: string): object {
  const unnamed = (wanted: Upstream["wire"]): string | undefined => {
    const upstream = upstreams.find(({ wire, server }) => wire === wanted && server === undefined);
    return upstream && url + clientPath(upstream);
  };
  const named = upstreams.flatMap((upstream) =>
    upstream.server === undefined ? [] : [[upstream.server, url + clientPath(upstream)]]
  );
  return {
    url,
    mcp_url: unnamed("mcp"),
    model_url: unnamed("model"),
    servers: named.length > 0 ? Object.fromEntries(named) : undefined,
    port: Number(url.split(":").at(-1)),
  };
}

async function banner(upstreams: Upstream[], { log, token }: TapSettings, url: string): Promise<string> {
  const { describeSdkUrls } = await import("../../wires/sdk-urls.ts");
  const width = Math.max(...upstreams.map((upstream) => clientPath(upstream).length));
  return [
    `${NAME} ${VERSION} is tapping at ${url}`,
    "Point your client at:",
    ...upstreams.map((upstream) => {
      const label = upstream.wire === "mcp" ? "MCP  " : "Model";
      return `  ${label}  ${url}${clientPath(upstream).padEnd(width)}  in place of ${displayUrl(upstream)}`;
    }),
    ...upstreams.flatMap(({ wire, mount }) => wire === "model" ? describeSdkUrls(url, mount) : []),
    ...token ? ["Have it send the token in the header X-Lab-Token. Its own keys stay as they are."] : [],
    `See each turn at ${url}/traces`,
    `Trace: ${log ?? `${url}/_lab/trace  (--log FILE also writes it to a file)`}`,
  ].join("\n");
}
