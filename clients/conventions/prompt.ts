import type { Message } from "../../wires/round.ts";

/** Agents put what they tell the model into elements with names such as `system-reminder` and `session_context`. */
const CONTEXT_TAG =
  /<((?:[a-z]{1,20}[-_]){1,3}(?:reminders?|context|instructions|details|info|data|notification|aborted))(?: [^<>\n]{0,200})?>/gi;
const PROMPT_TAG = /<(user[-_](?:query|message|request|prompt|input)|task)>/;
const ELEMENT = /^<([a-z]+(?:[-_ ][a-z]+){1,4})>[^]*<\/\1>$/i;
const MAX_ELEMENTS = 200;

/** What the user typed, without what an agent put around it. Empty for a message that holds only context. */
export function ownWords({ text, parts }: Pick<Message, "text" | "parts">): string {
  const spoken = parts?.filter((part) => PROMPT_TAG.test(part) || !ELEMENT.test(part.trim()));
  const rest = withoutContext(spoken?.length ? spoken.join("\n") : text).trim();
  const tag = PROMPT_TAG.exec(rest);
  const whole = tag?.index === 0 && rest.endsWith(`</${tag[1]}>`);
  const words = whole ? rest.slice(tag[0].length, -tag[0].length - 1).trim() : rest;
  return unquoted(words.replace(/^New task:\n/, ""));
}

export function isContextOnly(message: Message): boolean {
  return message.media === 0 && message.text.includes("</") && ownWords(message) === "";
}

export function withoutContext(text: string): string {
  let [kept, from, count] = ["", 0, 0];
  for (const { 1: name, index } of text.matchAll(CONTEXT_TAG)) {
    if (index < from) continue;
    if (count++ > MAX_ELEMENTS) break;
    const end = text.indexOf(`</${name}>`, index);
    if (end === -1) continue;
    kept += text.slice(from, index);
    from = end + `</${name}>`.length;
  }
  return kept + text.slice(from);
}

/** A command line client may quote a prompt that has spaces, as a shell would. */
function unquoted(text: string): string {
  const inner = text.slice(1, -1);
  const isQuoted = text.startsWith('"') && text.endsWith('"') && inner.includes(" ") &&
    !/(?<!\\)"/.test(inner);
  return isQuoted ? inner.replaceAll('\\"', '"') : text;
}
