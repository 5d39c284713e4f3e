import type { Message, Round, ToolCall } from "../../../wires/round.ts";
import type { Intent } from "../decide.ts";
import type { Call } from "../plan.ts";
import { promptIndex } from "../turn.ts";

/** Something that an agent puts between the model and its tools. */
export interface Layer {
  /** The request as it would be if the tools were offered directly. */
  round: Round;
  /** The offered tools that the layer is made of. */
  names: string[];
  /** It cannot tell apart the results of several calls. */
  oneCallAtATime?: boolean;
  /** Turns a reply to `round` into one to the real request. */
  send(intent: Intent, prompt: string): Intent;
}

/** A search that the model has made. */
export interface Search {
  arguments: string;
  result: string;
  inThisTurn: boolean;
}

/** The history with each call rewritten, and apart from it the searches, for which `rewrite` gives undefined. */
export function rewriteCalls(
  history: readonly Message[],
  rewrite: (call: ToolCall) => ToolCall | undefined,
): { messages: Message[]; searches: Search[] } {
  const start = promptIndex(history);
  const searches: Search[] = [];
  const open = new Map<string | undefined, Search>();
  const messages = history.flatMap((message, index) => {
    const answered = message.role === "tool" && open.get(message.callId ?? message.toolName);
    if (answered) {
      answered.result = message.text;
      return [];
    }
    const calls = message.calls.flatMap((call) => {
      const rewritten = rewrite(call);
      if (rewritten) open.delete(call.id ?? call.name);
      else {
        searches.push({ arguments: call.arguments, result: "", inThisTurn: index > start });
        open.set(call.id ?? call.name, searches.at(-1)!);
      }
      return rewritten ?? [];
    });
    return [{ ...message, calls }];
  });
  return { messages, searches };
}

export function calling(...calls: Call[]): Intent {
  return { text: "", calls };
}
