import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { jsonIn } from "../../clients/conventions/literals.ts";
import { isContextOnly, ownWords } from "../../clients/conventions/prompt.ts";
import { unwrapResult } from "../../clients/conventions/results.ts";
import { splitSources } from "../../clients/templates.ts";
import type { Message } from "../../wires/round.ts";

/** A call, and what came back from it. */
export interface Result {
  tool: string;
  arguments: unknown;
  text: string;
  isError?: true;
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
const FAILURE =
  /^\W{0,3}(\w+ ){0,3}(\w*error|exception|failed)\b\s*[:\-\d]|^(error|invalid arguments|unknown tool|an error occurred|the tool failed|request timed out|MCP tool .{1,100} reported)\b|\bfix (the errors|your mistakes)( and try again)?\.$/i;

/** `errors` are the texts with which the lab's tools fail. Many clients pass them on with no mark of failure. */
export function turnOf(messages: readonly Message[], errors: readonly string[] = []): ChatState {
  const at = promptIndex(messages);
  const { prompt: said, sources } = splitSources(messages[at]?.text ?? "");
  const prompt = ownWords(said === messages[at]?.text ? messages[at] : { text: said });
  const system = messages.filter((message) => message.role === "system");
  const flagged = (result: Result): Result =>
    errors.some((error) => fitsTemplate(result.text, error)) ? { ...result, isError: true } : result;
  return {
    prompt: shorten(prompt),
    wholePrompt: prompt,
    results: resultsIn(messages.slice(at + 1)).map(flagged),
    earlier: resultsIn(messages.slice(0, at + 1)).reverse(),
    earlierPrompts: messages.slice(0, Math.max(0, at)).filter(asks).slice(-3)
      .map((message) => shorten(ownWords(message))).reverse(),
    sources: [...system.flatMap(({ text }) => splitSources(text).sources), ...sources].map(flagged),
  };
}

/** Where the turn begins. */
export function promptIndex(messages: readonly Message[]): number {
  return messages.findLastIndex(asks);
}

export function resultOf(tool: string, text: string): Result {
  return { tool, arguments: undefined, ...unwrapResult(text) };
}

/** A tool message cannot hold an image, so clients add a user message for it. That one asks nothing. */
function asks(message: Message, index: number, messages: readonly Message[]): boolean {
  return message.role === "user" && !(message.media > 0 && messages[index - 1]?.role === "tool") &&
    !isContextOnly(message);
}

/** Whether the text is the template, with anything for each `{{…}}`, and at most a client's label before it. */
function fitsTemplate(text: string, template: string): boolean {
  const pieces = template.trim().split(/\{\{.*?\}\}/);
  const said = text.trim();
  const label = said.slice(0, said.indexOf(pieces[0]!));
  return pieces.some((piece) => piece.trim()) && pieces.every((piece) => said.includes(piece)) &&
    said.endsWith(pieces.at(-1)!) && (label === "" || label.endsWith(": "));
}

/** The JSON in a result, without the wrappers that servers and clients put around a list. */
export function dataOf(text: string): unknown {
  const data = jsonIn(text);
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

export function isFailure({ text, isError: isMarked }: Result): boolean {
  const { error, isError } = asObject(dataOf(text));
  return isMarked || Boolean(error) || isError === true || FAILURE.test(text);
}

function resultsIn(messages: readonly Message[]): Result[] {
  const results: Result[] = [];
  const byId = new Map<string | undefined, Result>();
  let waiting: Result[] = [];
  for (const { role, calls, callId, toolName, text, isError } of messages) {
    if (calls.length > 0) waiting = [];
    for (const call of calls) {
      const result = { tool: call.name, arguments: dataOf(call.arguments), text: "" };
      results.push(result);
      waiting.push(result);
      if (call.id) byId.set(call.id, result);
    }
    if (role !== "tool") continue;
    // Without ids, results answer the calls of their tool in order.
    const at = callId ? -1 : Math.max(0, waiting.findIndex(({ tool }) => tool === toolName));
    const answered = callId ? byId.get(callId) : waiting.splice(at, 1)[0];
    if (answered) Object.assign(answered, unwrapResult(text), isError && { isError });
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
