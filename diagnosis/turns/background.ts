import { readTemplate } from "../../clients/templates.ts";
import type { ModelExchange } from "./exchanges.ts";
import { promptOf } from "./turn.ts";

const ASKS_FOR_LABEL =
  /\b(?:generate|provide|write|create|give|suggest|produce|come up with|summari[sz]e|name)\b[^.]{0,160}\b(?:title|tags|follow-up questions|name)\b[^.]{0,80}\b(?:conversation|chat|thread)\b|\b(?:conversation|chat)\b[^!?]{0,120}\b(?:concise|short) title\b/i;

/** Whether a request says of itself that it is a chat client's own job, such as naming the chat. */
export function isBackgroundJob({ round, row }: ModelExchange): boolean {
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

/** Whether a request with no tools is about another turn's prompt. That needs no knowledge of a client's wording. */
export function isAbout(exchange: ModelExchange, other: { prompt: string }): boolean {
  const { messages, structured } = exchange.round;
  const text = promptOf(messages)?.text ?? "";
  if (other.prompt.length < 8) return false;
  if (text !== other.prompt) return text.includes(other.prompt);
  // The same words under another instruction, as a title request with the instruction in its system prompt has.
  return structured || (messages[0]?.role === "system" && messages.length === 2);
}
