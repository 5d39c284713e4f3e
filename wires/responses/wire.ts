import { asArray, asObject } from "../../base/json.ts";
import { bearer, hasAny } from "../request-parts.ts";
import type { Wire } from "../wire.ts";
import { capturedHistory } from "./captured-history.ts";
import { decodeResponsesRequest, readResponsesReply } from "./decode.ts";
import { edits, mapUserText } from "./edits.ts";

export const responses: Wire = {
  name: "responses",
  title: "OpenAI Responses",
  provider: "openai",
  path: /\/responses$/,
  fetchPath: /\/responses\/([^/]+)$/,
  replySign: /"object"\s*:\s*"response"|"type"\s*:\s*"response\./,
  hasShape: (body) =>
    body.input !== undefined && !Array.isArray(body.messages) &&
    (asArray(body.input).map(asObject).some((item) => item.role || item.call_id) ||
      hasAny(body, "tools", "instructions", "previous_response_id")),
  decodeRequest: decodeResponsesRequest,
  readReply: readResponsesReply,
  storedHistory: capturedHistory,
  mapUserText,
  beforeMedia: /\\"(?:image_url|file_data)\\": ?\\"data:[\w/+.-]+;base64,/g,
  edits,
  flag: "responses",
  sdk: { variable: "OPENAI_BASE_URL", path: "/v1" },
  address: {
    suffix: /\/responses$/,
    path: (base) => `${base}/responses`,
    headers: bearer,
    keyVariable: "OPENAI_API_KEY",
  },
  client: async () => (await import("./client.ts")).client,
  mock: {
    serves: (path) => /^\/v1\/responses(?:\/|$)/.test(path),
    load: async () => (await import("./mock.ts")).mock,
    lacks: ["drops-index", "reuses-index", "finishes-with-stop"],
    quirks: [{
      name: "fuses-namespace",
      description: "Joins a call's namespace to its name with a dot",
      stage: "emit",
      needs: ["tools in a namespace"],
    }, {
      name: "drops-namespace",
      description: "Leaves the namespace out of a call",
      stage: "emit",
      needs: ["tools in a namespace"],
    }, {
      name: "forgets-responses",
      description: "Cannot find the previous response, as a server that stores nothing",
      stage: "answer",
      needs: ["previous_response_id"],
    }],
  },
};
