import { asArray, asObject } from "../../base/json.ts";
import { bearer, hasAny } from "../request-parts.ts";
import type { Wire } from "../wire.ts";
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
  mapUserText,
  edits,
  sdk: { variable: "OPENAI_BASE_URL", path: "/v1" },
  address: {
    suffix: /\/responses$/,
    path: (base) => `${base}/responses`,
    headers: bearer,
    keyVariable: "OPENAI_API_KEY",
  },
};
