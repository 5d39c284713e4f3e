import { resolve } from "node:path";
import type { Command } from "commander";
import { startRun } from "../../app/run.ts";
import { FRONT_SETTINGS } from "../../app/settings.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { parseUpstreams } from "../../trace/tap/upstreams.ts";
import { collect, type Register } from "../command.ts";
import { addOtlpFlag, openExporter } from "../otlp.ts";
import { exitAs, untilStopped } from "../process.ts";
import { addSettingFlags, readSettings } from "../settings-flags.ts";
import { warn } from "../target.ts";
import { variablesOf } from "../variables.ts";
import { programEnvironment } from "./environment.ts";
import { readNetwork } from "./network.ts";
import { runProgram } from "./program.ts";
import { wrapSettings } from "./settings.ts";
import { checkProgramWords } from "./usage.ts";

interface RunFlags extends Record<string, unknown> {
  mcp?: string[];
  model?: string[];
  mock?: string[] | true;
  config?: string;
  open?: boolean;
  otlp?: string;
}

const RUN_SETTINGS = FRONT_SETTINGS.pick({ log: true, omitUserText: true }).extend({
  compact: FRONT_SETTINGS.shape.compact.unwrap().default(true).describe(
    "write what long rows repeat only once in the log (the default)",
  ),
});

export const register: Register = (command, finish) => {
  command.usage("[options] -- CMD…").argument("[command...]")
    .option("--model <url>", "the model's base URL, for a program that ignores proxies", collect)
    .option(
      "--mcp <[name=]url>",
      "an MCP server, which the program finds at LAB_MCP_URL (repeatable)",
      collect,
    )
    .option(
      "--mock [files...]",
      "replay these recordings, or answer with the mock model and these mock files (default: the built-in tools)",
    )
    .option("--config <file>", "an MCP config file, whose tapped copy the program finds at LAB_MCP_CONFIG")
    .option("--open", "show the turns in a browser as they happen");
  addOtlpFlag(command);
  addSettingFlags(command, RUN_SETTINGS);
  command.option("--no-compact", "write each row of the log whole");
  command.action(async (words: string[], flags: RunFlags) => {
    checkUsage(command, words, flags);
    const { status, broke } = await runAndJudge(words, flags);
    if (!status.success) exitAs(status);
    finish(broke ? 1 : 0);
  });
};

export async function runAndJudge(
  words: string[],
  flags: RunFlags,
): Promise<{ status: Deno.CommandStatus; broke: boolean; entries(): AsyncIterable<TraceEntry> }> {
  const { log: given, compact, omitUserText } = readSettings(RUN_SETTINGS, flags);
  const upstreams = flags.mcp || flags.model ? parseUpstreams(flags.mcp ?? [], flags.model?.[0]) : [];
  const mocks = flags.mock === true ? [] : flags.mock;
  const userEnv = Deno.env.toObject();
  // A lab that the program starts would write each exchange to the same log a second time.
  for (const name of flags.log === undefined ? variablesOf("log") : []) delete userEnv[name];
  const network = readNetwork(userEnv);
  const exporter = flags.otlp === undefined
    ? undefined
    : await openExporter(flags.otlp, { traceparent: userEnv.TRACEPARENT, onFailure: warn });
  const since = Date.now();
  const log = resolve(given ?? Deno.makeTempFileSync({ prefix: "toolcall-lab-", suffix: ".jsonl" }));

  await using stack = new AsyncDisposableStack();
  let started = false;
  stack.defer(() => void (given === undefined && !started && Deno.removeSync(log)));
  const folder = Deno.makeTempDirSync({ prefix: "toolcall-lab-run-" });
  stack.defer(() => Deno.remove(folder, { recursive: true }).catch(() => {}));
  const secrets = secretsOfProgram(userEnv);
  const servers = stack.use(
    await startRun({ log, compact, omitUserText, upstreams, mocks, network, secrets }),
  );
  const mock = servers.app?.mock;
  const pages = flags.open ? stack.use(await (await import("./open.ts")).openLivePages(log)) : undefined;
  const { command, env, notes } = await wrapSettings({
    command: words,
    config: flags.config,
    cwd: Deno.cwd(),
    env: programEnvironment(userEnv, servers, network, folder),
    folder,
    log,
    compact,
    // A client that was recorded with no server is not given the built-in one.
    mcpUrl: mock?.conversations.length && !mock.standalone && !flags.mcp
      ? undefined
      : servers.mcpUrls[0]?.url,
    isMock: mocks !== undefined && !upstreams.some(({ wire, server }) => wire === "mcp" && !server),
    omitUserText,
    replayed: servers.stdioPorts,
    secrets,
  });

  let status = await runProgram(command, env, folder);
  started = true;
  await servers[Symbol.asyncDispose]();
  for (const note of [...notes, ...servers.proxy.notes]) warn(note);
  const { printVerdicts, entriesSince } = await import("./verdicts.ts");
  const pointed = { model: Object.keys(servers.modelUrls).length > 0, mcp: servers.mcpUrls.length > 0 };
  const isReplay = Boolean(mock?.conversations.length) && servers.mocksModel;
  let broke = await printVerdicts(log, since, pointed, exporter, isReplay).catch((error) => {
    if (status.success) throw error;
    warn(`Cannot judge the trace: ${reasonOf(error)}.`);
    return false;
  });
  await exporter?.close();
  const entries = (): AsyncIterable<TraceEntry> => entriesSince(log, since, () => {});
  if (mock && mock.conversations.length + mock.expect.length > 0) {
    const { checkReplay } = await import("./replay.ts");
    const { missed, unmet } = await checkReplay(mock, entries, log, since, servers.mocksModel);
    broke ||= missed || unmet;
    // Each program has a code of its own for the error that a miss gives it.
    if (missed && !status.signal) status = { success: false, code: 1, signal: null };
  }
  if (pages && Deno.stdin.isTerminal()) {
    console.error(`The turns stay at ${pages.url}/traces until you press Ctrl-C.`);
    await untilStopped();
  }
  return { status, broke, entries };
}

export function checkUsage(command: Command, words: string[], { model, mcp, mock }: RunFlags): void {
  checkProgramWords(command, words);
  if (model && model.length > 1) {
    throw new UserError("Give --model once. Other models are traced through the proxy.");
  }
  if (mock && model && mcp?.some((server) => !/^[^=:/]*=/.test(server))) {
    throw new UserError("--model and --mcp take the places of both mocks. Leave one of the three out.");
  }
}
