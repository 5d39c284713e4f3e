import { asArray, asObject, asString, spelled } from "../../base/json.ts";
import type { Message, ToolCall } from "../../wires/round.ts";
import { jsonIn, literalIn } from "./literals.ts";
import type { Unwrapped } from "./results.ts";

const OBSERVATION = /^(?:Call id: .*\n)?(?:Observation:|Error:\n(?=[^]*\bretry\b))\s*/;
const FAILURE = /(?:^|\n)(?:Call id: .*\n)?Error:\n/;
const RETRY = "\nNow let's retry";
const NEXT_TASK = "\nNew task:\n";

/** A result that came back as a user's message, in the manner of ReAct. */
export function observationIn({ role, text }: Message): Unwrapped | undefined {
  const label = role === "user" ? OBSERVATION.exec(text)?.[0] : undefined;
  if (label === undefined) return undefined;
  const failure = text.includes(RETRY) && FAILURE.exec(text);
  if (failure) {
    const reason = text.slice(failure.index + failure[0].length).split(RETRY)[0]!;
    return { text: reason.trim(), isError: true };
  }
  const [logs, last = ""] = text.slice(label.length).replace(/^Execution logs:\n/, "")
    .split(/^Last output from code snippet:\n/m);
  const said = logs!.trim() || last.trim();
  const printed = /^[[{]/.test(said) && jsonIn(said) === undefined ? literalIn(said) : undefined;
  return { text: printed === undefined ? said : spelled(printed) };
}

/** The calls that a framework wrote into an assistant's text when it sent the history back. */
export function callsInText(text: string): ToolCall[] {
  const listed = /^Calling tools:\n(\[.*)/m.exec(text)?.[1];
  if (listed) {
    return asArray(literalIn(listed)).map(asObject).map((call) => {
      const { name, arguments: given } = asObject(call.function);
      return { id: asString(call.id), name: asString(name) ?? "", arguments: spelled(given ?? {}) };
    });
  }
  const [, name, input] = /^Action: *(\S+)\n+Action Input: *([^]*)/m.exec(text) ?? [];
  return name ? [{ name, arguments: input!.trim() }] : [];
}

/** The history with its observations as tool messages. One observation answers all the calls before it. */
export function withObservations(messages: readonly Message[]): Message[] {
  const all: Message[] = [];
  for (const message of messages) {
    const before = all.at(-1);
    const isAwaited = before?.role === "assistant" && before.calls.length === 0 &&
      OBSERVATION.test(message.text);
    // Messages of one role are merged, so the next task may follow the last observation.
    const [text, task] = isAwaited ? message.text.split(NEXT_TASK, 2) : [];
    const seen = text === undefined ? undefined : observationIn({ ...message, text });
    const calls = seen ? callsInText(before!.text).map((call) => ({ ...call, id: `${all.length}` })) : [];
    if (calls.length === 0) {
      all.push(message);
      continue;
    }
    calls.forEach((call, index) => call.id += `.${index}`);
    all[all.length - 1] = { ...before!, calls };
    all.push(
      ...calls.map(({ id }): Message => ({ role: "tool", media: 0, calls: [], callId: id, ...seen! })),
    );
    if (task !== undefined) all.push({ role: "user", text: task, media: message.media, calls: [] });
  }
  return all;
}

/** Whether the system prompt says that results will come as observations. */
export function expectsObservations(messages: readonly Message[]): boolean {
  return messages.some(({ role, text }) => role === "system" && /^\s?Observation:/m.test(text));
}
