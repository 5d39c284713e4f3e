import { asArray, asObject, asString, isObject, type JsonObject, spelled } from "../../base/json.ts";
import type { Message, OfferedTool, ToolCall } from "../../wires/round.ts";
import { jsonIn } from "./literals.ts";
import { unwrapResult } from "./results.ts";

/** A tool that runs other tools, with the parameters that take their name and their arguments. */
export interface Dispatcher {
  tool: OfferedTool;
  nameKey: string;
  argumentsKey: string;
}

const SEARCH_NAME = /tools?[-_]?search|(?:search|find|discover|retrieve)[-_]?tools?(?![a-z])/i;
const ABOUT_LOADING = /\b(?:defer|load|discover|definition|schema|declaration|available|MCP)/i;
const DISPATCH_NAME =
  /(?:tool|catalog)[-_]?(?:call|invoke|execute|run)|(?:call|invoke|execute|run|use)[-_]?(?:mcp[-_]?)?tool/i;

export function dispatcherIn(tools: readonly OfferedTool[]): Dispatcher | undefined {
  for (const tool of tools.filter(({ name }) => DISPATCH_NAME.test(name))) {
    const keys = keysOf(tool);
    const nameKey = keys.find((key) => /^(?:tool_?)?name$|^tool(?:_?id)?$/i.test(key));
    const argumentsKey = keys.find((key) =>
      /^(?:tool_?)?(?:arg(?:ument)?s|param(?:eter)?s|input)$/i.test(key)
    );
    if (nameKey && argumentsKey) return { tool, nameKey, argumentsKey };
  }
}

/** The tool that finds tools which are not offered, and the parameter that takes the query. */
export function searchToolIn(
  tools: readonly OfferedTool[],
): { tool: OfferedTool; queryKey: string } | undefined {
  const dispatcher = dispatcherIn(tools)?.tool;
  const tool =
    tools.find(({ name, description = "" }) =>
      SEARCH_NAME.test(name) && (dispatcher || name === "tool_search" || ABOUT_LOADING.test(description))
    ) ?? tools.find(({ name }) => dispatcher?.name.replace(/call(?!.*call)/, "search") === name);
  if (!tool || tool === dispatcher) return undefined;
  const keys = keysOf(tool);
  return { tool, queryKey: keys.find((key) => /quer|keyword|pattern/i.test(key)) ?? keys[0] ?? "query" };
}

/** The call that a call of the dispatcher stands for. */
export function dispatchedCall(
  call: ToolCall,
  { tool, nameKey, argumentsKey }: Dispatcher,
): ToolCall | undefined {
  const given = call.name === tool.name ? asObject(jsonIn(call.arguments)) : {};
  const name = asString(given[nameKey]);
  return name ? { id: call.id, name, arguments: spelled(given[argumentsKey] ?? {}) } : undefined;
}

/** The definitions in a search's result: one JSON document, or one on each line, bare or in an element. */
export function toolsFound(result: string): OfferedTool[] {
  const { text } = unwrapResult(result);
  const whole = jsonIn(text);
  const documents = whole !== undefined
    ? [whole]
    : text.split("\n", 1000).map((line) => jsonIn(line.replace(/^\s*<\w+>|<\/\w+>\s*$/g, "")));
  return documents.flatMap((document) => definitionsIn(document));
}

/** The tools that an agent names, without their schemas, in a text that speaks of its search tool. */
export function toolsAnnounced(messages: readonly Message[], search: OfferedTool): OfferedTool[] {
  return messages.filter(({ role }) => role === "user" || role === "system")
    .flatMap(({ text, parts }) => parts ?? [text]).filter((text) => text.includes(search.name))
    .flatMap((text) => [...text.matchAll(/^- "([\w.-]+)": "(.*)"$|^(?:- )?(mcp__[\w-]+__[\w.-]+)$/gm)])
    .map(([, name, description, bare]) => ({ name: name ?? bare!, description, deferred: true }));
}

function definitionsIn(value: unknown, namespace?: string): OfferedTool[] {
  if (Array.isArray(value)) return value.flatMap((item) => definitionsIn(item, namespace));
  const held = asObject(asObject(value).function ?? value);
  const name = asString(held.name ?? held.tool_name);
  const inner = asArray(held.tools ?? held.results ?? held.matches);
  if (inner.length > 0 || !name) {
    return inner.flatMap((item) => definitionsIn(item, held.type === "namespace" ? name : namespace));
  }
  const parameters = Object.entries(held)
    .find(([key, schema]) => /^(?:input_?schema|parameters|schema)/i.test(key) && isObject(schema))?.[1];
  return [{
    name,
    description: asString(held.description),
    parameters: parameters as JsonObject | undefined,
    ...namespace && { namespace },
  }];
}

function keysOf({ parameters }: OfferedTool): string[] {
  return Object.keys(asObject(parameters?.properties));
}
