import { type Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { asObject, asString } from "../../base/json.ts";
import { oneLine, plural, quote } from "../../base/text.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { checkSettings, LAB_SETTINGS } from "../../app/settings.ts";
import {
  DEFAULT_K,
  DEFAULT_MAX_CHARS,
  fitBudget,
  leftOutNote,
  MIN_CHARS,
} from "../../tools/search/budget.ts";
import { CALL_TOOL, SEARCH_TOOL } from "../../tools/search/names.ts";
import { type Searchable, ToolIndex } from "../../tools/search/rank.ts";
import { estimateTokens, TOKEN_METHOD } from "../../diagnosis/doctor/tokens.ts";
import { collect, printJson, type Register, wholeNumber } from "../command.ts";
import { printLine } from "../process.ts";
import { addTarget, type ConnectionFlags, parseTarget, readTarget, warn, withConnection } from "../target.ts";
import { addEmbeddingsFlags, embeddingModel, type EmbeddingsFlags, openMeaning } from "./meaning.ts";

interface SearchFlags extends ConnectionFlags, EmbeddingsFlags {
  stdio?: boolean;
  tools?: string[];
  inventory?: string;
  maxChars: number;
  k: number;
  json?: boolean;
}

const DEFAULT_CATALOGS = ["real-estate", "wikipedia", "qa", "inventory"];

export const register: Register = (command) => {
  addTarget(command)
    .usage("[options] QUERY [FILE… | URL]\n       toolcall-lab search [options] --stdio QUERY -- CMD…")
    .option("--tools <list>", `built-in catalogs (default: ${DEFAULT_CATALOGS.join(",")})`, collect)
    .option("--inventory <file>", "search the tools of this inventory file")
    .option("--max-chars <n>", "the budget, as compact JSON", wholeNumber(MIN_CHARS), DEFAULT_MAX_CHARS)
    .option("-k <n>", "the most tools to return", wholeNumber(1), DEFAULT_K);
  addEmbeddingsFlags(command).option("--json", "print one JSON document, with the definitions")
    .action(async (_words: string[], flags: SearchFlags) => {
      const { query, source } = readWords(command, flags);
      const model = embeddingModel(flags);
      const tools = Array.isArray(source)
        ? await servedTools(source, flags)
        : await listedTools(source, flags);
      const others = tools.filter(({ name }) => name !== SEARCH_TOOL);
      const meaning = model && await openMeaning(model);
      const { ranked, failure } = await new ToolIndex(others).blended(query, flags.k, meaning);
      if (failure) warn(failure);
      report(ranked.map(({ tool }) => tool), others, flags, meaning !== undefined && !failure);
    });
};

function readWords(command: Command, { stdio }: SearchFlags): { query: string; source: Target | string[] } {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const started = rawArgs.includes("--") ? readTarget(command) : undefined;
  if (stdio && !started) throw new UserError("--stdio takes the server's command after --.");
  const [query, ...rest] = started?.rest ?? command.args;
  if (!query?.trim()) throw new UserError('Give a query, such as: search "count open tickets".');
  const isUrl = (word: string): boolean => /^[a-z][\w+.-]*:\/\/|^(localhost|[\d.]+):\d/i.test(word);
  if (isUrl(query) && rest.length > 0) throw new UserError("Give the query first, and then the server.");
  if (!started && !rest.some(isUrl)) return { query, source: rest };
  if (rest.length > (started ? 0 : 1)) {
    throw new UserError("Give one query, in quotes, and then mock files or one server.");
  }
  return { query, source: started?.target ?? parseTarget(rest[0]!) };
}

/** The tools that `serve` would list. */
async function servedTools(files: string[], flags: SearchFlags): Promise<Searchable[]> {
  if (flags.header || flags.revision) throw new UserError("--header and --revision are for a server.");
  for (const word of files.filter((file) => !/[./\\]/.test(file))) {
    await Deno.stat(word).catch(() => {
      throw new UserError(
        `There is no file ${quote(word)}. If it is part of the query, put the query in quotes.`,
      );
    });
  }
  const { inventory } = flags;
  const named = flags.tools?.flatMap((list) => list.split(",")).map((name) => name.trim());
  const tools = named ?? (files.length === 0 && inventory === undefined ? DEFAULT_CATALOGS : undefined);
  const settings = checkSettings(LAB_SETTINGS, { files, inventory, tools, quiet: true }, (key) => `--${key}`);
  const app = await (await import("../../app/lab.ts")).createApp(settings);
  await app.close();
  return app.server.served.catalog.tools.map(({ definition }) => definition);
}

async function listedTools(target: Target, flags: SearchFlags): Promise<Searchable[]> {
  if (flags.tools || flags.inventory) {
    throw new UserError("Give a server, or --tools and --inventory, not both.");
  }
  const { items, incomplete } = await withConnection(target, flags, (connection) => connection.list("tools"));
  if (incomplete) warn(incomplete);
  const tools = items.filter((item): item is Searchable => typeof asObject(item).name === "string");
  if (tools.map(({ name }) => name).join() === `${SEARCH_TOOL},${CALL_TOOL}`) {
    throw new UserError(`This server does not list its tools. Ask it with: call URL ${SEARCH_TOOL} query=…`);
  }
  return tools;
}

function report(ranked: Searchable[], tools: Searchable[], flags: SearchFlags, byMeaning: boolean): void {
  const { maxChars, json, embeddings } = flags;
  const found = fitBudget(ranked, maxChars);
  const note = leftOutNote(ranked, found);
  if (note) warn(`${oneLine(note, 400)} Raise --max-chars.`);
  const [catalog, returned] = [estimateTokens(tools), estimateTokens(found.tools)];
  const saved = catalog - returned;
  if (json) {
    const tokens = { catalog, returned, saved, method: TOKEN_METHOD };
    return printJson({
      ...found,
      catalog_tools: tools.length,
      tokens,
      ...embeddings && { by_meaning: byMeaning },
    });
  }
  if (ranked.length === 0) return printLine(`No match among ${plural(tools.length, "tool")}.`);
  if (found.tools.length === 0) return printLine(`No match fits in ${plural(maxChars, "character")}.`);
  const lines = found.tools.map(({ name, description }, at) =>
    `${at + 1}. ${oneLine(name, 200)}\n   ${oneLine(asString(description) ?? "", 200)}`.trimEnd()
  );
  printLine(
    [
      ...lines,
      "",
      `${found.tools.length} of ${plural(tools.length, "tool")}, ${found.chars} of ${maxChars} characters`,
      `About ${returned} tokens in place of ${catalog}: ${saved} tokens saved (${
        Math.floor(100 * saved / catalog)
      }%)`,
    ].join("\n"),
  );
}
