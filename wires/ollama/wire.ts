import { requestEdits } from "../request-edits.ts";
import { bearer, hasAny, hasMessages } from "../request-parts.ts";
import { mapUserMessages } from "../user-text.ts";
import type { Wire } from "../wire.ts";
import { decodeOllamaRequest, readOllamaReply } from "./decode.ts";

export const ollama: Wire = {
  name: "ollama.chat",
  title: "Ollama",
  provider: "openai",
  path: /\/api\/chat$/,
  replySign: /"done"\s*:\s*(?:true|false)/,
  hasShape: (body) => hasMessages(body) && hasAny(body, "options", "keep_alive", "think", "format"),
  decodeRequest: decodeOllamaRequest,
  readReply: readOllamaReply,
  resultsWithoutIds: true,
  mapUserText: mapUserMessages,
  edits: {
    ...requestEdits(),
    // It streams unless told not to.
    withTarget: (body, { model, stream }) => ({ ...body, model, ...!stream && { stream } }),
  },
  sdk: { variable: "OLLAMA_HOST", path: "" },
  address: {
    suffix: /\/api\/chat$/,
    path: (base) => `${base.replace(/(?:\/api)?\/v1$/, "")}/api/chat`,
    headers: bearer,
    keyVariable: "OPENAI_API_KEY",
  },
};
