import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { hasAny, hasMessages } from "../request-parts.ts";
import type { Wire } from "../wire.ts";
import { CONVERSE_PATH, decodeConverseRequest } from "./decode.ts";
import { edits, mapUserText } from "./edits.ts";
import { readConverseReply } from "./reply.ts";

export const bedrock: Wire = {
  name: "bedrock.converse",
  title: "Bedrock Converse",
  provider: "anthropic",
  genAi: { provider: "aws.bedrock" },
  path: CONVERSE_PATH,
  replySign: /"(?:stopReason|messageStart)"\s*:/,
  hasShape,
  decodeRequest: decodeConverseRequest,
  readReply: readConverseReply,
  emptyArguments: true,
  mapUserText,
  edits,
  sdk: { variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", path: "", keyVariable: "AWS_BEARER_TOKEN_BEDROCK" },
  keyIn: (headers) => /^AWS4-\S+ Credential=(\S+?)\/\d{8}\//.exec(headers.get("authorization") ?? "")?.[1],
  mock: {
    serves: (path) => /^\/(?:model\/|foundation-models$)/.test(path),
    load: async () => (await import("./mock.ts")).mock,
    lacks: ["max-128-tools", "drops-index", "reuses-index", "drops-call-id", "arguments-as-object"],
    quirks: [
      {
        name: "no-streamed-tools",
        description: "Refuses tools in a stream, as Llama and Mistral do on Bedrock",
        stage: "offer",
        needs: ["stream"],
      },
      {
        name: "no-forced-choice",
        description: "Refuses a toolChoice that forces a call",
        stage: "offer",
        needs: ["forced tool_choice"],
      },
      {
        name: "invalid-tool-sequence",
        description: "Fails where it would call, as Nova does when its call cannot be parsed",
        stage: "emit",
      },
    ],
  },
};

/** Its blocks alone have no `type`, and its model is not in the body. */
function hasShape(body: JsonObject): boolean {
  if (!hasMessages(body)) return false;
  if (hasAny(body, "toolConfig", "inferenceConfig")) return true;
  const blocks = asArray(body.messages).flatMap((message) => asArray(asObject(message).content));
  return !hasAny(body, "model", "anthropic_version") &&
    blocks.map(asObject).some((block) => block.text !== undefined && block.type === undefined);
}
