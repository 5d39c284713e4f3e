import { asObject, asString, spelled } from "../../../base/json.ts";
import { isMarkedMcp } from "../../../clients/conventions/own-tools.ts";
import {
  dispatchedCall,
  dispatcherIn,
  searchToolIn,
  toolsAnnounced,
  toolsFound,
} from "../../../clients/conventions/tool-search.ts";
import type { OfferedTool, Round } from "../../../wires/round.ts";
import { answerFrom } from "../answer.ts";
import type { Intent } from "../decide.ts";
import type { Call } from "../plan.ts";
import { resultOf } from "../turn.ts";
import { isSmallTalk } from "../words.ts";
import { calling, type Layer, rewriteCalls } from "./layer.ts";

const MAX_SELECTED = 20;
const MAX_SEARCHES = 8;
const SOURCE = /\b(?:from|by) `?([a-z]+(?:_[a-z]+)+)/;

/** Tools that a search must find first. Then they are offered, or a dispatcher runs them. */
export function searchLayer(round: Round): Layer | undefined {
  const search = searchToolIn(round.tools);
  if (!search) return undefined;
  const dispatcher = dispatcherIn(round.tools);
  const names = [search.tool.name, ...dispatcher ? [dispatcher.tool.name] : []];
  const { messages, searches } = rewriteCalls(
    round.messages,
    (call) =>
      call.name === search.tool.name ? undefined : (dispatcher && dispatchedCall(call, dispatcher)) ?? call,
  );
  const recent = searches.filter(({ inThisTurn }) => inThisTurn);
  const direct = round.tools.filter(({ name }) => !names.includes(name));
  // What an earlier turn found may fit this prompt only loosely, so it waits for this turn's search.
  const found = dispatcher && recent.length > 0 ? searches.flatMap(({ result }) => toolsFound(result)) : [];
  // What a server's dispatcher runs is that server's, although its name does not say so.
  if (dispatcher && isMarkedMcp(dispatcher.tool)) {
    for (const tool of found) tool.namespace ??= dispatcher.tool.namespace ?? dispatcher.tool.name;
  }
  const known = [...direct, ...found, ...toolsAnnounced(round.messages, search.tool)];
  const tools = [...Map.groupBy(known, ({ name }) => name).values()]
    .flatMap((same) => direct.includes(same[0]!) ? same.filter((tool) => direct.includes(tool)) : same[0]!);

  function searchFor(query: string, count?: number): Intent {
    const limit = Object.keys(asObject(search!.tool.parameters?.properties)).find((key) =>
      key === "max_results"
    );
    const given = { [search!.queryKey]: query, ...limit && count && { [limit]: count } };
    return calling({ name: search!.tool.name, arguments: given });
  }

  /** The tools beside the wanted one come along, since one of them may have to find an id for it. */
  function load(name: string): Intent {
    const canSelect = search!.tool.description?.includes("select:") &&
      tools.some((tool) => tool.name === name);
    if (!canSelect) return searchFor(name);
    const others = tools.filter((tool) => tool.deferred && isMarkedMcp(tool)).map((tool) => tool.name);
    const selected = [...new Set([name, ...others])].slice(0, MAX_SELECTED);
    return searchFor(`select:${selected.join(",")}`, selected.length);
  }

  function dispatched(call: Call): Call {
    if (!dispatcher || direct.some(({ name }) => name === call.name)) return call;
    const { tool, nameKey, argumentsKey } = dispatcher;
    const given = takesText(tool, argumentsKey) ? JSON.stringify(call.arguments) : call.arguments;
    return { name: tool.name, arguments: { [nameKey]: call.name, [argumentsKey]: given } };
  }

  function send(intent: Intent, prompt: string): Intent {
    if (round.toolChoice === "none") return intent;
    const mayPass = direct.length > 0 && isSmallTalk(prompt);
    if (intent.lacksTool && recent.length === 0 && !mayPass) return searchFor(prompt);
    const unloaded = intent.calls.find(({ name }) =>
      !tools.some((tool) => tool.name === name && !tool.deferred) &&
      !recent.some((made) => made.arguments.includes(name))
    );
    if (unloaded && recent.length < MAX_SEARCHES) return load(unloaded.name);
    const finder = intent.scripted ? undefined : missingFinder(intent.calls, tools, prompt);
    const isNew = finder && !recent.some((made) => made.arguments.includes(finder));
    if (isNew && recent.length > 0 && recent.length < MAX_SEARCHES) return load(finder);
    const last = recent.at(-1);
    if (intent.lacksTool && tools.length === 0 && last) {
      return { text: answerFrom([resultOf(search!.tool.name, last.result)]), calls: [], fromResults: true };
    }
    return { ...intent, calls: intent.calls.map(dispatched) };
  }

  return { round: { ...round, tools, toolsUnseen: true, messages }, names, send };
}

function takesText({ parameters }: OfferedTool, key: string): boolean {
  return asObject(asObject(parameters?.properties)[key]).type === "string";
}

/** The tool that a parameter names as its source ("a code from find_cities"), where the prompt has no value for it. */
function missingFinder(calls: Call[], tools: OfferedTool[], prompt: string): string | undefined {
  return calls.flatMap((call) => {
    const properties = asObject(tools.find(({ name }) => name === call.name)?.parameters?.properties);
    return Object.entries(call.arguments).filter(([, value]) => !prompt.includes(spelled(value)))
      .flatMap(([key]) => SOURCE.exec(asString(asObject(properties[key]).description) ?? "")?.[1] ?? []);
  }).find((finder) => !tools.some(({ name }) => name.includes(finder)));
}
