import { dataFile, readDataFile } from "../../base/data-file.ts";
import { formatPath } from "../../base/json.ts";
import sample from "../../fixtures/inventory.json" with { type: "json" };
import type { Catalog } from "../../mcp/catalog.ts";
import { familyTools } from "./family-tools.ts";
import { readFamilies } from "./read.ts";

/** Five read-only tools for each family of an inventory file, in its order. The built-in one gives 250. */
export async function inventoryCatalog(file?: string, maxBytes?: number): Promise<Catalog> {
  const data = file === undefined ? dataFile(sample, formatPath) : await readDataFile(file, maxBytes);
  return { tools: readFamilies(data).flatMap(familyTools) };
}
