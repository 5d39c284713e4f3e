import { isObject, tryParse } from "../../base/json.ts";
import { outputTools } from "../../clients/conventions/output-tools.ts";
import type { Round } from "../../wires/round.ts";
import { answerFrom, withoutCall } from "./answer.ts";
import { closeAnswer, exactAnswer, missAnswer } from "./corpus.ts";
import type { DecideOptions, Intent } from "./decide.ts";
import { codeLayer } from "./layers/code.ts";
import { namespaceLayer } from "./layers/namespaces.ts";
import { searchLayer } from "./layers/search.ts";
import { nextCalls } from "./plan.ts";
import { handoffCalls, pastHandoffs, preferredCalls } from "./preference.ts";
import { mentionsTool, type Script, scriptedReply } from "./script.ts";
import { structuredAnswer } from "./structured.ts";
import { type ChatState, turnOf } from "./turn.ts";

const MAX_LAYERS = 4;

/** The reply to a user's turn, through whatever layers the agent has put before its tools. */
export function converse(round: Round, options: DecideOptions, depth = 0): Intent {
  const { script, parallel = true } = options;
  const turn = turnOf(round.messages, script?.errors);
  const layer = typeof round.toolChoice === "object" || depth >= MAX_LAYERS
    ? undefined
    : codeLayer(round) ?? searchLayer(round) ?? namespaceLayer(round);
  if (!layer) return withOutputTool(round, turn, options);
  // A script that names the search or the runner works it by itself.
  const ownScript = script && layer.names.some((name) => mentionsTool(script, turn, name));
  const scripted = ownScript && scriptedReply(script, round, turn, parallel);
  if (scripted) return scripted;
  const inner = {
    ...options,
    parallel: parallel && !layer.oneCallAtATime,
    script: ownScript ? undefined : script,
  };
  return layer.send(converse(layer.round, inner, depth + 1), turn.prompt);
}

/** Where a framework takes the answer as a call of its own tool, the model does its work and then calls that. */
function withOutputTool(round: Round, whole: ChatState, options: DecideOptions): Intent {
  const { toolChoice } = round;
  const outputs = toolChoice === "none" ? [] : outputTools(round);
  const output = outputs.find(({ name }) => typeof toolChoice !== "object" || name === toolChoice.name);
  if (!output) return directly(round, whole, options);
  const { script, parallel = true } = options;
  const own = script && outputs.some(({ name }) => mentionsTool(script, whole, name)) &&
    scriptedReply(script, round, whole, parallel);
  if (own && own.calls.length > 0) return own;

  const turn = {
    ...whole,
    results: whole.results.filter(({ tool }) => !outputs.some(({ name }) => name === tool)),
  };
  const tools = round.tools.filter((tool) => !outputs.includes(tool));
  const intent = directly(
    { ...round, tools, toolChoice: toolChoice === "auto" || toolChoice === "required" ? "auto" : "none" },
    turn,
    options,
  );
  // A model that is free to answer in text does so once the framework has taken its answer.
  if (intent.calls.length > 0 || (toolChoice === "auto" && turn.results.length < whole.results.length)) {
    return intent;
  }
  const written = intent.scripted ? tryParse(intent.text) : undefined;
  const { name, parameters = {} } = output;
  const fields = Object.keys(parameters.properties ?? {});
  const isExtraction = !intent.scripted && !intent.fromResults && (fields.length > 1 || tools.length === 0);
  const calls = isExtraction ? nextCalls({ ...round, toolChoice: { name } }, turn).slice(0, 1) : [{
    name,
    arguments: isObject(written) && fields.some((field) => field in written)
      ? written
      : structuredAnswer(parameters, intent.text, turn.results),
  }];
  return { text: "", calls, lacksTool: intent.lacksTool };
}

function directly(round: Round, turn: ChatState, { parallel = true, corpus, script }: DecideOptions): Intent {
  const scripted = script && acrossHandoffs(script, round, turn, parallel);
  if (scripted) return scripted;
  const mayDecline = round.toolChoice === "auto" || round.toolChoice === "none";
  const heading = corpus && mayDecline && turn.results.length === 0
    ? exactAnswer(corpus, turn.prompt)
    : undefined;
  if (heading !== undefined) return { text: heading, calls: [] };

  const { calls, lacksTool, results: own } = preferredCalls(round, turn);
  if (calls.length > 0) return { text: "", calls: parallel ? calls : calls.slice(0, 1), lacksTool };
  const results = own.length > 0 ? own : turn.sources;
  if (results.length > 0) return { text: answerFrom(results), calls: [], fromResults: true, results };
  return {
    text: corpus ? closeAnswer(corpus, turn.prompt) ?? missAnswer(corpus) : withoutCall(round),
    calls: [],
    lacksTool,
  };
}

/** A script need not name the handoffs that lead to the agent with its tools. */
function acrossHandoffs(
  script: Script,
  round: Round,
  turn: ChatState,
  parallel: boolean,
): Intent | undefined {
  const past = pastHandoffs(round, turn);
  const results = turn.results.filter((made) =>
    past.results.includes(made) || mentionsTool(script, turn, made.tool)
  );
  const intent = scriptedReply(script, round, { ...turn, results }, parallel);
  const isElsewhere = intent?.calls.some((call) => !round.tools.some(({ name }) => name === call.name));
  const calls = isElsewhere ? handoffCalls(round, turn) : [];
  return calls.length > 0 ? { text: "", calls } : intent;
}
