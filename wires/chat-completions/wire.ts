import { requestEdits, withToolChoice } from "../request-edits.ts";
import { bearer, hasMessages } from "../request-parts.ts";
import { mapUserMessages } from "../user-text.ts";
import type { Wire } from "../wire.ts";
import { decodeChatRequest, readChatReply } from "./decode.ts";

export const chatCompletions: Wire = {
  name: "chat.completions",
  title: "Chat Completions",
  provider: "openai",
  path: /\/chat\/completions$/,
  replySign: /"choices"\s*:/,
  hasShape: hasMessages,
  decodeRequest: decodeChatRequest,
  readReply: readChatReply,
  mapUserText: mapUserMessages,
  beforeMedia: /\\"image_url\\": ?\{[^{}]{0,80}?\\"data:[\w/+.-]+;base64,/g,
  edits: { ...requestEdits(), forceCall: (body) => withToolChoice(body, "required") },
  flag: "chat",
  sdk: { variable: "OPENAI_BASE_URL", path: "/v1" },
  address: {
    suffix: /\/chat\/completions$/,
    path: (base) => `${base}/chat/completions`,
    headers: bearer,
    keyVariable: "OPENAI_API_KEY",
  },
  client: async () => (await import("./client.ts")).client,
  mock: { serves: (path) => path.startsWith("/v1/"), load: async () => (await import("./mock.ts")).mock },
};
