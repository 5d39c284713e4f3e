// The wiring of what a lab serves: settings in, a mock or a fixed catalog out.
import { fileURLToPath } from "node:url";
import { UserError } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { type Catalog, mergeCatalogs } from "../mcp/catalog.ts";
import type { LiveMock } from "../mock/server/live.ts";
import type { Answerer } from "../mock/server/mock.ts";
import { type LabSettings, mebibytes } from "./settings.ts";
import type { Store } from "../store/store.ts";
import { BUILT_IN, type BuiltInOptions } from "../tools/built-in.ts";
import type { SearchFront } from "../tools/search/front.ts";

/** Without a mock, none of its code is loaded. */
export async function openMock(settings: LabSettings, { state }: Store): Promise<LiveMock | undefined> {
  if (settings.strategy !== "llm" && (settings.model ?? settings.saveFixtures) !== undefined) {
    throw new UserError(`${settings.model ? "--model" : "--save-fixtures"} needs --strategy llm.`);
  }
  const { files, schema, fixtures, mock: inline, strategy, sharedSequence } = settings;
  const paths = [schema, settings.openapi, ...files, fixtures].filter((file) => file !== undefined)
    .map((file) => file instanceof URL ? fileURLToPath(file) : file);
  if (paths.length === 0 && inline === undefined) {
    if (settings.baseUrl) {
      throw new UserError("--base-url is for an OpenAPI spec. Give one, or --openapi FILE.");
    }
    if (strategy === undefined) return undefined;
    throw new UserError(`The strategy ${strategy} needs a mock file. Give one, or --schema FILE.`);
  }
  const { LiveMock } = await import("../mock/server/live.ts");
  const builtIn = await builtInCatalog(settings);
  return await LiveMock.open({
    paths,
    inline,
    openapi: settings.openapi,
    baseUrl: settings.baseUrl,
    state,
    strategy,
    sharedSequence,
    llm: strategy === "llm" ? await openLlm(settings, state) : undefined,
    maxBytes: mebibytes(settings.maxFileMb),
    builtIn: {
      alone: builtIn,
      beside: settings.tools ? builtIn : await builtInCatalog({ ...settings, tools: [] }),
    },
    search: await openSearch(settings),
    print,
  });
}

/** The built-in tools, open to the rules and faults of the admin routes. */
export async function openEmptyMock(settings: LabSettings, store: Store): Promise<LiveMock> {
  return (await openMock({ ...settings, mock: { rules: [] } }, store))!;
}

async function openLlm(settings: LabSettings, state: Store["state"]): Promise<Answerer> {
  const { llmAnswerer } = await import("../mock/server/llm/answerer.ts");
  const { model: url, api, llmModel: name, llmApiKey: apiKey, saveFixtures: saveTo } = settings;
  return await llmAnswerer({
    url,
    api,
    name,
    apiKey,
    saveTo,
    state,
    warn: (text) => print(`Warning: ${text}`),
  });
}

export function print(line: string): void {
  console.error("%s", printable(line));
}

async function openSearch(settings: LabSettings): Promise<SearchFront | undefined> {
  if (!settings.search && !settings.searchOnly) return undefined;
  return (await import("./search.ts")).searchFront(settings, print);
}

export async function fixedCatalog(settings: LabSettings): Promise<Catalog> {
  const catalog = await builtInCatalog(settings);
  return (await openSearch(settings))?.served(catalog).catalog ?? catalog;
}

async function builtInCatalog(settings: LabSettings): Promise<Catalog> {
  const { qaData, inventory } = settings;
  const maxFileBytes = mebibytes(settings.maxFileMb);
  const options = { wikipedia: wikipediaOptions(settings), qaData, inventory, maxFileBytes };
  const names = new Set(settings.tools ?? (inventory ? [] : ["real-estate", "wikipedia"] as const));
  if (inventory !== undefined) names.add("inventory");
  if (settings.qaData !== undefined) names.add("qa");
  return mergeCatalogs(await Promise.all([...names].map((name) => BUILT_IN[name](options))));
}

export function wikipediaOptions(settings: LabSettings): BuiltInOptions["wikipedia"] {
  return {
    fixture: settings.wikipediaFixture,
    cacheTtlSeconds: settings.wikiCacheTtl,
    cacheMaxSize: settings.wikiCacheSize,
    fetchesPerMinute: settings.wikiFetchLimit,
    userAgent: settings.wikiUserAgent,
  };
}
