// Requests that a client makes for itself, beside what the user asked.
import { isHousekeeping } from "../../clients/conventions/background.ts";
import { readTemplate } from "../../clients/templates.ts";
import type { ModelExchange } from "./exchanges.ts";
import { type Gist, gistOf, quotes } from "./gist.ts";
import { mayMeet, type Owned } from "./timed-row.ts";
import { promptOf, type Turn } from "./turn.ts";

/** What is kept of a turn that offered tools, to know the requests that are about it. */
export interface Subject extends Owned, Gist {
  start: number;
  end: number;
  /** The arguments of its latest calls. */
  calls: string[];
}

const ASKS_FOR_LABEL =
  /\b(?:generate|provide|write|create|give|suggest|produce|come up with|summari[sz]e|name)\b[^.]{0,160}\b(?:title|tags|follow-up questions|name|summary)\b[^.]{0,80}\b(?:conversation|chat|thread)\b|\b(?:conversation|chat)\b[^!?]{0,120}\b(?:concise|short) title\b/i;
const NEAR_MS = 120_000;
/** A job that takes the chat's history follows the answer at once. */
const AT_ONCE_MS = 10_000;
/** Instructions that open alike are one agent's, with or without a server's own added. */
const ROLE_LENGTH = 24;
const MIN_PROMPT = 8;
const MAX_KEPT = { length: 2000, calls: 8 };

/** Whether a request says of itself that it is a client's own job, such as naming the chat. */
export function isBackgroundJob({ round, row }: ModelExchange): boolean {
  if (isHousekeeping(round)) return true;
  if (round.tools.length > 0 && round.toolChoice === "auto") return false;
  if (round.messages.at(-1)?.role === "tool") return false;
  const text = promptOf(round.messages)?.text ?? "";
  const known = readTemplate((client) => client.isJob?.(text, row.request?.headers ?? {}));
  if (known !== undefined) return known;
  const system = round.messages.find(({ role }) => role === "system")?.text ?? "";
  return [text.slice(0, 600), text.slice(-400), system.slice(0, 400)].some((part) =>
    ASKS_FOR_LABEL.test(part)
  );
}

export function subjectOf({ steps }: Turn): Subject | undefined {
  const [first, last] = [steps[0]!, steps.at(-1)!];
  if (steps.every(({ tools }) => tools.length === 0)) return;
  const { chat, row: { scope }, start } = first.exchange;
  const kept = (text: string): string => text.slice(0, MAX_KEPT.length);
  return {
    ...gistOf(first),
    prompt: kept(gistOf(first).prompt),
    answer: kept(gistOf(last).answer),
    calls: steps.flatMap(({ calls }) => calls).slice(-MAX_KEPT.calls).map((call) => kept(call.arguments)),
    chat,
    row: { scope },
    start,
    end: last.exchange.end,
  };
}

/** Whether a loop with no server's tools is about another turn. That needs no knowledge of a client's wording. */
export function isAbout({ steps }: Turn, other: Subject): boolean {
  const { exchange, tools } = steps[0]!;
  const { messages, structured, toolChoice } = exchange.round;
  if (!mayMeet(other, exchange) || !(exchange.start > other.start - NEAR_MS)) return false;
  const own = gistOf(steps[0]!);
  const waited = exchange.start - other.end;
  if (!(waited < NEAR_MS) || own.tools === other.tools) return false;
  const hasOwnRole = own.instructions !== "" &&
    own.instructions.slice(0, ROLE_LENGTH) !== other.instructions.slice(0, ROLE_LENGTH);
  const replays = (words: string): boolean => messages.some(({ text }) => quotes(text, words));
  const follows = exchange.start > other.start && waited < AT_ONCE_MS;
  // The user's next turn replays the history too, but to the same agent.
  if (follows && hasOwnRole && other.instructions !== "" && replays(other.answer)) return true;
  if (steps.length > 1 || (tools.length > 0 && toolChoice === "auto")) return false;
  // A greeting is too short to tell by itself.
  const isTelling = other.prompt.length >= MIN_PROMPT || (other.prompt !== "" && (hasOwnRole || structured));
  const hasPrompt = quotes(own.prompt, other.prompt) || (isTelling && own.prompt.includes(other.prompt));
  if (own.prompt !== other.prompt && hasPrompt) return true;
  if (follows && [other.answer, ...other.calls].some((words) => quotes(own.prompt, words))) return true;
  if (structured || tools.length > 0) return replays(other.prompt) || own.prompt === other.prompt;
  // The same words under another instruction, as a title request with the instruction in its system prompt has.
  return hasOwnRole && (own.prompt === other.prompt || (exchange.start < other.end && replays(other.prompt)));
}
