import { isHandoff } from "../../clients/conventions/handoffs.ts";
import { builtInTools } from "../../clients/conventions/own-tools.ts";
import type { OfferedTool, Round } from "../../wires/round.ts";
import { type Call, nextCalls } from "./plan.ts";
import { Ranking } from "./rank.ts";
import type { ChatState, Result } from "./turn.ts";
import { isSmallTalk } from "./words.ts";

export interface Step {
  calls: Call[];
  /** The results to answer from, once there is nothing left to call. */
  results: Result[];
  lacksTool?: boolean;
}

const RUNS_COMMANDS = /bash|shell|command|exec|stdin/i;

/** A server's tools come first. Where none fits, the model takes a coding agent's own tools, or hands the chat on. */
export function preferredCalls(round: Round, whole: ChatState): Step {
  const turn = pastHandoffs(round, whole);
  const { results } = turn;
  const builtIn = new Set(typeof round.toolChoice === "object" ? [] : builtInTools(round.tools));
  const calls = nextCalls({ ...round, tools: round.tools.filter((tool) => !builtIn.has(tool)) }, turn);
  if (calls.length > 0 || results.length > 0) return { calls, results };

  const tools = round.toolChoice === "auto" ? namedIn(turn.prompt, [...builtIn]) : [...builtIn];
  const own = nextCalls({ ...round, tools }, turn);
  if (own.length > 0 || round.toolChoice !== "auto" || isSmallTalk(turn.prompt)) {
    return { calls: own, results, lacksTool: true };
  }
  return { calls: handoffCalls(round, whole), results, lacksTool: true };
}

/** The turn without the handoffs that led to this agent, which is not offered them. */
export function pastHandoffs({ tools }: Round, turn: ChatState): ChatState {
  const results = turn.results.filter(({ tool }) =>
    !isHandoff({ name: tool }) || tools.some(({ name }) => name === tool)
  );
  return { ...turn, results };
}

/** The handoff that fits best, of those that the turn has not taken. */
export function handoffCalls(round: Round, turn: ChatState): Call[] {
  const tools = round.tools.filter((tool) =>
    isHandoff(tool) && !turn.results.some((made) => made.tool === tool.name)
  );
  return nextCalls({ ...round, tools, toolChoice: "required" }, { ...turn, results: [] }).slice(0, 1);
}

/** These tools act on the user's machine, so the prompt must have half of the name, or a shell's whole name. */
function namedIn(prompt: string, tools: OfferedTool[]): OfferedTool[] {
  const words = prompt.toLowerCase().split(/\W+/);
  return new Ranking(tools).rank(prompt)
    .filter(({ entry: { tool, name }, inName }) =>
      words.includes(tool.name.toLowerCase()) ||
      (!RUNS_COMMANDS.test(tool.name) && inName.length > 0 && inName.length * 2 >= name.size)
    ).map(({ entry }) => entry.tool);
}
