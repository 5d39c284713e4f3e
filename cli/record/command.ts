import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { sameFile } from "../../base/file-identity.ts";
import { plural, printable, quote } from "../../base/text.ts";
import { connect, type Target } from "../../mcp/client/connect.ts";
import { OutFile } from "../../mock/server/record/out-file.ts";
import { Recording, recordRows } from "../../mock/server/record/recording.ts";
import { renderMock } from "../../mock/server/record/render.ts";
import { secretsIn, secretsInHeaders } from "../../mock/server/record/secrets.ts";
import { FRONT_SETTINGS } from "../../app/settings.ts";
import { readTraces } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import { type ExitCode, printJson, type Register } from "../command.ts";
import {
  type ConfigTarget,
  readConfigTarget,
  refuseNoAnswer,
  warnOfFailures,
  withEachServer,
} from "../config-target.ts";
import { exitAs, writeStdout } from "../process.ts";
import { readCatalog, recordCatalog, recordTraffic } from "./server.ts";
import { addSettingFlags } from "../settings-flags.ts";
import { addConnectionFlags, type ConnectionFlags, readTarget, warn } from "../target.ts";
import { commandName } from "../this-program.ts";
import { readTraceSources } from "../trace/sources.ts";

interface RecordFlags extends ConnectionFlags, Record<string, unknown> {
  out?: string;
  force?: boolean;
  catalogOnly?: boolean;
  server?: string;
  stdio?: boolean;
  token?: string;
  json?: boolean;
}

const USAGE = `[options] URL --out FILE
       toolcall-lab record [options] --stdio --out FILE -- CMD…
       toolcall-lab record [options] CONFIG-FILE [--server NAME] --out FILE
       toolcall-lab record [options] TRACE… [--out FILE]`;
const HELP = `
--header, --timeout and --revision are for reading the catalog. A client that passes through sends its own.`;
const SERVER_ADDRESS = /^(https?:|localhost\b(?![.-])|\d+(\.\d+){3}[:/])/i;
const LAB_TRACE = /\/_lab\/trace\/?(\?|$)/;

export const register: Register = (command, finish) => {
  command.usage(USAGE).argument("[words...]").addHelpText("after", HELP)
    .option("--out <file>", "the mock file to write, .yaml or .json (default: stdout, where that is free)")
    .option("--force", "replace that file if it exists")
    .option("--catalog-only", "save the tools, resources and prompts, and no calls")
    .option("--server <name>", "which server of a config file or a trace: its name, or in a trace its URL")
    .option("--stdio", "record the local MCP server whose command follows --");
  addSettingFlags(addConnectionFlags(command), FRONT_SETTINGS.omit({ omitUserText: true }));
  command.option("--json", "print one JSON document: the address when ready, else what was saved").action(
    async (words: string[], flags: RecordFlags) => {
      const file = await readConfigTarget(command, { orOtherFiles: true });
      if (file) return finish(await fromConfig(file, flags));
      const target = liveTarget(command, words, flags);
      const out = outFile(flags, target);
      finish(await (target ? fromServer(target, out, flags) : fromTraces(words, out, flags)));
    },
  );
};

function outFile({ out, force, catalogOnly }: RecordFlags, target?: Target): OutFile | undefined {
  // A client runs the same command each time that it starts its server, and nobody is there to read a refusal.
  const startedByClient = target !== undefined && "command" in target && !catalogOnly;
  const ifExists = force ? "replace" : startedByClient ? "number" : "refuse";
  return out === undefined ? undefined : new OutFile(out, ifExists, warn);
}

/** One server is recorded like any other. Of several, each gets a mock file of its own. */
async function fromConfig(file: ConfigTarget, flags: RecordFlags): Promise<ExitCode> {
  const { path, rest, secrets } = file;
  if (rest.length > 0) throw new UserError(`Did not expect ${quote(rest[0])}. Give one config file.`);
  if (flags.out !== undefined && sameFile(flags.out, path)) {
    throw new UserError(`Cannot write ${flags.out}: it is the config file. Choose another name.`);
  }
  const enabled = file.servers.filter(({ disabled }) => !disabled);
  if (enabled.length === 1) {
    const { target, problem } = enabled[0]!;
    if (!target) throw new UserError(problem);
    return await fromServer(target, outFile(flags, target), flags, secrets);
  }
  const { out, catalogOnly } = flags;
  if (!catalogOnly || out === undefined) {
    throw new UserError(
      `${path} has several servers: ${
        enabled.map(({ name }) => name).join(", ")
      }. Choose one with --server, ` +
        "or save the catalog of each with --catalog-only and --out FILE.",
    );
  }
  const taken = new Set<string>();
  const outcomes = await withEachServer(file, flags, async (target, options, { name }) => {
    let label = name.replace(/[^\p{L}\d_-]+/gu, "-");
    while (taken.has(label.toLowerCase())) label += "-";
    taken.add(label.toLowerCase());
    const own = outFile({ ...flags, out: out.replace(/(\.\w+)?$/, `.${label}$&`) })!;
    const recording = new Recording({
      warn: options.warn,
      secrets: [...secrets, ...secretsOf(target, flags)],
    });
    const connection = await connect(target, options);
    const whole = await readCatalog(connection, recording, options.warn).finally(connection.close);
    deliver(recording, own);
    return { whole, saved: { out: own.path, ...recording.counts() } };
  });
  warnOfFailures(outcomes);
  const servers = outcomes.map(({ server: { name, disabled }, value, error }) => (
    { name, ...disabled && { disabled }, error, ...value?.saved }
  ));
  if (flags.json) printJson({ file: path, servers });
  refuseNoAnswer(file, outcomes);
  return outcomes.every(({ server, value }) => server.disabled || value?.whole) ? 0 : 1;
}

function secretsOf(target: Target, { header = [] }: RecordFlags): string[] {
  return "command" in target ? secretsIn(Deno.env.toObject()) : secretsInHeaders(header);
}

/** Undefined where the words are traces. */
function liveTarget(command: Command, words: string[], flags: RecordFlags): Target | undefined {
  if (words.length === 0 && !flags.stdio) {
    throw new UserError("Give what to record: a server's URL, its command after --, or a trace file.");
  }
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const isServer = (word: string): boolean => SERVER_ADDRESS.test(word) && !LAB_TRACE.test(word);
  if (!flags.stdio && !rawArgs.includes("--") && !words.some(isServer)) return undefined;
  const { target, rest } = readTarget(command);
  if (rest.length > 0) {
    throw new UserError(`Did not expect ${quote(rest[0])}. Give one URL, one command after --, or traces.`);
  }
  if (flags.server) {
    throw new UserError("--server chooses among the servers in a config file or a trace. Leave it out here.");
  }
  return target;
}

async function fromTraces(files: string[], out: OutFile | undefined, flags: RecordFlags): Promise<ExitCode> {
  const { sources, options } = readTraceSources(files, flags);
  for (const source of sources) out?.refuseToReplace(source);
  async function* rows(): AsyncGenerator<Row> {
    for await (const { row } of readTraces(sources, options)) yield row;
  }
  const { server, catalogOnly } = flags;
  deliver(await recordRows(rows(), { server, catalogOnly, warn }), out, flags.json);
  return 0;
}

async function fromServer(
  target: Target,
  out: OutFile | undefined,
  flags: RecordFlags,
  secrets: string[] = [],
): Promise<ExitCode> {
  const recording = new Recording({ warn, secrets: [...secrets, ...secretsOf(target, flags)] });
  if (flags.catalogOnly) {
    const whole = await recordCatalog(target, flags, recording);
    deliver(recording, out, flags.json);
    return whole ? 0 : 1;
  }
  if (!out) {
    throw new UserError("Give --out FILE to save the calls in, or --catalog-only to print the catalog.");
  }
  if ("command" in target && flags.json) {
    throw new UserError("--json does not go with --stdio, where stdout belongs to the server.");
  }
  const status = await recordTraffic(target, flags, recording, out);
  tellSaved(recording, out);
  if (status) exitAs(status);
  return 0;
}

function deliver(recording: Recording, out: OutFile | undefined, json = false): void {
  if (!out) return void writeStdout(renderMock(recording.document(), json ? "json" : "yaml"));
  out.save(recording.document());
  if (json) printJson({ out: out.path, ...recording.counts() });
  tellSaved(recording, out);
}

function tellSaved(recording: Recording, { path }: OutFile): void {
  const { tools, calls } = recording.counts();
  const saved = `Saved ${plural(tools, "tool")} and ${plural(calls, "call")} in ${path}.`;
  console.error(printable(`${saved} Replay them with: ${commandName()} serve ${path}`));
}
