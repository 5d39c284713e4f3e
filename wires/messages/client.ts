import { parseCaptured } from "../../base/captured.ts";
import { asArray, asObject, asString } from "../../base/json.ts";
import type { ModelReply, WireClient } from "../client/types.ts";

/** The API demands a limit. */
const MAX_TOKENS = 4096;

/** Text alone, which is what the llm strategy asks for. */
export const client: WireClient = {
  encodeRequest: ({ messages }, model) => ({
    model,
    max_tokens: MAX_TOKENS,
    system: messages.find(({ role }) => role === "system")?.content,
    messages: messages.filter(({ role }) => role !== "system"),
  }),
  readReply(body): ModelReply | undefined {
    const { content, stop_reason: stop } = asObject(parseCaptured(body));
    if (!content) return;
    const text = asArray(content).map((block) => asString(asObject(block).text) ?? "").join("");
    return { text, refusal: "", calls: [], dropped: [], finish: stop === "max_tokens" ? "length" : "stop" };
  },
};
