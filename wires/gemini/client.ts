import { parseCaptured, sseData } from "../../base/captured.ts";
import { mintId } from "../../base/ids.ts";
import { asObject, asString, isObject, spelled } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { NAME } from "../../base/version.ts";
import type { ModelReply, WireClient } from "../client/types.ts";
import { callsIn, isFiltered, joinChunks, textOf } from "./decode-reply.ts";
import { encodeRequest } from "./encode.ts";
import { listOf } from "./proto-json.ts";

export const client: WireClient = {
  encodeRequest,
  readReply,
  models: {
    path: (base) => `${base}/models?pageSize=1000`,
    read: ({ models }) =>
      Array.isArray(models)
        ? listOf(models).map(({ name, version }) => ({
          name: asString(name)?.replace(/^models\//, ""),
          mock: version === NAME,
        }))
        : undefined,
  },
};

function readReply(text: string, streamed: boolean): ModelReply | undefined {
  const whole = parseCaptured(text);
  const chunks = streamed && whole === undefined ? sseData(text).map(parseCaptured) : [whole].flat();
  if (!chunks.every(isObject) || !chunks.some((chunk) => chunk.candidates ?? chunk.promptFeedback)) return;
  const candidate = joinChunks(chunks);
  const { parts, finishReason: reason, finishMessage, blockReason, usage: { input, output = 0 } } = candidate;
  // Ids are optional here, and a chat needs them to pair results with calls.
  const calls = callsIn(parts).map(({ id, name, args }) => ({
    id: asString(id) || mintId("call_"),
    name: asString(name),
    arguments: JSON.stringify(args ?? {}),
  }));
  const usual = new Map([["STOP", calls.length > 0 ? "tool_calls" : "stop"], ["MAX_TOKENS", "length"]]);
  const finish = isFiltered(candidate) ? "content_filter" : reason && (usual.get(reason) ?? reason);
  const thoughts = Number(spelled(asObject(chunks.at(-1)!.usageMetadata).thoughtsTokenCount)) || 0;
  const detail = finishMessage ? `: ${quote(finishMessage, 300)}` : "";
  return {
    text: textOf(parts.filter((part) => !part.thought)),
    refusal: isFiltered(candidate) ? `Blocked by the provider: ${blockReason ?? reason}.` : "",
    calls,
    finish,
    usage: input === undefined ? undefined : { input, output: output + thoughts },
    native: parts.some((part) => part.thoughtSignature ?? part.functionCall) ? parts : undefined,
    dropped: reason && finish === reason ? [`The provider ended the reply with ${reason}${detail}.`] : [],
  };
}
