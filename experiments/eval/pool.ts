import { isAbsolute, join } from "node:path";
import type { DataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { type Catalog, mergeCatalogs, type Tool } from "../../mcp/catalog.ts";
import { mockCatalog } from "../../mock/server/catalog.ts";
import { loadMock } from "../../mock/server/load.ts";
import type { Mock } from "../../mock/server/mock.ts";
import { readMockFile } from "../../mock/server/shapes.ts";
import { MemoryState } from "../../store/memory-state.ts";
import { BUILT_IN, BUILT_IN_NAMES } from "../../tools/built-in.ts";
import { inventoryCatalog } from "../../tools/inventory/catalog.ts";
import { CALL_TOOL, SEARCH_TOOL } from "../../tools/search/names.ts";
import type { Suite } from "./suite.ts";

/** All the tools that a suite's catalogs are drawn from. */
export interface Pool {
  tools: ReadonlyMap<string, Tool>;
  mock?: Mock;
  /** The mock files and inventories that were read, by path. */
  files: ReadonlyMap<string, DataFile>;
}

/** Loads what a suite's `catalog` names. Its paths start from `folder`. */
export async function loadPool(suite: Suite, folder: string, warn: (text: string) => void): Promise<Pool> {
  const catalogs: Catalog[] = [];
  const files = new Map<string, DataFile>();
  for (const [index, entry] of suite.catalog.entries()) {
    const name = BUILT_IN_NAMES.find((known) => known === entry);
    const path = isAbsolute(entry) ? entry : join(folder, entry);
    if (name) catalogs.push(await BUILT_IN[name]({ wikipedia: {} }));
    else if (await Deno.stat(path).then(() => true, () => false)) files.set(path, await readMockFile(path));
    else {
      const hint = didYouMean(entry, BUILT_IN_NAMES) ||
        ` The built-in ones are ${BUILT_IN_NAMES.join(", ")}.`;
      throw suite.error(
        ["catalog", index],
        `there is no file ${quote(path, 300)}, and no such catalog.${hint}`,
      );
    }
  }
  const mockFiles: DataFile[] = [];
  for (const [path, file] of files) {
    if ("families" in asObject(file.value)) catalogs.push(await inventoryCatalog(path));
    else mockFiles.push(file);
  }
  let catalog = mergeCatalogs(catalogs);
  let mock: Mock | undefined;
  if (mockFiles.length > 0) {
    const builtIn = catalog.tools.map((tool) => tool.definition);
    const loaded = await loadMock(mockFiles, { builtIn: () => builtIn });
    mock = loaded.mock;
    for (const warning of loaded.warnings) warn(warning);
    if (mock.faults[0]) warn(`${mock.faults[0].source}: an experiment plants no faults.`);
    catalog = mockCatalog(mock, catalog, { state: new MemoryState(), warn });
  }
  const tools = new Map(catalog.tools.map((tool) => [tool.definition.name, tool]));
  if (tools.size === 0) throw suite.error(["catalog"], "the catalog has no tools.");
  const taken = suite.search?.includes(true) && [SEARCH_TOOL, CALL_TOOL].find((name) => tools.has(name));
  if (taken) throw new UserError(`The catalog has a tool ${taken}, a name that search needs. Rename it.`);
  return { tools, mock, files };
}
