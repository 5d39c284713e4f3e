import { isObject, type JsonObject, spelled, valueAt } from "../../base/json.ts";
import type { Catalog, Prompt, ResourceContent } from "../../mcp/catalog.ts";
import type { Mock, ResourceScript } from "./mock.ts";
import { replayPrompt, unrecorded } from "./record/replay.ts";

type Values = Record<string, string>;

/** The resources and prompts of a mock. One that was only listed, as in a saved catalog, gets a stand-in text. */
export function scriptedContent(mock: Mock): Omit<Catalog, "tools"> {
  return {
    resources: mock.resources.map((resource) => ({
      definition: resource.definition,
      read: () => contentOf(resource, resource.definition.name),
    })),
    templates: mock.resourceTemplates.map(({ definition, text, ...script }) => ({
      definition,
      read: (variables) => contentOf({ ...script, text: text && fill(text, variables) }, definition.name),
    })),
    prompts: mock.prompts.map(promptOf),
  };
}

function contentOf(
  { text, blob, recorded }: ResourceScript & { recorded?: boolean },
  name: string,
): ResourceContent {
  if (recorded && text === undefined && blob === undefined) throw unrecorded("resource", name);
  return blob === undefined ? { text: text ?? `Mock content of ${name}.` } : { blob };
}

function promptOf({ definition, messages, replies, recorded }: Mock["prompts"][number]): Prompt {
  if (replies || (recorded && !messages)) {
    return { definition, get: (args) => replayPrompt(definition.name, replies ?? [], args) };
  }
  const script = messages ?? [{ role: "user", content: `Mock prompt ${definition.name}.` }];
  return {
    definition,
    get: (args) => ({
      description: definition.description,
      messages: script.map(({ content, ...message }) => {
        const block = typeof content === "string" ? { type: "text", text: content } : content as JsonObject;
        return { ...message, content: fillBlock(block, args) };
      }),
    }),
  };
}

function fillBlock(block: JsonObject, values: Values): JsonObject {
  return Object.fromEntries(
    Object.entries(block).map(([key, value]) => {
      if (typeof value === "string") return [key, fill(value, values)];
      return [key, isObject(value) ? fillBlock(value, values) : value];
    }),
  );
}

/** Unlike a rule's answer, a prompt is often a template of some other kind, so all other braces stay. */
function fill(text: string, values: Values): string {
  return text.replace(/(\\?)\{\{ *arguments\.([^{} ]+) *\}\}/g, (whole, escaped, name) => {
    return escaped ? whole.slice(1) : spelled(valueAt(values, [name]) ?? "");
  });
}
