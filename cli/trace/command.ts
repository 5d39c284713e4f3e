import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { statOf } from "../../base/file-identity.ts";
import { tableLines } from "../../base/table.ts";
import { oneLine, quote } from "../../base/text.ts";
import { SUFFIX_DELIMITERS } from "../../clients/clients.ts";
import { withoutEnded } from "../../trace/read/ended.ts";
import { find } from "../../trace/read/find.ts";
import { ID_KINDS } from "../../trace/read/id-kinds.ts";
import { readTraces, type TraceEntry } from "../../trace/read/read-trace.ts";
import { timeline } from "../../trace/read/timeline.ts";
import type { Row } from "../../trace/row.ts";
import { type ExitCode, printJson, type Register } from "../command.ts";
import { printLine } from "../process.ts";
import { entryInFull } from "./detail.ts";
import { addExport } from "./export.ts";
import { entryJson, entryLine, printItems } from "./output.ts";
import { addTraceSources, readTraceSources, type TraceSources } from "./sources.ts";

interface Flags {
  json?: boolean;
  token?: string;
  chat?: string;
  tool?: string;
  errors?: boolean;
}

export const register: Register = (command, finish) => {
  const reader = (usage: string, summary: string): Command =>
    addTraceSources(command.command(usage).description(summary)).option("--json", "print one JSON document");

  reader("ls", "List rows, one a line")
    .option("--chat <id>", "only this chat's rows")
    .option("--tool <name>", "only calls of this tool, and the model's requests for them")
    .option("--errors", "only errors, and requests that never ended")
    .action((files: string[], flags: Flags) => list(readTraceSources(files, flags), flags));
  reader("show <row-or-chat>", "Show a row (by its number or id) or a chat in full")
    .action(async (wanted: string, files: string[], flags: Flags) => {
      finish(await show(wanted, readTraceSources(files.length > 0 ? files : fileIn(wanted), flags), flags));
    });
  reader("find <id-or-url>", "Follow an id, or a chat page's URL, across the logs")
    .action(async (wanted: string, files: string[], flags: Flags) => {
      finish(await follow(wanted, readTraceSources(files, flags), flags));
    });
  reader("timeline", "Merge traces and `docker compose logs --timestamps` output by time")
    .action(async (files: string[], flags: Flags) => {
      const { sources, options } = readTraceSources(files, flags);
      const render = flags.json ? entryJson : entryLine(sources);
      await printItems(timeline(sources, render, options), (line) => line, flags);
    });
  addExport(command);
  command.command("kinds").description("List the kinds of id that find knows")
    .option("--json", "print one JSON document")
    .action(printKinds);
};

async function list({ sources, options }: TraceSources, flags: Flags): Promise<void> {
  const entries = filter(withoutEnded(readTraces(sources, options)), ({ row }) => passes(row, flags));
  const count = await printItems(entries, flags.json ? entryJson : entryLine(sources), flags);
  if (count === 0 && !flags.json) console.error("No rows to list.");
}

function passes(row: Row, { chat, tool, errors }: Flags): boolean {
  if (chat !== undefined && row.chat_id !== chat) return false;
  if (tool !== undefined && row.tool !== tool && !row.called?.some((name) => isNameFor(name, tool))) {
    return false;
  }
  if (!errors) return true;
  // A stream is meant to stay open, and 405 is how a server says that it has none.
  if (row.outcome === "pending") return row.awaiting !== "stream" && row.awaiting !== "subscriptions/listen";
  return row.outcome === "error" && !(row.request?.method === "GET" && row.response?.status === 405);
}

/** Clients put the server's name before or after a tool's. */
function isNameFor(name: string, tool: string): boolean {
  return name === tool || name.endsWith(`_${tool}`) ||
    SUFFIX_DELIMITERS.some((delimiter) => name.startsWith(tool + delimiter));
}

/** `trace.jsonl:12` names its own source. */
function fileIn(wanted: string): string[] {
  if (statOf(wanted)?.isFile()) {
    throw new UserError(`Give the row or chat before the file, as in: trace show 1 ${wanted}`);
  }
  const path = /^(.+):\d+$/.exec(wanted)?.[1];
  return path !== undefined && statOf(path) ? [path] : [];
}

async function show(wanted: string, { sources, options }: TraceSources, flags: Flags): Promise<ExitCode> {
  const isWanted = ({ row, source, position }: TraceEntry): boolean =>
    row.id === wanted || row.chat_id === wanted || String(position) === wanted ||
    `/${source}:${position}`.replaceAll("\\", "/").endsWith(`/${wanted}`);
  const entries = withoutEnded(filter(readTraces(sources, options), isWanted));
  if (await printItems(entries, flags.json ? entryJson : entryInFull, flags) > 0) return 0;
  console.error(`No row has the number, id or chat id ${shown(wanted)}. "trace find" takes any other id.`);
  return 1;
}

async function follow(wanted: string, { sources, options }: TraceSources, flags: Flags): Promise<ExitCode> {
  const entries = withoutEnded(find(wanted, sources, options));
  if (await printItems(entries, flags.json ? entryJson : entryLine(sources), flags) > 0) return 0;
  console.error(`No row matches ${shown(wanted)}.`);
  return 1;
}

function printKinds({ json }: Flags): void {
  if (json) return printJson({ kinds: ID_KINDS });
  const rows = ID_KINDS.map((id) => [id.kind, id.owner, id.prefix ?? "", id.joins ? "yes" : "no", id.notes]);
  printLine(tableLines([["KIND", "OWNER", "PREFIX", "JOINS", "NOTES"], ...rows]).join("\n"));
}

function shown(wanted: string): string {
  return oneLine(quote(wanted, 200), 200);
}

async function* filter<T>(items: AsyncIterable<T>, keep: (item: T) => boolean): AsyncGenerator<T> {
  for await (const item of items) if (keep(item)) yield item;
}
