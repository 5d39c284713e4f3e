import { mintId } from "../../base/ids.ts";
import { type JsonObject, tryParse } from "../../base/json.ts";
import type { Section } from "../../base/markdown-sections.ts";
import { expectsObservations, withObservations } from "../../clients/conventions/observations.ts";
import { promptedTools, queryIn } from "../../clients/templates.ts";
import type { Draft } from "../../wires/draft.ts";
import type { Round } from "../../wires/round.ts";
import { backgroundReply } from "./background.ts";
import { converse } from "./converse.ts";
import type { Call } from "./plan.ts";
import type { Script } from "./script.ts";
import { structuredAnswer } from "./structured.ts";
import type { Result } from "./turn.ts";

/** What the model means to say, before any wire format or quirk. */
export interface Intent {
  text: string;
  calls: Call[];
  /** The text answers from the results of tools. */
  fromResults?: boolean;
  results?: Result[];
  /** No tool of a server fits the prompt, so a search for one is worth making. */
  lacksTool?: boolean;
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

const FREE_TEXT = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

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
  const intent = job === undefined ? inTurn(round, options) : { text: job, calls: [] };
  if (!options.json || intent.calls.length > 0) return intent;
  if (intent.scripted && tryParse(intent.text) !== undefined) return intent;
  const { schema } = options.json;
  const answer = schema
    ? structuredAnswer(schema, intent.text, intent.results ?? [])
    : { answer: intent.text };
  return { ...intent, text: JSON.stringify(answer) };
}

export function draftOf({ text, calls }: Intent): Draft {
  return {
    text,
    calls: calls.map((call) => ({
      id: mintId("call_"),
      name: call.name,
      ...call.namespace && { namespace: call.namespace },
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

function inTurn(round: Round, options: DecideOptions): Intent {
  // One observation holds the results of all the calls before it, with nothing to tell them apart.
  const parallel = options.parallel !== false && !expectsObservations(round.messages);
  const tools = round.tools.map((tool) => tool.freeform ? { ...tool, parameters: FREE_TEXT } : tool);
  const { results, lacksTool: _, ...intent } = converse({
    ...round,
    tools,
    messages: withObservations(round.messages),
  }, { ...options, parallel });
  const calls = intent.calls.map((call) => {
    const namespace = round.tools.find(({ name }) => name === call.name)?.namespace;
    return namespace ? { namespace, ...call } : call;
  });
  return { ...intent, calls, ...options.json && { results } };
}
