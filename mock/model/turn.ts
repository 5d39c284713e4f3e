import { asObject, isObject, type JsonObject, nestsDeeperThan, tryParse } from "../../base/json.ts";
import { splitSources } from "../../clients/templates.ts";
import type { Message } from "../../wires/round.ts";

/** A call, and what came back from it. */
export interface Result {
  tool: string;
  arguments: unknown;
  text: string;
}

/** Where a chat stands. */
export interface ChatState {
  /** What the user last asked. */
  prompt: string;
  /** The same, with nothing cut from its middle. */
  wholePrompt: string;
  /** The results since then. */
  results: Result[];
  /** The results of the turns before, and what the user asked in them, both newest first. */
  earlier: Result[];
  earlierPrompts: string[];
  /** Results that the client pasted into the prompt. */
  sources: Result[];
}

/** A prompt longer than twice this is read at its two ends, where people put the request. */
const PROMPT_END = 1500;
const MAX_PARSED = 2 ** 20;

export function turnOf(messages: readonly Message[]): ChatState {
  // A tool message cannot hold an image, so clients add a user message for it. That one asks nothing.
  const asks = (message: Message, index: number): boolean =>
    message.role === "user" && !(message.media > 0 && messages[index - 1]?.role === "tool");
  const at = messages.findLastIndex(asks);
  const { prompt, sources } = splitSources(messages[at]?.text ?? "");
  const system = messages.filter((message) => message.role === "system");
  return {
    prompt: shorten(prompt),
    wholePrompt: prompt.trim(),
    results: resultsIn(messages.slice(at + 1)),
    earlier: resultsIn(messages.slice(0, at + 1)).reverse(),
    earlierPrompts: messages.slice(0, Math.max(0, at)).filter(asks).slice(-3).map(({ text }) => shorten(text))
      .reverse(),
    sources: [...system.flatMap(({ text }) => splitSources(text).sources), ...sources],
  };
}

/** The JSON in a result, without the wrappers that servers and clients put around a list. */
export function dataOf(text: string): unknown {
  const data = text.length > MAX_PARSED || nestsDeeperThan(text, 50) ? undefined : tryParse(text);
  const [key, ...others] = Object.keys(asObject(data));
  return others.length === 0 && (key === "result" || key === "results") ? asObject(data)[key] : data;
}

/** Every object in a result, outermost first. */
export function recordsOf({ text }: Result): JsonObject[] {
  const values = [dataOf(text)];
  for (const value of values) {
    if (typeof value !== "object" || value === null || values.length > 5000) continue;
    for (const child of Object.values(value)) values.push(child);
  }
  return values.filter(isObject);
}

export function isFailure({ text }: Result): boolean {
  const { error, isError } = asObject(dataOf(text));
  return Boolean(error) || isError === true ||
    /^\W{0,3}(\w+ ){0,3}(error|exception|failed)\b\s*[:\-\d]|^(error|invalid arguments|unknown tool)\b/i.test(
      text,
    );
}

function resultsIn(messages: readonly Message[]): Result[] {
  const results: Result[] = [];
  const byId = new Map<string | undefined, Result>();
  const waiting = new Set<Result>();
  for (const { role, calls, callId, toolName, text } of messages) {
    if (calls.length > 0) waiting.clear();
    for (const call of calls) {
      const result = { tool: call.name, arguments: dataOf(call.arguments), text: "" };
      results.push(result);
      waiting.add(result);
      byId.set(call.id, result);
    }
    if (role !== "tool") continue;
    // Without an id, a result answers the first call of its name that still waits.
    const answered = callId
      ? byId.get(callId)
      : waiting.values().find(({ tool }) => tool === (toolName || tool));
    if (!answered) continue;
    answered.text = text;
    waiting.delete(answered);
  }
  return results;
}

function shorten(text: string): string {
  const ends = text.length > 2 * PROMPT_END
    ? `${text.slice(0, PROMPT_END)}\n${text.slice(-PROMPT_END)}`
    : text;
  // Only full-width letters and digits are folded, so that what the user quotes stays as typed.
  return ends.replace(/[０-９Ａ-Ｚａ-ｚ]/g, (char) => char.normalize("NFKC")).toWellFormed().trim();
}
