import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { ApiError } from "../api-error.ts";
import { explain, toolRefusal } from "../chat-completions/refusals.ts";
import { checkTools } from "../providers/check.ts";
import { toolOf } from "../request-parts.ts";
import type { Round } from "../round.ts";
import { answeredId, isResult, itemCall } from "./items.ts";
import { checkReasoning } from "./reasoning.ts";
import { NAME, type ResponsesRequest } from "./request-schema.ts";
import { declaredTools } from "./tools.ts";

/** Throws what OpenAI would answer to a well-shaped request that it does not take. `input` is the whole history. */
export function checkRequest(
  request: ResponsesRequest,
  input: JsonObject[],
  round: Round,
  quirk: string | undefined,
): void {
  if (input.length === 0 && !request.input) {
    const message = 'One of "input", "previous_response_id" or "conversation" must be provided.';
    throw new ApiError(message, null, "missing_required_parameter");
  }
  if (request.background && request.store === false) {
    throw new ApiError("Background mode requires 'store' to be true.", "store");
  }
  checkOffer(request.tools ?? [], "tools", quirk === "max-128-tools");
  for (const [index, { type, tools }] of (request.input ?? []).entries()) {
    if (type === "additional_tools") checkOffer(asArray(tools).map(asObject), `input[${index}].tools`, false);
  }
  checkChoice(round, declaredTools({ ...request, input }));
  checkParts(request.input ?? []);
  // A server that makes such names takes them back.
  if (quirk !== "fuses-namespace") checkNames(request.input ?? []);
  checkReasoning(input, request.store !== false);
  checkHistory(input);
  checkFormat(request, round);
}

function checkOffer(list: JsonObject[], at: string, limitTools: boolean): void {
  const functions = [...list.entries()].filter(([, { type }]) => type === "function" || type === "custom");
  const tools = functions.map(([, tool]) => ({ ...toolOf(tool), strict: tool.strict === true }));
  for (const finding of checkTools("openai", tools)) {
    if (finding.rule === "too_many_tools" && !limitTools) continue;
    const { tool, path } = finding;
    throw toolRefusal(finding, tools, tool === undefined ? at : `${at}[${functions[tool]![0]}].${path[0]}`);
  }
  for (const [index, { type, tools }] of list.entries()) {
    if (type === "namespace") checkOffer(asArray(tools).map(asObject), `${at}[${index}].tools`, false);
  }
}

function checkChoice({ toolChoice, tools }: Round, declared: JsonObject[]): void {
  if (toolChoice === "required" && declared.length + tools.length === 0) {
    throw new ApiError("Tool choice 'required' must be specified with 'tools' parameter.", "tool_choice");
  }
  const names = tools.map(({ name }) => name);
  if (typeof toolChoice === "string" || names.includes(toolChoice.name)) return;
  if (declared.some(({ type }) => type === toolChoice.name)) return;
  throw new ApiError(
    `Tool choice ${quote(toolChoice.name)} not found in 'tools' parameter.${
      didYouMean(toolChoice.name, names)
    }`,
    "tool_choice",
  );
}

function checkNames(input: JsonObject[]): void {
  const at = input.findIndex(({ type, name }) =>
    type === "function_call" && !NAME.test(asString(name) ?? "")
  );
  if (at === -1) return;
  const param = `input[${at}].name`;
  throw new ApiError(
    `Invalid '${param}': expected a string that matches '${NAME.source}'.`,
    param,
    "invalid_value",
  );
}

/** What is left over from Chat Completions, or has the other side's kind of text. */
function checkParts(input: JsonObject[]): void {
  for (const [index, { role, content, output, tool_calls: calls }] of input.entries()) {
    if (calls) {
      const param = `input[${index}].tool_calls`;
      throw new ApiError(`Unknown parameter: '${param}'.`, param, "unknown_parameter");
    }
    const [own, other] = role === "assistant" ? ["output_text", "input_text"] : ["input_text", "output_text"];
    const parts = asArray(role ? content : output).filter(isObject);
    const at = parts.findIndex(({ type }) => type === other || type === "text" || type === "image_url");
    if (at === -1) continue;
    const param = `input[${index}].${role ? "content" : "output"}[${at}]`;
    throw new ApiError(
      `Invalid value: '${parts[at]!.type}'. Text here has the type '${own}'.`,
      param,
      "invalid_value",
    );
  }
}

/** Each call needs its output somewhere after it, and each output its call. */
function checkHistory(input: JsonObject[]): void {
  const ids = new Set<unknown>();
  const calls = new Set<unknown>();
  const waiting = new Map<unknown, JsonObject>();
  for (const item of input) {
    if (item.id && !isResult(item) && ids.has(item.id)) {
      const message =
        `Duplicate item found with id ${item.id}. Remove duplicate items from your input and try again.`;
      throw new ApiError(message, "input");
    }
    ids.add(item.id);
    if (isResult(item)) {
      const id = answeredId(item);
      if (id === undefined && item.name) continue;
      if (!calls.has(id)) {
        throw new ApiError(`No tool call found for ${kindOf(item)} with call_id ${id}.`, "input");
      }
      waiting.delete(id);
    } else if (item.call_id) {
      calls.add(item.call_id);
      if (itemCall(item) && !item.async) waiting.set(item.call_id, item);
    }
  }
  for (const [id, call] of waiting) {
    throw new ApiError(`No tool output found for ${kindOf(call)} ${id}.`, "input");
  }
}

function kindOf({ type }: JsonObject): string | undefined {
  return asString(type)?.replaceAll("_", " ");
}

function checkFormat({ text }: ResponsesRequest, { messages }: Round): void {
  const format = text?.format;
  if (format?.type === "json_object" && !messages.some(({ text }) => /json/i.test(text))) {
    throw new ApiError("The input must contain the word 'json' to use the 'json_object' format.", "input");
  }
  if (format?.type !== "json_schema") return;
  const { name, schema, strict } = format;
  const [finding] = checkTools("openai", [{ name, parameters: schema, strict: strict ?? false }]);
  if (!finding) return;
  const message = `Invalid schema for response_format ${quote(name)}: ${explain(finding)}`;
  throw new ApiError(message, "text.format.schema", "invalid_json_schema");
}
