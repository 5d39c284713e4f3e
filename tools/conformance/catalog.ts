import type { Catalog } from "../../mcp/catalog.ts";
import { ASKING_TOOLS } from "./asking-tools.ts";
import { CONTENT_TOOLS } from "./content-tools.ts";
import { NOTIFYING_TOOLS } from "./notifying-tools.ts";
import { PROMPTS } from "./prompts.ts";
import { RESOURCES, TEMPLATES } from "./resources.ts";
import { SCHEMA_TOOLS } from "./schema-tools.ts";
import { TASK_TOOLS } from "./task-tools.ts";

/** What the official conformance suite calls. It fixes the names, the keys of questions and most of the payloads. */
export function conformanceCatalog(): Catalog {
  return {
    // The suite calls the first tool with no arguments wherever any tool will do.
    tools: [...CONTENT_TOOLS, ...NOTIFYING_TOOLS, ...ASKING_TOOLS, ...SCHEMA_TOOLS, ...TASK_TOOLS],
    prompts: PROMPTS,
    resources: RESOURCES,
    templates: TEMPLATES,
  };
}
