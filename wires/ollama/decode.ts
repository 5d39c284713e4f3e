import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { chatCalls, chatMessage } from "../chat-completions/decode.ts";
import { countTokens } from "../reply-parts.ts";
import { functionTools } from "../request-parts.ts";
import type { Reply, Round } from "../round.ts";

/** Ollama's `/api/chat`. It streams unless told not to, and has no `tool_choice`. */
export function decodeOllamaRequest(body: JsonObject): Round {
  return {
    wire: "ollama.chat",
    model: asString(body.model),
    stream: body.stream !== false,
    tools: functionTools(body.tools),
    toolChoice: "auto",
    messages: asArray(body.messages).filter(isObject).map((sent) => {
      const message = chatMessage(sent);
      return { ...message, media: message.media + asArray(sent.images).length };
    }),
    structured: Boolean(body.format),
    ...isObject(body.format) && { answerSchema: body.format },
  };
}

/** Calls come whole, with an object for arguments, often no id, and `stop` as their reason. */
export function readOllamaReply(events: JsonObject[], reply: Reply): void {
  for (const event of events) {
    const message = asObject(event.message);
    reply.text += asString(message.content) ?? "";
    reply.reasoning += asString(message.thinking) ?? "";
    reply.media ||= asArray(message.images).length > 0;
    for (const call of chatCalls(message)) reply.calls.push({ ...call, arguments: call.arguments || "{}" });
    countTokens(reply, event.prompt_eval_count, event.eval_count);
    if (event.done !== true) continue;
    if (event.done_reason === "length") reply.finish = "length";
    else reply.finish = reply.calls.length > 0 ? "tool_calls" : "stop";
  }
}
