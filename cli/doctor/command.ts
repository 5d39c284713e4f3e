import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { printable, quote } from "../../base/text.ts";
import { clientIds, clientNamed } from "../../clients/clients.ts";
import { formatReport } from "../../diagnosis/doctor/format.ts";
import { type Report, reportOn } from "../../diagnosis/doctor/report.ts";
import { examineServer } from "../../diagnosis/doctor/server.ts";
import type { Audience } from "../../diagnosis/doctor/tools.ts";
import { type Provider, PROVIDER_NAMES } from "../../wires/providers/providers.ts";
import { redactJson } from "../../trace/redact.ts";
import type { Register } from "../command.ts";
import { addTarget, type ConnectionFlags, readTarget, withConnectOptions } from "../target.ts";

interface DoctorFlags extends ConnectionFlags {
  stdio?: boolean;
  client?: string;
  serverName?: string;
  provider?: Provider[];
  json?: boolean;
}

const HELP = `
Examples:
  toolcall-lab doctor http://127.0.0.1:8000/mcp --client librechat --server-name lab
  toolcall-lab doctor --stdio -- python server.py
  toolcall-lab doctor tracker.yaml`;

export const register: Register = (command, finish) => {
  addTarget(command)
    .usage(`${command.usage()}\n       toolcall-lab doctor [options] FILE…`)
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
    .addHelpText("after", HELP)
    .action(async (_words: string[], flags: DoctorFlags) => {
      const report: Report = JSON.parse(redactJson(JSON.stringify(await examine(command, flags))));
      console.log(flags.json ? printable(JSON.stringify(report, null, 2)) : formatReport(report));
      finish(report.ok ? 0 : 1);
    });
};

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
