import { asObject, isObject, tryParse } from "../../base/json.ts";

/** A call that a model wrote out in place of making it. */
export interface WrittenCall {
  name: string;
  /** As JSON text. Empty where the syntax is not JSON. */
  arguments: string;
  syntax: string;
  /** vLLM's name for the parser of that syntax. */
  parser?: string;
}

const NAME = String.raw`(?:functions?\.|default_api[.:]|tools\.)?([\w][\w.:/-]{0,127})`;
/** Calls sit at the ends of a reply, so a long one is read only there. */
const MAX_READ = 64 * 1024;
const MAX_CALLS = 64;

/** Each pattern captures the name. `marked` ones have a model's own tokens, which prose has no use for. */
const SYNTAXES: { syntax: string; parser?: string; marked?: true; pattern: RegExp }[] = [
  { syntax: "Qwen XML", parser: "qwen3_coder", marked: true, pattern: named`<function=["']?${NAME}` },
  { syntax: "harmony", parser: "openai", marked: true, pattern: named`\bto=${NAME}` },
  { syntax: "Mistral", parser: "mistral", marked: true, pattern: named`\[TOOL_CALLS\]\s*${NAME}` },
  { syntax: "GLM", parser: "glm45", marked: true, pattern: named`<tool_call>\s*${NAME}` },
  { syntax: "Kimi", parser: "kimi_k2", marked: true, pattern: named`tool_call_begin\|>\s*${NAME}` },
  {
    syntax: "DeepSeek",
    parser: "deepseek_v3",
    marked: true,
    pattern: named`tool▁(?:sep|call▁begin)[｜|]>(?!function<)${NAME}`,
  },
  { syntax: "Gemma", pattern: named`\bcall:${NAME}\{` },
  { syntax: "XML", pattern: named`<[^<>\s]{0,30}(?:invoke|tool|function|call|tool_use)\s+name=["']${NAME}` },
  { syntax: "XML", pattern: named`<(?:tool_|function_)?name>\s*${NAME}\s*</` },
  { syntax: "XML", pattern: named`<${NAME}(?:>\s*[<{]|\s+\w+=")` },
  {
    syntax: "ReAct",
    pattern:
      named`^[ \t*]*(?:Action|Tool|Function|✿FUNCTION✿)\**:\**\s*${NAME}[^\w\n]{0,40}\n\W{0,80}(?:Action Input|Arg|Input|Param|✿ARGS)`,
  },
  {
    syntax: "pythonic",
    parser: "pythonic",
    pattern: named`(?<=(?:^|[[>]|\),|print\()[ \t\x60]{0,8})${NAME}\((?=\s*(?:\w+\s*[=:]|[{)"']))`,
  },
  {
    syntax: "pythonic",
    parser: "pythonic",
    pattern: named`(?<![\w.-])${NAME}\(\s*(?:\w+\s*=|\{)[^\n]{0,2000}\)[\x60.\s]{0,8}(?![^])`,
  },
  { syntax: "JSON", pattern: named`^[ \t]*${NAME}[ \t:]*\n?(?=\{\s*["}])` },
  { syntax: "JSON", pattern: named`^[ \t]*\{\s*"${NAME}"\s*:\s*(?=\{)` },
];
const JSON_NAME =
  named`["'](?:name|tool|tool_name|function|function_name|action|recipient_name)["']\s*:\s*["']${NAME}["']`;
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "params", "input", "tool_input", "action_input"];
const JSON_MARKS: [RegExp, string, string][] = [
  [/<\/?tool_call>/, "Hermes", "hermes"],
  [/\[TOOL_CALLS\]/, "Mistral", "mistral"],
  [/<\|python_tag\|>|"parameters"\s*:/, "Llama JSON", "llama3_json"],
];
const SHOWS_AN_EXAMPLE =
  /\b(?:for (?:example|instance)|e\.g\.|(?:would|might|could|will) (?:look|be written)|looks? like|like (?:this|so)|syntax|example|you (?:can|could|would|may) (?:call|use|write|invoke))\b|例えば|例如/i;

/** The calls in a text to tools that `resolve` knows, by the names that it gives them. */
export function writtenCalls(whole: string, resolve: (name: string) => string | undefined): WrittenCall[] {
  if (!/[{<([]|\bto=|Input/.test(whole)) return [];
  const text = whole.length > MAX_READ ? whole.slice(0, MAX_READ / 2) + whole.slice(-MAX_READ / 2) : whole;
  const calls = jsonCalls(text, resolve);
  if (calls.length > 0) return calls;
  for (const { syntax, parser, marked, pattern } of SYNTAXES) {
    for (const match of text.matchAll(pattern)) {
      const name = resolve(match[1]!.replace(/(?::\d+|[.:]+)$/, "")) ?? (marked && isBare(text) && match[1]);
      if (name && calls.length < MAX_CALLS) calls.push({ name, arguments: "", syntax, parser });
    }
    if (calls.length > 0) break;
  }
  return calls;
}

/** Whether the prose around a written call presents it as an example. */
export function isExample(text: string): boolean {
  const prose = text.slice(0, MAX_READ).split(/[{<[]|```|\w\(/, 1)[0]!;
  return SHOWS_AN_EXAMPLE.test(prose);
}

function jsonCalls(text: string, resolve: (name: string) => string | undefined): WrittenCall[] {
  const [, syntax = "JSON", parser] = JSON_MARKS.find(([mark]) => mark.test(text)) ?? [];
  const calls: WrittenCall[] = [];
  for (const match of [...text.matchAll(JSON_NAME)].slice(0, MAX_CALLS)) {
    const name = resolve(match[1]!) ??
      (/^\s*(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag)/.test(text) && match[1]);
    if (!name) continue;
    const call = objectAround(text, match.index);
    const args = ARGUMENT_KEYS.map((key) => call?.[key]).find((value) => value !== undefined);
    const describesTool = call && ("description" in call || isObject(asObject(args).properties));
    if (describesTool) continue;
    calls.push({
      name,
      arguments: typeof args === "string" ? args : JSON.stringify(args) ?? "",
      syntax,
      parser,
    });
  }
  return calls;
}

/** The innermost JSON object that holds an offset, where it parses. */
function objectAround(text: string, offset: number): Record<string, unknown> | undefined {
  let start = offset;
  for (let tries = 0; tries < 4 && start > 0; tries++) {
    start = text.lastIndexOf("{", start - 1);
    const end = start === -1 ? -1 : closingBrace(text, start);
    if (end < offset) continue;
    const parsed = tryParse(text.slice(start, end + 1));
    return isObject(parsed) ? parsed : undefined;
  }
}

function closingBrace(text: string, start: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(/"(?:[^"\\]|\\.)*"?|[{}]/g)) {
    if (token === "{" && ++depth > 100) return -1;
    if (token === "}" && --depth === 0) return start + index;
  }
  return -1;
}

/** The reply begins with markup, so it is a call even where the name is an invention. */
function isBare(text: string): boolean {
  return /^\s*(?:<[|｜a-z_]+[=>|｜▁]|\[TOOL_CALLS\])/.test(text);
}

function named(parts: TemplateStringsArray, ...values: string[]): RegExp {
  return new RegExp(String.raw(parts, ...values), "gm");
}
