import type { Catalog } from "../mcp/catalog.ts";
import type { WikipediaOptions } from "./wikipedia/catalog.ts";

export interface BuiltInOptions {
  wikipedia: WikipediaOptions;
  qaData?: string;
  inventory?: string;
  maxFileBytes?: number;
}

export const BUILT_IN_NAMES = ["real-estate", "wikipedia", "qa", "inventory", "conformance"] as const;

/** Each catalog is loaded only when it is asked for. */
export const BUILT_IN: Record<typeof BUILT_IN_NAMES[number], (options: BuiltInOptions) => Promise<Catalog>> =
  {
    "real-estate": async () => (await import("./real-estate.ts")).realEstateCatalog(),
    "wikipedia": async (options) =>
      (await import("./wikipedia/catalog.ts")).wikipediaCatalog(options.wikipedia),
    "qa": async (options) => (await import("./qa/catalog.ts")).qaCatalog(options.qaData),
    "inventory": async ({ inventory, maxFileBytes }) =>
      (await import("./inventory/catalog.ts")).inventoryCatalog(inventory, maxFileBytes),
    "conformance": async () => (await import("./conformance/catalog.ts")).conformanceCatalog(),
  };
