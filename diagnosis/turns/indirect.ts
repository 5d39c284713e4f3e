// Tools that a model reaches through a search, a dispatcher or a program, and not by a call of their own.
import { parseCaptured } from "../../base/captured.ts";
import { asObject, asString } from "../../base/json.ts";
import { codeModeOf } from "../../clients/conventions/code-mode.ts";
import { callsInText } from "../../clients/conventions/observations.ts";
import {
  dispatchedCall,
  dispatcherIn,
  searchToolIn,
  toolsAnnounced,
  toolsFound,
} from "../../clients/conventions/tool-search.ts";
import type { OfferedTool, Round, ToolCall } from "../../wires/round.ts";
import { type Program, programOf } from "../signs/programs.ts";
import type { Call } from "./turn.ts";

const CODE_KEY = /^(?:\w+_)?(?:code|script|program|snippet|source|js|javascript|python)$/i;
const SHELL_KEY = /^(?:cmd|command)$/;
const PROGRAM_HEADING = /\b(?:python|javascript|typescript|code)\b/i;
/** The closing fence may be the request's stop sequence, which the reply then lacks. */
const CODE_BLOCK =
  /(?:<(?:code|execute\w*)>|```(?:py|python|tool_code|js|javascript|ts|typescript)\n)([^]*?)(?:<\/(?:code|execute\w*)>|```|$)/g;

/** The tools that a request names or declares outside its list of tools, and those that a search has found. */
export function deferredTools(round: Round): OfferedTool[] {
  const search = searchToolIn(round.tools)?.tool;
  const found = search ? foundBy(search, round) : [];
  // A signature or an announcement is too rough a copy to hold against the server's schema.
  const named = [...search ? toolsAnnounced(round.messages, search) : [], ...codeModeOf(round)?.tools ?? []];
  return [...found, ...named.map(({ name }): OfferedTool => ({ name }))]
    .map((tool) => ({ ...tool, deferred: true }));
}

function foundBy(search: OfferedTool, { messages }: Round): OfferedTool[] {
  const ids = messages.flatMap(({ calls }) => calls).filter(({ name }) => name === search.name).map((
    { id },
  ) => id);
  return messages.filter(({ role, callId }) => role === "tool" && ids.includes(callId))
    .flatMap(({ text }) => toolsFound(text));
}

/** Whether the model can reach tools that the request does not list. */
export function reachesUnlisted(round: Round): boolean {
  const { tools } = round;
  const mode = codeModeOf(round);
  return Boolean(dispatcherIn(tools) ?? searchToolIn(tools)) ||
    (mode?.language === "javascript" && mode.index !== undefined);
}

/** Whether a request declares a tool as a function for the model's code, and does not offer it directly. */
export function declaresForCode({ tools, messages }: Round, name: string): boolean {
  const runners = tools.filter((tool) => !SHELL_KEY.test(codeKeyOf(tool) ?? "command"));
  if (runners.length === 0 || tools.some((tool) => tool.name === name)) return false;
  const system = messages.filter(({ role }) => role === "system").map(({ text }) => text);
  const declaration = new RegExp(String.raw`(?:\b|_)${name.replace(/\W/g, "_")}(?:\(|\??: ?\()`);
  return [...runners.map(({ description = "" }) => description), ...system].some((text) =>
    declaration.test(text)
  );
}

function codeKeyOf({ freeform, parameters }: OfferedTool): string | undefined {
  const keys = Object.keys(asObject(parameters?.properties));
  return freeform ? "input" : keys.find((key) => CODE_KEY.test(key) || SHELL_KEY.test(key));
}

/** A call with what it may stand for. Only the MCP wire shows whether the client or a server unwraps it. */
export function withInner(call: ToolCall, round: Round): Call {
  const tool = round.tools.find(({ name }) => name === call.name);
  const dispatcher = tool && dispatcherIn([tool]);
  const inner = dispatcher && dispatchedCall(call, dispatcher);
  const program = tool && !inner ? programIn(call, tool, round) : undefined;
  return { ...call, sent: [], ...inner && { inner }, ...program && { program } };
}

function programIn(call: ToolCall, tool: OfferedTool, round: Round): Program | undefined {
  const mode = codeModeOf(round);
  const runner = mode?.language === "javascript" ? mode.runner : undefined;
  // The program goes on while the model waits for it.
  if (runner && tool.name === "wait") return programOf("", true);
  const key = codeKeyOf(tool);
  const source = key && asString(asObject(parseCaptured(call.arguments))[key]);
  if (!source || !/[\s(]/.test(source)) return undefined;
  const program = programOf(source, tool === runner);
  // Any other code may have functions of its own that are named like tools.
  const sites = program.sites.filter(({ name }) => program.hasTools || declaresForCode(round, name));
  return { ...program, sites };
}

/** The program that a code agent's model wrote into its reply. `tools` are those of the system prompt. */
export function programInText(text: string, round: Round, tools: OfferedTool[]): Call | undefined {
  const source = Array.from(text.matchAll(CODE_BLOCK), ([, block]) => block).join("\n");
  if (source.trim() === "") return undefined;
  const program = programOf(source, codeModeOf(round) !== undefined);
  const system = round.messages.find(({ role }) => role === "system")?.text ?? "";
  const callsTool = program.sites.some((site) => tools.some(({ name }) => name === site.name));
  if (!program.hasTools && !(callsTool && PROGRAM_HEADING.test(system))) return undefined;
  return {
    name: "code",
    arguments: JSON.stringify({ source }),
    program: { ...program, inText: true },
    sent: [],
  };
}

/** The client's own tool that a ReAct reply names. Only the system prompt says that there is one. */
export function toolsActedOn(text: string, { messages }: Round): OfferedTool[] {
  const system = messages.find(({ role }) => role === "system")?.text ?? "";
  return callsInText(text).filter(({ name }) => name !== "" && system.includes(name)).map(({ name }) => ({
    name,
  }));
}
