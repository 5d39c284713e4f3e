import { asArray, asObject, asString, isObject, spelled } from "../../base/json.ts";
import { CALL_TOOL, SEARCH_TOOL } from "../../tools/search/names.ts";
import type { OfferedTool, Round } from "../../wires/round.ts";
import { type Call, nextCalls } from "./plan.ts";
import { type ChatState, dataOf, type Result } from "./turn.ts";

export interface Step {
  calls: Call[];
  /** The results to answer from, once there is nothing left to call. */
  results: Result[];
}

/** Where a server hides its tools behind search: search, then go on as if what was found had been offered. */
export function stepBySearch(round: Round, turn: ChatState): Step | undefined {
  const [search, call] = [SEARCH_TOOL, CALL_TOOL].map((own) =>
    round.tools.find(({ name }) => name.includes(own))?.name
  );
  if (!search || !call || round.tools.length > 2) return;
  if (round.toolChoice === "none" || typeof round.toolChoice === "object") return;
  const searched = turn.results.find(({ tool }) => tool === search);
  if (!searched) return { calls: [{ name: search, arguments: { query: turn.prompt } }], results: [] };

  const inner = (results: Result[]): Result[] =>
    results.filter(({ tool }) => tool === call).map(({ arguments: sent, text }) => (
      { tool: asString(asObject(sent).name) ?? call, arguments: asObject(sent).arguments, text }
    ));
  const results = inner(turn.results);
  const tools = toolsIn(searched.text);
  const calls = nextCalls({ ...round, tools }, { ...turn, results, earlier: inner(turn.earlier) });
  return {
    calls: calls.map((found) => ({ name: call, arguments: { ...found } })),
    results: tools.length > 0 ? results : [searched],
  };
}

/** A note on what did not fit may follow the JSON, on a line of its own. */
function toolsIn(text: string): OfferedTool[] {
  const { tools } = asObject(dataOf(text) ?? dataOf(text.split("\n")[0]!));
  return asArray(tools).filter(isObject).map(({ name, description, inputSchema }) => (
    { name: spelled(name), description: asString(description), parameters: asObject(inputSchema) }
  ));
}
