// What requests are compared by, to tell whether one came of another.
import { isContextOnly, ownWords } from "../../clients/conventions/prompt.ts";
import { queryIn } from "../../clients/templates.ts";
import type { Message } from "../../wires/round.ts";
import { speechOf } from "./steps.ts";
import type { Step } from "./turn.ts";

export interface Gist {
  /** How the system prompt opens. Further on, clients put the time and other things that change. */
  instructions: string;
  /** The offered names, joined. */
  tools: string;
  /** The user's latest words. */
  prompt: string;
  answer: string;
}

const INSTRUCTIONS_LENGTH = 120;
/** Anything shorter turns up in unrelated text. */
const MIN_QUOTE = 12;
const MAX_QUOTE = 2000;
export const MIN_SUMMARY = 40;

const gists = new WeakMap<Step, Gist>();

export function gistOf(step: Step): Gist {
  const known = gists.get(step);
  if (known) return known;
  const { messages } = step.exchange.round;
  const system = messages.find(({ role }) => role === "system")?.text ?? "";
  // A client sends a tool's picture as a user's message, after the result.
  const said = messages.findLast((message, at) =>
    isSpoken(message) && !(message.media > 0 && messages[at - 1]?.role === "tool")
  );
  const gist = {
    instructions: system.trimStart().slice(0, INSTRUCTIONS_LENGTH).replace(/\d+/g, "0"),
    tools: step.tools.map(({ name }) => name).join(),
    prompt: !said ? "" : step.prompted ? ownWords({ text: queryIn(said.text) }) : ownWords(said),
    answer: speechOf(step.exchange).text,
  };
  gists.set(step, gist);
  return gist;
}

export function isSpoken(message: Message): boolean {
  return message.role === "user" && !isContextOnly(message);
}

export function isOtherAgent(a: Step, b: Step): boolean {
  const [one, other] = [gistOf(a), gistOf(b)];
  return one.instructions !== other.instructions || one.tools !== other.tools;
}

/** Whether a text holds some words, as they are or inside JSON. */
export function quotes(text: string, words: string): boolean {
  if (words.length < MIN_QUOTE) return words !== "" && text.trim() === words;
  const part = words.slice(0, MAX_QUOTE);
  return text.includes(part) || text.includes(JSON.stringify(part).slice(1, -1));
}

/** Whether a reply took the place of the history in a later request, as after compaction. */
export function isSummarised(step: Step, later: Step): boolean {
  const [before, after] = [step.exchange.round.messages, later.exchange.round.messages];
  if (after.length > before.length || step.calls.length > 0) return false;
  const { answer, prompt } = gistOf(step);
  return answer.length >= MIN_SUMMARY && before.some(({ role }) => role === "assistant") &&
    after.some(({ text }) => quotes(text, answer)) && !after.some(({ text }) => text.includes(prompt));
}
