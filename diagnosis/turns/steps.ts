import type { OfferedTool, Round } from "../../wires/round.ts";
import { isObject, tryParse } from "../../base/json.ts";
import { callsInText } from "../../clients/conventions/observations.ts";
import { outputTools } from "../../clients/conventions/output-tools.ts";
import { offeredName } from "../signs/names.ts";
import { promiseIn } from "../signs/promises.ts";
import { promptedTools } from "../../clients/templates.ts";
import { isExample, writtenCalls } from "../signs/written-calls.ts";
import type { ModelExchange } from "./exchanges.ts";
import { withHostedTools } from "./hosted.ts";
import type { Call, Step } from "./turn.ts";
import { deferredTools, programInText, toolsActedOn, withInner } from "./indirect.ts";

const NO_ACTION = /^\W*(?:none|null|n\/a)\W*$/i;
const THINKING = /<(think|thinking)>([^]*?)(?:<\/\1>|$)/;

/** `described` are the listed tools that the system prompt speaks of in prose. */
export function stepOf(exchange: ModelExchange, described: OfferedTool[] = []): Step {
  const { round } = exchange;
  const deferred = deferredTools(round);
  const own = described.length > 0 ? toolsActedOn(speechOf(exchange).text, round) : [];
  const inProse = round.tools.length === 0 ? firstOfEach([...described, ...deferred, ...own]) : [];
  const inPrompt = promptedTools(round) ?? (inProse.length > 0 ? inProse : undefined);
  const listed = withHostedTools(round);
  const tools = inPrompt ??
    [...listed, ...firstOfEach(deferred).filter(({ name }) => !listed.some((tool) => tool.name === name))];
  const program = inPrompt && programInText(speechOf(exchange).text, round, tools);
  const made = program ? [program] : (round.reply?.calls ?? []).map((call) => withInner(call, round));
  return {
    exchange,
    tries: [],
    tools,
    prompted: inPrompt !== undefined,
    calls: made.length > 0 ? made : written(exchange, tools, !!inPrompt),
  };
}

function firstOfEach(tools: OfferedTool[]): OfferedTool[] {
  return [...Map.groupBy(tools, ({ name }) => name).values()].map(([first]) => first!);
}

/** What a reply says aloud, and what it thinks, whether in a field of its own or in tags. */
export function speechOf({ round: { reply } }: ModelExchange): { text: string; reasoning: string } {
  const { text = "", reasoning = "" } = reply ?? {};
  return { text: text.replace(THINKING, "").trim(), reasoning: reasoning + (THINKING.exec(text)?.[2] ?? "") };
}

function written(exchange: ModelExchange, tools: OfferedTool[], prompted: boolean): Call[] {
  if (tools.length === 0) return [];
  const { text, reasoning } = speechOf(exchange);
  // In prompt-based mode an invented name is a call too, which the client then drops.
  const resolve = (name: string): string | undefined =>
    prompted && text.includes("tool_calls") ? name : offeredName(name, tools);
  const inText = isExample(text) && !prompted ? [] : writtenCalls(text, resolve);
  // Models weigh calls in their reasoning. It counts only where nothing came of it.
  const cameToNothing = inText.length === 0 && reasoning !== "" &&
    (text === "" || promiseIn(text, tools) !== undefined);
  const calls = cameToNothing ? writtenCalls(reasoning, resolve) : inText;
  if (prompted && calls.length === 0) return inventedActions(text, exchange.round);
  return calls.filter(({ name }) => !prompted || !isOwnAnswer(name, tools, exchange.round)).map((call) => ({
    name: call.name,
    arguments: call.arguments || (call.syntax === "ReAct" && calls.length === 1 ? actionInput(text) : ""),
    written: { ...call, inReasoning: cameToNothing },
    sent: [],
  }));
}

function instructs({ messages }: Round, name: string): boolean {
  return messages.some(({ role, text }) => role === "system" && text.includes(name));
}

/** The prompt may tell the model to end with a call, such as `submit`, that no server has. */
function isOwnAnswer(name: string, tools: OfferedTool[], round: Round): boolean {
  return !tools.some((tool) => tool.name === name) && instructs(round, name) &&
    outputTools({ tools: [{ name }], toolChoice: "required" }).length > 0;
}

/** A whole ReAct action is a call, even of a tool that the prompt does not have. */
function inventedActions(text: string, round: Round): Call[] {
  if (!instructs(round, "Action Input") || actionInput(text) === "") return [];
  return callsInText(text).filter(({ name }) => !NO_ACTION.test(name) && !instructs(round, name))
    .map((call) => ({ ...call, written: { ...call, syntax: "ReAct", inReasoning: false }, sent: [] }));
}

/** Empty unless it is a JSON object, since clients differ in what else they take. */
function actionInput(text: string): string {
  const input = callsInText(text)[0]?.arguments ?? "";
  return isObject(tryParse(input)) ? input : "";
}
