import { isAbsolute, join } from "node:path";
import { type DataFile, dataFile } from "../../../base/data-file.ts";
import { UserError } from "../../../base/errors.ts";
import { statOf } from "../../../base/file-identity.ts";
import { asArray, asObject, asString } from "../../../base/json.ts";
import { didYouMean, quote } from "../../../base/text.ts";
import type { Catalog } from "../../../mcp/catalog.ts";
import { readMockFile } from "../../../mock/server/shapes.ts";
import { BUILT_IN, BUILT_IN_NAMES } from "../../../tools/built-in.ts";
import { inventoryCatalog } from "../../../tools/inventory/catalog.ts";
import type { CatalogSource, LiveSource } from "./schema.ts";

export interface ListedServer {
  name: string;
  tools: unknown[];
}

/** The means to reach live servers, which take the environment and the user's logins. */
export interface Servers {
  isConfig(path: string): Promise<boolean>;
  /** Asks for the tools, and calls none. A command starts in `folder`. */
  list(source: LiveSource, folder: string): Promise<ListedServer[]>;
}

export interface LoadContext {
  /** Where paths start. */
  folder: string;
  warn(text: string): void;
  servers: Servers;
}

/** A catalog that answers by itself, or the content of a mock file, or for an inventory file both. */
export interface ReadSource {
  catalog?: Catalog;
  file?: DataFile;
  path?: string;
}

export async function readSource(
  source: CatalogSource,
  { folder, warn, servers }: LoadContext,
  refusal: (problem: string) => Error,
): Promise<ReadSource> {
  const pathOf = (name: string): string => isAbsolute(name) ? name : join(folder, name);
  async function listed(live: LiveSource): Promise<ReadSource> {
    try {
      const path = "config" in live ? live.config : undefined;
      return { file: toolsFile(await servers.list(live, folder), warn), path };
    } catch (error) {
      throw error instanceof UserError ? refusal(`the tools were not listed. ${error.message}`) : error;
    }
  }
  if (typeof source !== "string") {
    return await listed("config" in source ? { ...source, config: pathOf(source.config) } : source);
  }
  const name = BUILT_IN_NAMES.find((known) => known === source);
  if (name) return { catalog: await BUILT_IN[name]({ wikipedia: {} }) };
  if (/^https?:\/\//i.test(source)) return await listed({ url: source });
  const path = pathOf(source);
  if (!statOf(path)) {
    throw refusal(`there is no file ${quote(path, 300)}, and no such catalog.${hintFor(source)}`);
  }
  if (await servers.isConfig(path)) return await listed({ config: path });
  const file = await readMockFile(path);
  const content = asObject(file.value);
  if ("families" in content) return { catalog: await inventoryCatalog(path), file, path };
  if (!("file" in content && Array.isArray(content.servers))) return { file, path };
  return { file: toolsFile(savedServers(file), warn), path };
}

function hintFor(source: string): string {
  const [, config, server] = /^(\S+?)#(.+)$/.exec(source) ?? [];
  if (config) return ` For one server of a config file, write {config: ${config}, server: ${server}}.`;
  if (/\s/.test(source)) return ` To start a server, write {command: ${quote(source, 300)}}.`;
  if (/^[\w.-]+:\d/.test(source)) return " A URL starts with http:// or https://.";
  return didYouMean(source, BUILT_IN_NAMES) || ` The built-in ones are ${BUILT_IN_NAMES.join(", ")}.`;
}

/** What `list --json` printed for a client's config file. */
function savedServers(file: DataFile): ListedServer[] {
  return asArray(asObject(file.value).servers).map(asObject).map(({ name, tools, error }, index) => {
    if (!error) return { name: String(name), tools: asArray(tools) };
    throw file.error(["servers", index], `the server ${quote(name)} was not listed. Save the list again.`);
  });
}

/** Listings as one mock file. A name that several servers have gets the server's in front, as clients do it. */
function toolsFile(servers: ListedServer[], warn: LoadContext["warn"]): DataFile {
  const all = servers.flatMap(({ name: server, tools }) =>
    tools.map((tool) => ({ server, tool, name: asString(asObject(tool).name) }))
  );
  const owners = Map.groupBy(all, ({ name }) => name);
  const tools = all.map(({ server, tool, name }) => {
    if (name === undefined || owners.get(name)!.every((other) => other.server === server)) return tool;
    const prefixed = `${server.replace(/[^\w.-]/g, "_")}_${name}`;
    warn(`Several servers have a tool ${quote(name)}, so that of ${server} is offered as ${prefixed}.`);
    return { ...asObject(tool), name: prefixed };
  });
  return dataFile({ tools }, ([, index]) => all[Number(index)]?.server ?? servers[0]?.name ?? "the listing");
}
