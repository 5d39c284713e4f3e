// Tools that a model reaches through a search, a dispatcher or a program, and not by a call of their own.
import { parseCaptured } from "../../base/captured.ts";
import { asObject, asString } from "../../base/json.ts";
import { codeModeOf } from "../../clients/conventions/code-mode.ts";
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

const CODE_KEY = /^(?:\w+_)?(?:code|script|program|snippet|source|js|javascript|python|cmd|command)$/i;
const PROGRAM_HEADING = /\b(?:python|javascript|typescript|code)\b/i;
/** The closing fence may be the request's stop sequence, which the reply then lacks. */
const CODE_BLOCK =
  /(?:<(?:code|execute\w*)>|```(?:py|python|tool_code|js|javascript|ts|typescript)\n)([^]*?)(?:<\/(?:code|execute\w*)>|```|$)/g;

/** The tools that a request names or declares outside its list of tools, and those that a search has found. */
export function deferredTools(round: Round): OfferedTool[] {
  const search = searchToolIn(round.tools)?.tool;
  const searches = new Set(
    round.messages.flatMap(({ calls }) => calls).filter(({ name }) => name === search?.name).map(({ id }) =>
      id
    ),
  );
  const found = round.messages.filter(({ role, callId }) => role === "tool" && searches.has(callId))
    .flatMap(({ text }) => toolsFound(text));
  // A signature or an announcement is too rough a copy to hold against the server's schema.
  const named = [...search ? toolsAnnounced(round.messages, search) : [], ...codeModeOf(round)?.tools ?? []];
  return [...found, ...named.map(({ name }): OfferedTool => ({ name }))]
    .map((tool) => ({ ...tool, deferred: true }));
}

/** Whether the model can reach tools that the request does not list. */
export function reachesUnlisted(round: Round): boolean {
  const { tools } = round;
  const mode = codeModeOf(round);
  return Boolean(dispatcherIn(tools) ?? searchToolIn(tools)) ||
    (mode?.language === "javascript" && mode.index !== undefined);
}

/** Whether a tool that takes code tells the model of a listed tool, which the code can then call. */
export function declaresForCode({ tools, messages }: Round, name: string): boolean {
  const runners = tools.filter(({ freeform, parameters }) =>
    freeform || Object.keys(asObject(parameters?.properties)).some((key) => CODE_KEY.test(key))
  );
  if (runners.length === 0) return false;
  const system = messages.filter(({ role }) => role === "system").map(({ text }) => text);
  const identifier = name.replace(/\W/g, "_");
  const declaration = new RegExp(String.raw`(?:\b|_)${identifier}(?:\(|\??: ?\()`);
  return [...runners.map(({ description = "" }) => description), ...system].some((text) =>
    declaration.test(text)
  );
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
  const key = tool.freeform
    ? "input"
    : Object.keys(asObject(tool.parameters?.properties)).find((key) => CODE_KEY.test(key));
  const source = key && asString(asObject(parseCaptured(call.arguments))[key]);
  return source && (tool === runner || /[\s(]/.test(source)) ? programOf(source, tool === runner) : undefined;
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
