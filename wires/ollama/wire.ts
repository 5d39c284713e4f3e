import { requestEdits } from "../request-edits.ts";
import { bearer, hasAny, hasMessages } from "../request-parts.ts";
import { mapUserMessages } from "../user-text.ts";
import type { Wire } from "../wire.ts";
import { decodeOllamaRequest, readOllamaReply } from "./decode.ts";

export const ollama: Wire = {
  name: "ollama.chat",
  title: "Ollama",
  provider: "openai",
  genAi: { provider: "ollama" },
  path: /\/api\/chat$/,
  replySign: /"done"\s*:\s*(?:true|false)/,
  // An empty chat loads or unloads a model.
  noRoundSign: /"done_reason"\s*:\s*"(?:un)?load"/,
  hasShape: (body) => hasMessages(body) && hasAny(body, "options", "keep_alive", "think", "format"),
  decodeRequest: decodeOllamaRequest,
  readReply: readOllamaReply,
  resultsWithoutIds: true,
  mapUserText: mapUserMessages,
  beforeMedia: /\\"images\\": ?\[\\"/g,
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
    keyVariable: "OLLAMA_API_KEY",
    fallbackVariable: "OPENAI_API_KEY",
  },
  flag: "ollama",
  client: async () => (await import("./client.ts")).client,
  mock: {
    serves: (path) => /^\/api\/(?:chat|tags|show|ps|version)$/.test(path),
    claims: async (request, path) => await (await import("./claims.ts")).claims(request, path),
    load: async () => (await import("./mock.ts")).mock,
    lacks: [
      "max-128-tools",
      "ignores-tool-choice",
      "drops-index",
      "reuses-index",
      "drops-call-id",
      "finishes-with-stop",
      "arguments-as-object",
      "arguments-cut-off",
      "arguments-encoded-twice",
    ],
    quirks: [
      {
        name: "no-tool-support",
        description: "Refuses tools, as Ollama does where a model's template has none",
        stage: "offer",
      },
      {
        name: "tool-parse-error",
        description: "Answers 500 where it would call, as Ollama does when it cannot parse the call",
        stage: "emit",
      },
    ],
  },
};
