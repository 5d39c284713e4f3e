// Which tools a turn had, where its first request does not spell them all out.
import type { OfferedTool, Round, ToolCall } from "../../wires/round.ts";
import type { Step, Turn } from "./turn.ts";
import { isMarkedMcp } from "../../clients/conventions/own-tools.ts";
import { searchToolIn, toolsAnnounced } from "../../clients/conventions/tool-search.ts";
import { wraps } from "../signs/names.ts";
import { reachesUnlisted } from "./indirect.ts";

const SEARCHES_TOOLS = /(?:^|_)(?:tool_search|search_tools)(?:_|$)/;

/** Every tool of a turn: also those that a search found later, and unseen ones that a call gave away. */
export function toolsOfTurn({ steps, hosted = [] }: Turn): OfferedTool[] {
  const byName = new Map<string, OfferedTool>();
  const add = (tool: OfferedTool): unknown => byName.has(tool.name) || byName.set(tool.name, tool);
  const addCalled = ({ name }: { name: string }): unknown => add({ name });
  for (const { tools } of steps) tools.forEach(add);
  for (const { exchange, calls } of steps) if (exchange.round.toolsUnseen) calls.forEach(addCalled);
  hosted.forEach(addCalled);
  for (const { calls } of steps) {
    for (const { inner, program } of calls) {
      if (inner) addCalled(inner);
      else if (program && !program.inText) {
        program.sites.filter(({ name }) => !program.hasTools || isMarkedMcp({ name })).forEach(addCalled);
      }
    }
  }
  return [...byName.values()];
}

/** Whether a listed tool that the request lacks may be within the model's reach all the same. */
export function mayReachMore(round: Round): boolean {
  const { tools, toolsUnseen, hostedServers } = round;
  return Boolean(toolsUnseen || hostedServers) || reachesUnlisted(round) ||
    tools.some(({ name }) => SEARCHES_TOOLS.test(name));
}

/** Whether the client names the tools behind its search, and the turn never shows one of those that were listed. */
export function announcesOnlyOthers(steps: Step[], listed: { name: string }[]): boolean {
  const { round } = steps[0]!.exchange;
  const search = searchToolIn(round.tools)?.tool;
  if (!search || listed.length === 0 || toolsAnnounced(round.messages, search).length === 0) return false;
  return steps.every(({ tools, calls }) =>
    calls.every(({ sent }) => sent.length === 0) &&
    !tools.some((tool) => isMarkedMcp(tool) || listed.some(({ name }) => wraps(tool.name, name)))
  );
}

/** The checks know a tool by its name, so a name that several namespaces share gets its namespace before it. */
export function withDistinctNames<Some extends Round>(round: Some): Some {
  const { tools, messages, reply } = round;
  if (tools.every(({ namespace }) => namespace === undefined)) return round;
  const byName = Map.groupBy(tools, ({ name }) => name);
  const distinct = <Named extends OfferedTool | ToolCall>(named: Named): Named =>
    named.namespace &&
      byName.get(named.name)?.some(({ namespace }, _, [first]) => namespace !== first!.namespace)
      ? { ...named, name: `${named.namespace}__${named.name}` }
      : named;
  return {
    ...round,
    tools: tools.map(distinct),
    messages: messages.map((message) => ({ ...message, calls: message.calls.map(distinct) })),
    reply: reply && { ...reply, calls: reply.calls.map(distinct) },
  };
}
