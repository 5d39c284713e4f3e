import { UserError } from "../base/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import { oneLine, plural, quote } from "../base/text.ts";
import type { Connection } from "../mcp/client/connect.ts";
import { ServerError } from "../mcp/client/errors.ts";
import type { Listing, ListName } from "../mcp/client/pages.ts";
import { type ExitCode, printJson, type Register } from "./command.ts";
import { branchesOf, branchesOfArgument, choicesOf, typesOf } from "../schema/branches.ts";
import { addTarget, type ConnectionFlags, readTarget, warn, withConnection } from "./target.ts";

const LISTS: [name: ListName, capability: string, noun: string][] = [
  ["tools", "tools", "tool"],
  ["prompts", "prompts", "prompt"],
  ["resources", "resources", "resource"],
  ["resourceTemplates", "resources", "resource template"],
];

const HELP = `
Examples:
  toolcall-lab list http://127.0.0.1:8000/mcp
  toolcall-lab list --json --stdio -- python server.py`;

export const register: Register = (command, finish) => {
  addTarget(command)
    .option("--json", "print the definitions as the server sent them")
    .addHelpText("after", HELP)
    .action(async (_words: string[], flags: ConnectionFlags & { json?: boolean }) => {
      const { target, rest } = readTarget(command);
      if (rest.length > 0) {
        throw new UserError(`Did not expect ${quote(rest[0])}. Give one URL, or a whole command after --.`);
      }
      finish(await withConnection(target, flags, (connection) => list(connection, flags.json)));
    });
};

async function list(connection: Connection, json = false): Promise<ExitCode> {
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
      warn(incomplete);
      if (name === "tools") exitCode = 1;
    }
    if (items.length === 0 && name !== "tools") continue;
    lists[name] = items;
    if (!json) lines.push("", plural(items.length, noun), items.map(describe).join("\n"));
  }
  if (json) {
    printJson({
      server: { ...serverInfo, ...instructions && { instructions } },
      revision,
      capabilities,
      ...lists,
    });
  } else console.log(lines.join("\n").trimEnd());
  return exitCode;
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

function describe(item: unknown): string {
  const entry = asObject(item);
  const name = asString(entry.uri) ?? asString(entry.uriTemplate) ?? asString(entry.name);
  if (name === undefined) return `  (no name) ${oneLine(quote(item), 100)}`;
  const signature = "inputSchema" in entry || "arguments" in entry
    ? `(${parametersOf(entry).join(", ")})`
    : "";
  const about = asString(entry.description)?.trim();
  return `  ${oneLine(name + signature, 1000)}${about ? `\n      ${oneLine(about, 200)}` : ""}`;
}

function parametersOf({ inputSchema, arguments: ofPrompt }: JsonObject): string[] {
  if (!inputSchema) {
    return asArray(ofPrompt).map(asObject).map(({ name, required }) =>
      `${asString(name)}${required ? "" : "?"}`
    );
  }
  const objects = branchesOf(inputSchema, inputSchema);
  const required = objects.flatMap((object) => asArray(object.required));
  const names = new Set(objects.flatMap((object) => Object.keys(asObject(object.properties))));
  return Array.from(names, (name) => {
    const kinds = branchesOfArgument(inputSchema, name).flatMap((branch) => {
      const choices = choicesOf(branch);
      return choices && choices.length <= 6 ? choices.map((choice) => quote(choice, 30)) : typesOf(branch);
    });
    return `${name}${required.includes(name) ? "" : "?"}: ${[...new Set(kinds)].join(" | ") || "any"}`;
  });
}
