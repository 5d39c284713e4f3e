import { parse } from "jsonc-parser";
import { asArray, asObject, asString, DEFAULT_MAX_DEPTH, nestsDeeperThan } from "../../base/json.ts";
import type { OfferedTool, Round } from "../../wires/round.ts";

/** The tools of a request that lists them as JSON in its system prompt, as Open WebUI's prompt-based mode does. */
export function promptedTools({ tools, messages }: Round): OfferedTool[] | undefined {
  if (tools.length > 0) return;
  const system = messages.find((message) => message.role === "system")?.text ?? "";
  const list = system.search(/\[\s*\{|(?<=Available Tools: )\[/);
  if (list === -1 || nestsDeeperThan(system, DEFAULT_MAX_DEPTH)) return;
  // This parser stops at the end of the first value, where JSON.parse would refuse the text after it.
  const found = asArray(parse(system.slice(list))).flatMap(toTool);
  return found.length > 0 || system.includes("Available Tools:") ? found : undefined;
}

/** The user's own words in such a request, without the history that the client puts around them. */
export function queryIn(text: string): string {
  const history = /^History:\n/.test(text) ? text.indexOf('"""\nQuery: ') : -1;
  return /^(?:"""\n)?Query: (.*)/s.exec(text.slice(Math.max(0, history)))?.[1] ?? text;
}

function toTool(spec: unknown): OfferedTool[] {
  const { name, description, parameters, inputSchema, input_schema } = asObject(
    asObject(spec).function ?? spec,
  );
  const schema = parameters ?? inputSchema ?? input_schema;
  if (typeof name !== "string" || schema === undefined) return [];
  return [{ name, description: asString(description), parameters: asObject(schema) }];
}
