import type { Command } from "commander";
import { hideSecrets } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { printable, quote } from "../../base/text.ts";
import { clientIds, clientNamed, clientsWith } from "../../clients/clients.ts";
import { formatReport, formatSetReport } from "../../diagnosis/doctor/format.ts";
import { type Report, reportOn } from "../../diagnosis/doctor/report.ts";
import { examineServer } from "../../diagnosis/doctor/server.ts";
import { reportOnSet, type SetReport } from "../../diagnosis/doctor/set.ts";
import { type Audience, providersOf } from "../../diagnosis/doctor/tools.ts";
import { type Provider, PROVIDER_NAMES } from "../../wires/providers/providers.ts";
import { redactJson } from "../../trace/redact.ts";
import type { Register } from "../command.ts";
import {
  addConfigTarget,
  type ConfigTarget,
  readConfigTarget,
  valueOf,
  withEachServer,
} from "../config-target.ts";
import { printLine } from "../process.ts";
import { addTarget, type ConnectionFlags, readTarget, withConnectOptions } from "../target.ts";

interface DoctorFlags extends ConnectionFlags {
  stdio?: boolean;
  client?: string;
  serverName?: string;
  provider?: Provider[];
  json?: boolean;
}

export const register: Register = (command, finish) => {
  addConfigTarget(addTarget(command))
    .usage(`${command.usage()}\n       toolcall-lab doctor [options] MOCK-FILE…`)
    .option(
      "--client <name>",
      `check the tools as this client passes them on: ${clientIds("doctor").join(", ")}`,
    )
    .option("--server-name <name>", "what the client's settings call the server (default: its own name)")
    .option(
      "--provider <name>",
      `check only for this one (repeatable): ${PROVIDER_NAMES.join(", ")}`,
      addProvider,
    )
    .option("--json", "print one JSON document")
    .action(async (_words: string[], flags: DoctorFlags) => {
      const file = await readConfigTarget(command, { orOtherFiles: true });
      const found = file ? await examineConfig(file, flags) : await examine(command, flags);
      const report: Report | SetReport = JSON.parse(
        redactJson(JSON.stringify(found)),
        (_, value) => typeof value === "string" ? hideSecrets(value, file?.secrets ?? []) : value,
      );
      if (flags.json) printLine(printable(JSON.stringify(report, null, 2)));
      else printLine("servers" in report ? formatSetReport(report) : formatReport(report));
      finish(report.ok ? 0 : 1);
    });
};

/** Each server as its client gets it. With `--server`, the report is that of one server. */
async function examineConfig(file: ConfigTarget, flags: DoctorFlags): Promise<Report | SetReport> {
  if (file.rest.length > 0) {
    throw new UserError(`Did not expect ${quote(file.rest[0])}. Give one config file.`);
  }
  if (flags.serverName !== undefined) {
    throw new UserError("The file names its servers. Choose one with --server.");
  }
  const client = flags.client === undefined
    ? clientsWith("doctor").find((client) => client === file.client)
    : clientNamed(flags.client, "doctor");
  const audience = { client, providers: flags.provider };
  const outcomes = await withEachServer(file, flags, async (target, options, { name }) => {
    const patient = await examineServer(target, options, client);
    return { tools: patient.tools ?? [], report: await reportOn(patient, { ...audience, serverName: name }) };
  });
  if (file.chosen) return valueOf(outcomes[0]!).report;
  return reportOnSet(file.path, outcomes, client ?? file.client, providersOf(audience));
}

async function examine(command: Command, flags: DoctorFlags): Promise<Report> {
  const client = flags.client === undefined ? undefined : clientNamed(flags.client, "doctor");
  if (flags.serverName !== undefined && !client) throw new UserError("--server-name needs --client.");
  const audienceFor = (own?: string): Audience => ({
    client,
    providers: flags.provider,
    // People key a server by a plain word, whatever it calls itself.
    serverName: flags.serverName ?? (own?.split("/").at(-1)?.replace(/[^\w-]+/g, "-") || "server"),
  });
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  if (!flags.stdio && !rawArgs.includes("--") && isDataFile(command.args[0] ?? "")) {
    if (flags.header || flags.revision) {
      throw new UserError("--header and --revision are for a server, not a file.");
    }
    const { reportOnFiles } = await import("./files.ts");
    return await reportOnFiles(command.args, audienceFor);
  }
  if (command.args.length === 0 && !flags.stdio) {
    throw new UserError("Give the server's URL, its command after --, or a mock file.");
  }
  const { target, rest } = readTarget(command);
  if (rest.length > 0) {
    throw new UserError(
      `Did not expect ${quote(rest[0])}. Give one URL, mock files, or a whole command after --.`,
    );
  }
  const patient = await withConnectOptions(
    target,
    flags,
    (options) => examineServer(target, options, client),
  );
  return await reportOn(patient, audienceFor(patient.name));
}

/** A word is a command unless it has a data file's ending, or names a file that cannot be run. */
function isDataFile(word: string): boolean {
  if (/^https?:/i.test(word)) return false;
  const endsAsData = /\.(?:jsonc?|ya?ml)$/i.test(word);
  try {
    const { mode } = Deno.statSync(word);
    return endsAsData || ((mode ?? 0o111) & 0o111) === 0;
  } catch {
    return endsAsData && !/\s/.test(word);
  }
}

function addProvider(name: string, earlier: Provider[] = []): Provider[] {
  const provider = PROVIDER_NAMES.find((known) => known === name.toLowerCase());
  if (provider) return [...new Set([...earlier, provider])];
  throw new UserError(
    `There is no provider ${quote(name)}. The providers are: ${PROVIDER_NAMES.join(", ")}.`,
  );
}
