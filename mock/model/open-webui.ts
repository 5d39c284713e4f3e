import { parse } from "jsonc-parser";
import { asArray, asObject, asString, DEFAULT_MAX_DEPTH, nestsDeeperThan } from "../../base/json.ts";
import type { OfferedTool, Round } from "../../trace/wires/round.ts";
import type { Result } from "./turn.ts";

/** Open WebUI's prompt-based mode lists the tools in the system prompt. This is that request, as a native one. */
export function asNative(round: Round): Round | undefined {
  const system = round.messages.find((message) => message.role === "system")?.text ?? "";
  const user = round.messages.findLast((message) => message.role === "user");
  if (round.tools.length > 0 || !user) return;
  const history = /^History:\n/.test(user.text) ? user.text.indexOf('"""\nQuery: ') : -1;
  const query = /^(?:"""\n)?Query: (.*)/s.exec(user.text.slice(Math.max(0, history)))?.[1];
  if (query === undefined && !system.includes("tool_calls")) return;
  const list = system.search(/\[\s*\{|(?<=Available Tools: )\[/);
  if (list === -1 || nestsDeeperThan(system, DEFAULT_MAX_DEPTH)) return;
  // This parser stops at the end of the first value, where JSON.parse would refuse the text after it.
  const tools = asArray(parse(system.slice(list))).flatMap(toTool);
  if (tools.length === 0 && !system.includes("Available Tools:")) return;
  return { ...round, tools, toolChoice: "auto", messages: [{ ...user, text: query ?? user.text }] };
}

/** Takes apart a message into which results were pasted as `<source>` elements. */
export function splitSources(text: string): { prompt: string; sources: Result[] } {
  const pieces = text.split("</source>");
  const rest = pieces.pop()!;
  const sources = pieces.flatMap((piece): Result[] => {
    // The template speaks of the tag before it uses it, so the last one opens the element.
    const [, tag = "", body = ""] = /^(<source[^>]*>)(.*)/s.exec(piece.slice(piece.lastIndexOf("<source"))) ??
      [];
    return tag
      ? [{ tool: / name="([^"]*)"/.exec(tag)?.[1] ?? "The context", arguments: undefined, text: body }]
      : [];
  });
  if (sources.length === 0) return { prompt: text, sources };
  return { prompt: rest.split(/<\/context>|<user_query>/).at(-1)!.split("</user_query>")[0]!, sources };
}

function toTool(spec: unknown): OfferedTool[] {
  const { name, description, parameters } = asObject(asObject(spec).function ?? spec);
  return typeof name === "string"
    ? [{ name, description: asString(description), parameters: asObject(parameters) }]
    : [];
}
