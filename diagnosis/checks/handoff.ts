import { type Finding, listOf } from "../finding.ts";
import { agentsOf } from "../turns/agents.ts";
import { listedAs, type Step, type Turn } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";

/** An agent that took over without the server's tools, none of which had been used. That may be meant. */
export function checkHandoff(turn: Turn, trackedCalls: TrackedCall[]): Finding[] {
  if (trackedCalls.length === 0 || trackedCalls.some(({ sent, listed }) => sent ?? listed)) return [];
  const agents = agentsOf(turn);
  const served = (steps: Step[]): string[] =>
    steps[0]!.tools.flatMap(({ name }) => listedAs(turn, name)?.tool.name ?? []);
  const last = agents.findLastIndex((steps) => steps.includes(turn.steps.at(-1)!));
  const holder = agents.findIndex((steps) => served(steps).length > 0);
  if (holder === -1 || holder >= last || served(agents[last]!).length > 0) return [];
  const tools = served(agents[holder]!);
  return [{
    id: "TOOLS_PARTLY_OFFERED",
    detail: `Agent ${holder + 1} was offered ${listOf(tools)}, and agent ${
      last + 1
    }, which took over and answered, was offered none of them.`,
    fix: "Give the server to the agent that takes over. A handoff does not pass tools on.",
    places: [agents[holder]![0]!.exchange.place, agents[last]![0]!.exchange.place],
    tools,
    coped: true,
  }];
}
