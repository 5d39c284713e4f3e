import { asString } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import type { ToolDefinition } from "../../../mcp/catalog.ts";
import { argumentsOf } from "../../../schema/arguments.ts";
import type { ToolText, Trial } from "../../results/trial.ts";
import type { SuiteCatalog } from "./load.ts";

const MAX_TEXT = 10_000;

/** What a trial's row keeps of its catalog, so that results can be compared when the files have changed. */
export function catalogRecord(
  { id, tools, own, renamed }: SuiteCatalog,
  { expected = [], calls = [] }: Partial<Trial>,
  isFirst: boolean,
): Trial["catalog"] {
  const firstNames = new Map(Array.from(renamed, ([was, name]) => [name, was]));
  const involved = [...expected, ...calls].map(({ name }) => firstNames.get(name) ?? name);
  const kept = [...new Set([...isFirst ? own : [], ...involved])].filter((name) => tools.has(name));
  return {
    id,
    size: tools.size,
    ...renamed.size > 0 && { renamed: Object.fromEntries(renamed) },
    tools: kept.map((name) => toolText(tools.get(name)!.definition, name)),
  };
}

export function toolText({ name, description, inputSchema }: ToolDefinition, was = name): ToolText {
  const textOf = (value: unknown): string => clip(asString(value) ?? "", MAX_TEXT);
  const described = Array.from(
    argumentsOf(inputSchema),
    ([path, schema]) => [path, textOf(schema.description)],
  )
    .filter(([, text]) => text);
  return {
    name,
    ...was !== name && { was },
    description: textOf(description),
    ...described.length > 0 && { arguments: Object.fromEntries(described) },
  };
}
