import { tryParseExact } from "../../base/exact-json.ts";
import { mintId } from "../../base/ids.ts";
import { asObject, isObject, type JsonObject, spelled } from "../../base/json.ts";
import { completionTokens, type Draft, type DraftCall, pieces } from "../draft.ts";
import { issueSignature } from "./signature.ts";

export interface Rendering {
  model: string;
  promptTokens: number;
  candidates: number;
  quirk?: string;
  /** Whether the first call has a thought signature, and whether calls have ids. */
  signed: boolean;
  ids: boolean;
}

/** One reply, or the chunks of its stream. Calls come whole, in the last chunk. */
export function replyChunks(given: Draft, rendering: Rendering, stream: boolean): JsonObject[] {
  const { draft, finishReason, finishMessage } = damaged(given, rendering.quirk);
  const split = (text = ""): string[] => stream ? pieces(text) : text ? [text] : [];
  const words = [
    ...split(draft.reasoning).map((text) => ({ text, thought: true })),
    ...split(draft.text).map((text) => ({ text })),
  ];
  const calls = draft.calls.map((call, index) => ({
    functionCall: { id: rendering.ids ? call.id : undefined, name: call.name, args: argumentsOf(call) },
    thoughtSignature: rendering.signed && index === 0 ? issueSignature() : undefined,
  }));
  const groups = stream
    ? [...words.map((part) => [part]), ...calls.length > 0 || words.length === 0 ? [calls] : []]
    : [[...words, ...calls]];
  const promptTokenCount = rendering.promptTokens;
  const candidatesTokenCount = completionTokens(draft) * rendering.candidates;
  const responseId = mintId("");
  return groups.map((parts, at) => {
    const isLast = at === groups.length - 1;
    const content = { role: "model", parts: parts.length > 0 ? parts : undefined };
    return {
      candidates: Array.from({ length: rendering.candidates }, (_, index) => ({
        content,
        ...isLast && { finishReason, finishMessage },
        index,
      })),
      usageMetadata: isLast
        ? { promptTokenCount, candidatesTokenCount, totalTokenCount: promptTokenCount + candidatesTokenCount }
        : { promptTokenCount, totalTokenCount: promptTokenCount },
      modelVersion: rendering.model,
      responseId,
    };
  });
}

/** The wire cannot carry arguments that are no object, so Gemini withholds such a call. */
function damaged(
  draft: Draft,
  quirk?: string,
): { draft: Draft; finishReason: string; finishMessage?: string } {
  const whole = draft.calls.filter((call) => isObject(argumentsOf(call)));
  if (draft.finish === "length") return { draft: { ...draft, calls: whole }, finishReason: "MAX_TOKENS" };
  if (draft.calls.length === 0) return { draft, finishReason: "STOP" };
  const code = draft.calls.map(asPython).join("\n");
  if (quirk === "malformed-function-call" || whole.length < draft.calls.length) {
    return {
      draft: { ...draft, text: "", calls: [] },
      finishReason: "MALFORMED_FUNCTION_CALL",
      finishMessage: `Malformed function call: ${code}`,
    };
  }
  if (quirk === "call-as-tool-code") {
    return { draft: { ...draft, text: `\`\`\`tool_code\n${code}\n\`\`\``, calls: [] }, finishReason: "STOP" };
  }
  const prefix = quirk === "prefixes-default-api" ? "default_api." : "";
  const calls = draft.calls.map((call) => ({ ...call, name: prefix + call.name }));
  return { draft: { ...draft, calls }, finishReason: "STOP" };
}

function argumentsOf(call: DraftCall): unknown {
  return tryParseExact(spelled(call.arguments));
}

function asPython(call: DraftCall): string {
  const values = Object.entries(asObject(argumentsOf(call))).map(([key, value]) =>
    `${key}=${JSON.stringify(value)}`
  );
  return `print(default_api.${call.name}(${values.join(", ")}))`;
}
