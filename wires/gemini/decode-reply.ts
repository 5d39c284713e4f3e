import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { countTokens } from "../reply-parts.ts";
import { callOf, jsonText } from "../request-parts.ts";
import type { HostedStep, Reply } from "../round.ts";
import { isMedia, partsOf } from "./decode-request.ts";
import { fieldsOf, listOf } from "./proto-json.ts";
import { joinCalls } from "./streamed-calls.ts";

const FILTERED = /SAFETY|RECITATION|PROHIBITED_CONTENT|^(?:BLOCKLIST|SPII|LANGUAGE|MODEL_ARMOR)$/;
/** The model made a call, and the provider withheld it. */
const CALL_WITHHELD = /^(?:MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)$/;
const FINISHES = new Map<string, Reply["finish"]>([
  ["STOP", "stop"],
  ["MAX_TOKENS", "length"],
  ["CONTINUATION", "paused"],
]);

/** The first candidate of a reply, joined over its chunks. */
export interface Candidate {
  id?: string;
  parts: JsonObject[];
  finishReason?: string;
  finishMessage?: string;
  /** Why the prompt was blocked, in which case there are no parts. */
  blockReason?: string;
  grounded: boolean;
  usage: { input?: number; output?: number };
}

export function readGeminiReply(events: JsonObject[], reply: Reply): void {
  const candidate = joinChunks(events);
  const { parts, usage } = candidate;
  reply.id = candidate.id;
  reply.text = textOf(parts.filter((part) => !part.thought));
  reply.reasoning = textOf(parts.filter((part) => part.thought));
  reply.media = parts.some(isMedia);
  reply.calls = callsIn(parts).map(({ id, name, args }) => callOf(id, name, args ?? {}));
  const hosted = hostedSteps(candidate);
  if (hosted.length > 0) reply.hosted = hosted;
  countTokens(reply, usage.input, usage.output);
  readFinish(candidate, reply);
}

export function joinChunks(events: JsonObject[]): Candidate {
  const joined: Candidate = { parts: [], grounded: false, usage: {} };
  for (const event of events) {
    // Code Assist wraps each chunk.
    const chunk = fieldsOf(event.response ?? event);
    const candidate = listOf(chunk.candidates).find(({ index }) => !index) ?? {};
    for (const part of partsOf(candidate.content)) joined.parts.push(part);
    joined.id ??= asString(chunk.responseId);
    const reason = asString(candidate.finishReason);
    if (reason && reason !== "FINISH_REASON_UNSPECIFIED") joined.finishReason = reason;
    joined.finishMessage ??= asString(candidate.finishMessage);
    joined.blockReason ??= asString(fieldsOf(chunk.promptFeedback).blockReason);
    joined.grounded ||= Object.keys(asObject(candidate.groundingMetadata)).length > 0;
    const { promptTokenCount, candidatesTokenCount } = fieldsOf(chunk.usageMetadata);
    if (typeof promptTokenCount === "number") joined.usage.input = promptTokenCount;
    if (typeof candidatesTokenCount === "number") joined.usage.output = candidatesTokenCount;
  }
  return joined;
}

export function textOf(parts: JsonObject[]): string {
  return parts.map((part) => asString(part.text) ?? "").join("");
}

export function callsIn(parts: JsonObject[]): JsonObject[] {
  return joinCalls(parts.flatMap((part) => listOf(part.functionCall)));
}

export function isFiltered({ blockReason, finishReason = "" }: Candidate): boolean {
  return blockReason !== undefined || FILTERED.test(finishReason);
}

/** A reply with calls ends in STOP, like any other. */
function readFinish(candidate: Candidate, reply: Reply): void {
  const { finishReason: reason, finishMessage } = candidate;
  if (isFiltered(candidate)) reply.finish = "filtered";
  if (!reason || reply.finish) return;
  const stated = finishMessage ? `${reason} (${clip(finishMessage, 300)})` : reason;
  if (CALL_WITHHELD.test(reason)) {
    reply.finish = "tool_calls";
    reply.statedFinish = stated;
  } else if (reason === "STOP" && reply.calls.length > 0) reply.finish = "tool_calls";
  else if (FINISHES.has(reason)) reply.finish = FINISHES.get(reason);
  else reply.error = { message: `The reply ended with the finishReason ${stated}.`, code: reason };
}

function hostedSteps({ parts, grounded }: Candidate): HostedStep[] {
  const steps: HostedStep[] = [];
  for (const { executableCode, codeExecutionResult, toolCall, toolResponse } of parts) {
    if (executableCode) {
      steps.push({ kind: "own", name: "code_execution", arguments: jsonText(executableCode) });
    }
    for (const { id, toolType, args } of listOf(toolCall)) {
      steps.push({ kind: "own", id: asString(id), name: asString(toolType), arguments: jsonText(args) });
    }
    for (const { id, output, response } of listOf(codeExecutionResult ?? toolResponse)) {
      const step = steps.findLast((one) => one.id === undefined || one.id === id);
      if (step) step.result = jsonText(output ?? response);
    }
  }
  return grounded && steps.length === 0 ? [{ kind: "own", name: "grounding" }] : steps;
}
