import { promptedTools, queryIn } from "../../diagnosis/signs/prompt-mode.ts";
import type { Round } from "../../wires/round.ts";
import type { Result } from "./turn.ts";

/** Open WebUI's prompt-based mode lists the tools in the system prompt. This is that request, as a native one. */
export function asNative(round: Round): Round | undefined {
  const system = round.messages.find((message) => message.role === "system")?.text ?? "";
  const user = round.messages.findLast((message) => message.role === "user");
  if (!user) return;
  const query = queryIn(user.text);
  const tools = query !== user.text || system.includes("tool_calls") ? promptedTools(round) : undefined;
  return tools && { ...round, tools, toolChoice: "auto", messages: [{ ...user, text: query }] };
}

/** Takes apart a message into which results were pasted as `<source>` elements. */
export function splitSources(text: string): { prompt: string; sources: Result[] } {
  const pieces = text.split("</source>");
  const rest = pieces.pop()!;
  const sources = pieces.flatMap((piece): Result[] => {
    // The template speaks of the tag before it uses it, so the last one opens the element.
    const [, tag = "", body = ""] = /^(<source[^>]*>)(.*)/s.exec(piece.slice(piece.lastIndexOf("<source"))) ??
      [];
    return tag
      ? [{ tool: / name="([^"]*)"/.exec(tag)?.[1] ?? "The context", arguments: undefined, text: body }]
      : [];
  });
  if (sources.length === 0) return { prompt: text, sources };
  return { prompt: rest.split(/<\/context>|<user_query>/).at(-1)!.split("</user_query>")[0]!, sources };
}
