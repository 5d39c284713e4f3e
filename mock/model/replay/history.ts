// A request's history in the one form that it has on every API, read from a request or from a recording's steps.
import { asObject, isObject, spelled } from "../../../base/json.ts";
import { jsonIn } from "../../../clients/conventions/literals.ts";
import { ownWords } from "../../../clients/conventions/prompt.ts";
import { unwrapResult } from "../../../clients/conventions/results.ts";
import type { Message, Round, ToolCall } from "../../../wires/round.ts";
import type { ConversationStep, RecordedCall, TextPattern } from "./schema.ts";

/** A null result never came. An undefined one, which only a recording has, stands for any. */
export type AnsweredCall = RecordedCall & { result?: TextPattern | null };

/** APIs group calls and results in different ways, so all that stand between two texts are one entry. */
export type Entry =
  | { role: "user" | "assistant"; text: TextPattern; media: number }
  | { role: "calls"; calls: AnsweredCall[] };

/** JSON would round such a number. */
export const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/** The rounds of a recording share the messages that they repeat. */
const RESULTS = new WeakMap<Message, string>();

export function systemOf({ messages }: Round): string {
  return messages.filter(({ role }) => role === "system").map(({ text }) => text).join("\n").trim();
}

export function historyOf(round: Round, ignoreContext = false): Entry[] {
  const history: Entry[] = [];
  let waiting: { id?: string; call: AnsweredCall }[] = [];
  for (const message of round.messages) {
    const { role, text, callId, toolName } = message;
    if (role === "user") {
      // Some APIs can carry a tool's image only in a user's message.
      const media = history.at(-1)?.role === "calls" ? 0 : message.media;
      addText(history, role, ignoreContext ? ownWords(message) : text, media);
    } else if (role === "tool") {
      const byId = waiting.findIndex(({ id }) => callId !== undefined && id === callId);
      const byName = waiting.findIndex(({ call }) => call.tool === toolName);
      const at = byId !== -1 ? byId : byName !== -1 ? byName : waiting.findIndex(({ id }) => !id || !callId);
      const result = RESULTS.get(message) ?? plainResult(text);
      RESULTS.set(message, result);
      if (at === -1) addCalls(history, [{ tool: toolName ?? "", result }]);
      else waiting.splice(at, 1)[0]!.call.result = result;
    } else if (message.calls.length > 0) {
      const made = message.calls.map((call) => ({
        id: call.id,
        call: { ...callOf(call, round), result: null },
      }));
      waiting = [...history.at(-1)?.role === "calls" ? waiting : [], ...made];
      addCalls(history, made.map(({ call }) => call));
    } else if (role === "assistant") addText(history, role, text, 0);
  }
  return history;
}

export function callOf({ name, namespace, arguments: text }: ToolCall, { tools }: Round): RecordedCall {
  const isShared = tools.some((tool) => tool.name === name && tool.namespace !== namespace);
  const parsed = LONG_NUMBER.test(text) ? undefined : jsonIn(text || "{}");
  return {
    tool: name,
    ...namespace && isShared && { namespace },
    arguments: isObject(parsed) ? parsed : text,
  };
}

/** The history after a further step. The one that is given stays as it is. */
export function withStep(before: readonly Entry[], step: ConversationStep): Entry[] {
  const history = [...before];
  const { user, tool, result, calls, media = 0, assistant = step.status ? undefined : step.reply } = step;
  if (user !== undefined) addText(history, "user", user, media);
  else if (calls) addCalls(history, calls.map((call) => ({ arguments: {}, ...call, result: null })));
  else if (assistant !== undefined) addText(history, "assistant", assistant, 0);
  else if (tool !== undefined) {
    const last = history.at(-1);
    const made = last?.role === "calls" ? last.calls : [];
    const at = made.findIndex((call) => call.tool === tool && !ANSWERED.has(call));
    const answered = { ...made[at], tool, result };
    ANSWERED.add(answered);
    if (at === -1) addCalls(history, [answered]);
    else history[history.length - 1] = { role: "calls", calls: made.with(at, answered) };
  }
  return history;
}

/** The calls that a step has answered, if only to say that no result came. */
const ANSWERED = new WeakSet<AnsweredCall>();

/** The steps that give these entries. */
export function stepsOf(history: readonly Entry[]): ConversationStep[] {
  return history.flatMap((entry): ConversationStep[] => {
    if (entry.role !== "calls") {
      return [{ [entry.role]: entry.text, ...entry.media > 0 && { media: entry.media } }];
    }
    const calls = entry.calls.filter((call) => call.arguments !== undefined).map(({ result: _, ...call }) =>
      call
    );
    return [
      ...calls.length > 0 ? [{ assistant: "", calls }] : [],
      ...entry.calls.map(({ tool, result }) => ({ tool, result })),
    ];
  });
}

/** Without what a client puts around a result for one API alone. */
export function plainResult(given: string): string {
  const { text } = unwrapResult(given);
  const data = asObject(jsonIn(text));
  const keys = Object.keys(data).sort().join();
  if (keys === "error" && typeof data.error === "string") return data.error;
  return keys === "content,name" && given.includes('"name"') && text === given
    ? unwrapResult(spelled(data.content)).text
    : text;
}

function addText(history: Entry[], role: "user" | "assistant", given: TextPattern, media: number): void {
  const text = typeof given === "string" ? given.trim() : given;
  if (text === "" && media === 0) return;
  const last = history.at(-1);
  if (last?.role === role && typeof last.text === "string" && typeof text === "string") {
    history[history.length - 1] = { role, text: `${last.text}\n${text}`.trim(), media: last.media + media };
  } else history.push({ role, text, media });
}

/** Some clients keep what the model said beside its calls and others do not, so that is left out. */
function addCalls(history: Entry[], calls: AnsweredCall[]): void {
  if (history.at(-1)?.role === "assistant") history.pop();
  const last = history.at(-1);
  if (last?.role === "calls") {
    history[history.length - 1] = { role: "calls", calls: [...last.calls, ...calls] };
  } else history.push({ role: "calls", calls });
}
