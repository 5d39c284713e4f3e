import { asObject, asString, spelled } from "../../base/json.ts";
import type { OfferedTool, Round, ToolCall } from "../../wires/round.ts";
import { bracketed, jsonIn, literalIn } from "./literals.ts";
import { pythonTools, typeScriptTools } from "./signatures.ts";

/** The model calls tools from a program that it writes. */
export type CodeMode =
  /** It hands JavaScript to `runner`. `index` is the global that lists the tools which are not declared. */
  | { language: "javascript"; tools: OfferedTool[]; runner: OfferedTool; index?: string }
  /** It writes Python into its reply, between the two `fences`. */
  | { language: "python"; tools: OfferedTool[]; fences: [string, string] };

const MAX_CALLS = 100;

export function codeModeOf({ tools, messages }: Pick<Round, "tools" | "messages">): CodeMode | undefined {
  const runner = tools.find(({ freeform, description = "" }) =>
    freeform && /\bawait tools\.|declare const tools\b/.test(description)
  );
  if (runner) {
    const index = /`([A-Z_]*TOOLS)`/.exec(runner.description!)?.[1];
    return { language: "javascript", tools: typeScriptTools(runner.description!), runner, index };
  }
  const system = tools.length > 0 ? "" : messages.find(({ role }) => role === "system")?.text ?? "";
  const declared = system.includes("Observation:") ? pythonTools(system) : [];
  if (declared.length === 0) return undefined;
  const tag = /^<(\w+)>\ndef /m.exec(system)?.[1];
  return {
    language: "python",
    tools: declared,
    fences: tag ? [`<${tag}>`, `</${tag}>`] : ["```python", "```"],
  };
}

/** The program in a call, where that is a call of the runner. A framework names its Python runner as it likes. */
export function programIn(call: ToolCall, mode: CodeMode): string | undefined {
  if (mode.language === "python") return call.arguments;
  return call.name === mode.runner.name ? asString(asObject(jsonIn(call.arguments)).input) : undefined;
}

/** The calls of tools in a program. Arguments that are computed stay as they were written. */
export function callsInProgram(program: string, { language, tools }: CodeMode): ToolCall[] {
  const isPython = language === "python";
  // Strings are matched so that a call which one of them quotes is passed over.
  const sites = program.matchAll(
    /\btools(?:\.([\w$]+)|\[["']([^"'\n]+)["']\])\(|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|(?<![\w.])(\w+)\(/g,
  );
  return sites.flatMap(({ 0: site, 1: member, 2: key, 3: bare, index }) => {
    const name = isPython ? tools.find((tool) => tool.name === bare)?.name : member ?? key;
    if (!name) return [];
    const written = bracketed(program, index + site.length - 1) ?? "";
    const given = literalIn(isPython ? `{${written}}` : written.trim() || "{}");
    return [{ name, arguments: given === undefined ? written : spelled(given) }];
  }).take(MAX_CALLS).toArray();
}
