import type { JsonObject } from "../../base/json.ts";
import { isHousekeeping } from "../../clients/conventions/background.ts";
import { ownWords } from "../../clients/conventions/prompt.ts";
import { readTemplate } from "../../clients/templates.ts";
import type { Round } from "../../wires/round.ts";

const ASKS_FOR_TITLE =
  /\b(?:generate|provide|write|create|give|suggest)\b[^.]{0,160}\btitle\b[^.]{0,60}\b(?:conversation|chat)\b|\bconversation\b[^!?]{0,120}\bconcise title\b/i;

/** The reply to a job that a chat client runs by itself, such as naming the chat. Undefined for a real prompt. */
export function backgroundReply({ messages, tools }: Round): string | JsonObject | undefined {
  if (isHousekeeping({ messages })) return "Nothing to do.";
  const last = messages.findLast((message) => message.role === "user")?.text ?? "";
  const job = readTemplate((client) => client.jobReply?.(last));
  if (job) return job(topicOf(last), titleOf(topicOf(last)));
  const system = messages.find((message) => message.role === "system")?.text ?? "";
  const task = last.slice(0, 4000).split(/^<chat_history>$/m)[0]!;
  const asksForTitle = [task, system.slice(0, 400), last.slice(-400)].some((text) =>
    ASKS_FOR_TITLE.test(text)
  );
  if (tools.length > 0 || !asksForTitle) return;
  const said = messages.filter(({ role }) => role === "user").map(ownWords).filter(Boolean);
  // The request for a title may be a message of its own, which leads up to the chat.
  const first = said.find((text) => !text.endsWith(":")) ?? said[0] ?? "";
  return titleOf(topicOf(first));
}

/** What the user first said in the transcript that a job quotes. */
function topicOf(text: string): string {
  const said = /^(?:user|human): *"?([^\n"]{1,200})|<chat_history>\n([^\n<]{1,200})/im.exec(
    text.replace(/<chat_history>\s*(?=\w+:)/, "\n"),
  );
  return (said?.[1] ?? said?.[2] ?? text.slice(-200).trim().split("\n").at(-1)!).trim();
}

function titleOf(topic: string): string {
  const words = topic.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'-]{0,29}/gu) ?? ["New", "chat"];
  return words.slice(0, 5).join(" ");
}
