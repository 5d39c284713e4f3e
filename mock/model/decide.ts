import { mintId } from "../../base/ids.ts";
import { asObject, type JsonObject, tryParse } from "../../base/json.ts";
import type { Section } from "../../base/markdown-sections.ts";
import { promptedTools, queryIn } from "../../clients/templates.ts";
import type { Draft } from "../../wires/draft.ts";
import type { Round } from "../../wires/round.ts";
import { answerFrom, withoutCall } from "./answer.ts";
import { backgroundReply } from "./background.ts";
import { closeAnswer, exactAnswer, missAnswer } from "./corpus.ts";
import { type Call, nextCalls } from "./plan.ts";
import { sample } from "../../schema/sample.ts";
import { flatten } from "../../schema/flatten.ts";
import { type Script, scriptedReply } from "./script.ts";
import { stepBySearch } from "./searching.ts";
import { turnOf } from "./turn.ts";

/** What the model means to say, before any wire format or quirk. */
export interface Intent {
  text: string;
  calls: Call[];
  /** The text answers from the results of tools. */
  fromResults?: boolean;
  /** It comes from a mock file. */
  scripted?: boolean;
}

export interface DecideOptions {
  /** Whether one reply may hold several calls. */
  parallel?: boolean;
  /** The text must be JSON: valid by this schema, or any object where that is absent. */
  json?: { schema?: JsonObject };
  corpus?: readonly Section[];
  script?: Script;
}

/** The reply to a request. The same request always gets the same one. */
export function decide(round: Round, options: DecideOptions = {}): Intent {
  const native = asNative(round);
  if (native) {
    const calls = converse(native, options).calls.map((call) => ({
      name: call.name,
      parameters: call.arguments,
    }));
    return { text: JSON.stringify({ tool_calls: calls }), calls: [] };
  }
  const forced = round.toolChoice !== "auto" && round.toolChoice !== "none";
  const job = forced ? undefined : backgroundReply(round);
  if (typeof job === "object") return { text: JSON.stringify(job), calls: [] };
  const intent = job === undefined ? converse(round, options) : { text: job, calls: [] };
  if (!options.json || intent.calls.length > 0) return intent;
  if (intent.scripted && tryParse(intent.text) !== undefined) return intent;
  return { ...intent, text: JSON.stringify(asJson(intent.text, options.json.schema)) };
}

export function draftOf({ text, calls }: Intent): Draft {
  return {
    text,
    calls: calls.map((call) => ({
      id: mintId("call_"),
      name: call.name,
      arguments: JSON.stringify(call.arguments),
    })),
    finish: calls.length > 0 ? "tool_calls" : "stop",
  };
}

/** A client's prompt-based mode lists the tools in the system prompt. This is that request, as a native one. */
function asNative(round: Round): Round | undefined {
  const system = round.messages.find((message) => message.role === "system")?.text ?? "";
  const user = round.messages.findLast((message) => message.role === "user");
  if (!user) return;
  const query = queryIn(user.text);
  const tools = query !== user.text || system.includes("tool_calls") ? promptedTools(round) : undefined;
  return tools && { ...round, tools, toolChoice: "auto", messages: [{ ...user, text: query }] };
}

function converse(round: Round, { parallel = true, corpus, script }: DecideOptions): Intent {
  const turn = turnOf(round.messages);
  const scripted = script && scriptedReply(script, round, turn, parallel);
  if (scripted) return scripted;
  const mayDecline = round.toolChoice === "auto" || round.toolChoice === "none";
  const heading = corpus && mayDecline && turn.results.length === 0
    ? exactAnswer(corpus, turn.prompt)
    : undefined;
  if (heading !== undefined) return { text: heading, calls: [] };

  const { calls, results: own } = stepBySearch(round, turn) ??
    { calls: nextCalls(round, turn), results: turn.results };
  if (calls.length > 0) return { text: "", calls: parallel ? calls : calls.slice(0, 1) };
  const results = own.length > 0 ? own : turn.sources;
  if (results.length > 0) return { text: answerFrom(results), calls: [], fromResults: true };
  return {
    text: corpus ? closeAnswer(corpus, turn.prompt) ?? missAnswer(corpus) : withoutCall(round),
    calls: [],
  };
}

function asJson(text: string, schema?: JsonObject): unknown {
  if (!schema) return { answer: text };
  const flat = flatten(schema, schema);
  const keys = Object.keys(asObject(flat.properties));
  return sample({ ...flat, type: "object", required: keys }, schema, text);
}
