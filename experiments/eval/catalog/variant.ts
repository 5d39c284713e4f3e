import { didYouMean, quote } from "../../../base/text.ts";
import type { Tool } from "../../../mcp/catalog.ts";
import { argumentsOf } from "../../../schema/arguments.ts";
import type { Pool } from "./pool.ts";
import type { ToolChange } from "./schema.ts";

type Refusal = (path: PropertyKey[], problem: string) => Error;

/** The pool with other names and descriptions. Each tool checks and answers its calls as before. */
export function withChanges(pool: Pool, changes: Record<string, ToolChange>, refusal: Refusal): Pool {
  const tools = new Map(pool.tools);
  for (const [name, change] of Object.entries(changes)) {
    // Where the source already has the new name, the change only says which tool of the cases that is.
    const isRenamed = change.name !== undefined && !pool.tools.has(name) &&
      !Object.hasOwn(changes, change.name);
    const key = isRenamed ? change.name! : name;
    const tool = tools.get(key);
    if (!tool) {
      throw refusal(
        [name],
        `there is no tool ${quote(name)} to change.${didYouMean(name, pool.tools.keys())}`,
      );
    }
    if (isRenamed) tools.delete(key);
    tools.set(name, changed(tool, change, (path, problem) => refusal([name, ...path], problem)));
  }
  const holders = Map.groupBy(tools.values(), ({ definition }) => definition.name);
  for (const [name, change] of Object.entries(changes)) {
    if (change.name === undefined || holders.get(change.name)!.length === 1) continue;
    throw refusal([name, "name"], `another tool is already called ${quote(change.name)}.`);
  }
  return { ...pool, tools, own: pool.own.union(new Set(Object.keys(changes))) };
}

function changed(tool: Tool, { arguments: texts = {}, ...rest }: ToolChange, refusal: Refusal): Tool {
  // Not structuredClone, which would keep two arguments that share a YAML anchor as one.
  const definition = { ...JSON.parse(JSON.stringify(tool.definition)), ...rest };
  const known = argumentsOf(definition.inputSchema);
  for (const [name, description] of Object.entries(texts)) {
    const schema = known.get(name);
    if (schema) schema.description = description;
    else {
      const hint = didYouMean(name, known.keys()) || ` It takes: ${[...known.keys()].join(", ") || "none"}.`;
      throw refusal(["arguments", name], `${tool.definition.name} has no argument ${quote(name)}.${hint}`);
    }
  }
  return { ...tool, definition };
}
