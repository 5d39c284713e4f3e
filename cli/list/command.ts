import { hideSecrets } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import { oneLine, plural, printable, quote } from "../../base/text.ts";
import { connect } from "../../mcp/client/connect.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import { ServerError } from "../../mcp/client/errors.ts";
import type { Listing, ListName } from "../../mcp/client/pages.ts";
import { type ExitCode, printJson, type Register } from "../command.ts";
import {
  addConfigTarget,
  type ConfigTarget,
  readConfigTarget,
  refuseNoAnswer,
  valueOf,
  withEachServer,
} from "../config-target.ts";
import { printLine } from "../process.ts";
import { addTarget, type ConnectionFlags, readTarget, warn, withConnection } from "../target.ts";
import { describe } from "./describe.ts";

const LISTS: [name: ListName, capability: string, noun: string][] = [
  ["tools", "tools", "tool"],
  ["prompts", "prompts", "prompt"],
  ["resources", "resources", "resource"],
  ["resourceTemplates", "resources", "resource template"],
];

export const register: Register = (command, finish) => {
  addConfigTarget(addTarget(command))
    .option("--json", "print the definitions as the server sent them")
    .action(async (_words: string[], flags: ListFlags) => {
      const file = await readConfigTarget(command);
      if (file) return finish(await listFile(file, flags));
      const { target, rest } = readTarget(command);
      refuseMore(rest);
      finish(print(await withConnection(target, flags, list), flags));
    });
};

type ListFlags = ConnectionFlags & { json?: boolean };

interface ServerListing {
  document: JsonObject;
  text: string;
  exitCode: ExitCode;
}

function refuseMore([word]: string[]): void {
  if (word === undefined) return;
  throw new UserError(`Did not expect ${quote(word)}. Give one URL, one file, or a whole command after --.`);
}

function print(
  { document, text, exitCode }: ServerListing,
  { json }: ListFlags,
  secrets: string[] = [],
): ExitCode {
  if (json) printJson(document, secrets);
  else printLine(hideSecrets(text, secrets));
  return exitCode;
}

async function listFile(file: ConfigTarget, flags: ListFlags): Promise<ExitCode> {
  refuseMore(file.rest);
  const outcomes = await withEachServer(file, flags, async (target, options) => {
    const connection = await connect(target, options);
    return await list(connection, options.warn).finally(connection.close);
  });
  if (file.chosen) return print(valueOf(outcomes[0]!), flags, file.secrets);
  const servers = outcomes.map(({ server: { name, source, disabled }, value, error }) => (
    { name, source, ...disabled && { disabled }, error, ...value?.document }
  ));
  const text = outcomes.map(({ server, value, error }) =>
    printable(`[${server.name}] ${value?.text ?? (error ? `✗ ${error}` : "is disabled, and was not asked.")}`)
  ).join("\n\n");
  const exitCode = outcomes.some(({ value, error }) => error ?? value?.exitCode) ? 1 : 0;
  print({ document: { v: 1, file: file.path, servers }, text, exitCode }, flags, file.secrets);
  refuseNoAnswer(file, outcomes);
  return exitCode;
}

async function list(connection: Connection, tell = warn): Promise<ServerListing> {
  const { serverInfo, instructions, revision, capabilities } = connection;
  const lists: Partial<Record<ListName, unknown[]>> = {};
  const title = [serverInfo.name ?? connection.label, serverInfo.version].filter(asString).join(" ");
  const lines = [`${oneLine(title, 100)}, protocol ${revision}`];
  let exitCode: ExitCode = 0;
  for (const [name, capability, noun] of LISTS) {
    const declared = Boolean(capabilities[capability]);
    // Some servers have tools and forget to declare them.
    if (!declared && name !== "tools") continue;
    const { items, incomplete } = await read(connection, name, declared);
    if (incomplete) {
      tell(incomplete);
      if (name === "tools") exitCode = 1;
    }
    if (items.length === 0 && name !== "tools") continue;
    lists[name] = items;
    lines.push("", plural(items.length, noun), items.map(describe).join("\n"));
  }
  const server = { ...serverInfo, ...instructions && { instructions } };
  return {
    document: { server, revision, capabilities, ...lists },
    text: lines.join("\n").trimEnd(),
    exitCode,
  };
}

/** Only a failure to list tools ends the command. */
async function read(connection: Connection, name: ListName, declared: boolean): Promise<Listing> {
  try {
    return await connection.list(name);
  } catch (error) {
    const unknownMethod = error instanceof ServerError && error.code === -32601;
    if (unknownMethod && (name !== "tools" || !declared)) return { items: [] };
    if (name === "tools" || !(error instanceof UserError)) throw error;
    return { items: [], incomplete: error.message };
  }
}
