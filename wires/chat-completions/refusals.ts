import { formatPath } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { checkTools, type Violation } from "../providers/check.ts";
import type { ProviderTool } from "../providers/rules.ts";
import { ApiError } from "../api-error.ts";
import type { ChatRequest } from "./request-schema.ts";

const CODES: Record<string, string> = {
  too_many_tools: "array_above_max_length",
  name_characters: "invalid_value",
  name_too_long: "string_above_max_length",
};

/** Throws what OpenAI would answer to a well-shaped request that it does not take. */
export function checkRequest(request: ChatRequest, limitTools: boolean): void {
  checkOffer(request, limitTools);
  checkChoice(request);
  checkHistory(request);
  checkFormat(request);
  if (request.stream_options && !request.stream) {
    throw new ApiError("'stream_options' is only allowed when 'stream' is enabled.", "stream_options");
  }
}

function checkOffer(request: ChatRequest, limitTools: boolean): void {
  const tools = offered(request);
  for (const finding of checkTools("openai", tools)) {
    if (finding.rule === "too_many_tools" && !limitTools) continue;
    const param = finding.tool === undefined ? "tools" : `tools[${finding.tool}].function.${finding.path[0]}`;
    throw toolRefusal(finding, tools, param);
  }
}

export function toolRefusal(finding: Violation, tools: ProviderTool[], param: string): ApiError {
  const subject = finding.path[0] === "parameters"
    ? `schema for function '${tools[finding.tool!]!.name}'`
    : `'${param}'`;
  const code = CODES[finding.rule] ?? "invalid_function_parameters";
  return new ApiError(`Invalid ${subject}: ${explain(finding)}`, param, code);
}

function checkChoice(request: ChatRequest): void {
  for (const param of ["tool_choice", "parallel_tool_calls"] as const) {
    if (request.tools || request[param] == null) continue;
    throw new ApiError(`Invalid value for '${param}': it is only allowed when 'tools' are specified.`, param);
  }
  const choice = request.tool_choice;
  if (!choice || typeof choice === "string" || choice.type === "custom") return;
  const names = new Set(offered(request).map((tool) => tool.name));
  for (const { function: named } of choice.type === "function" ? [choice] : choice.allowed_tools.tools) {
    if (!named || names.has(named.name)) continue;
    throw new ApiError(
      `Invalid value for 'tool_choice': no function named ${quote(named.name)} is in 'tools'.` +
        didYouMean(named.name, names),
      "tool_choice",
    );
  }
}

/** Each call needs its tool message straight after it, and each tool message its call. */
function checkHistory({ messages }: ChatRequest): void {
  let calls = new Set<string>();
  const waiting = new Set<string>();
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      checkAnswer(message.tool_call_id, calls, index);
      waiting.delete(message.tool_call_id);
      continue;
    }
    if (waiting.size > 0) throw unanswered(waiting, `messages.[${index}].role`);
    calls = new Set(message.role === "assistant" ? message.tool_calls?.map((call) => call.id) : []);
    for (const id of calls) waiting.add(id);
    if (message.role === "assistant" && message.content == null && calls.size === 0) {
      throw new ApiError(
        "Invalid value for 'content': expected a string, got null.",
        `messages.[${index}].content`,
      );
    }
  }
  if (waiting.size > 0) throw unanswered(waiting, "messages");
}

function checkAnswer(id: string, calls: Set<string>, index: number): void {
  if (calls.has(id)) return;
  if (calls.size === 0) {
    throw new ApiError(
      "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
      `messages.[${index}].role`,
    );
  }
  throw new ApiError(
    `Invalid parameter: 'tool_call_id' of ${quote(id)} not found in 'tool_calls' of previous message, ` +
      `which has ${quote([...calls], 400)}.`,
    `messages.[${index}].tool_call_id`,
  );
}

function unanswered(ids: Set<string>, param: string): ApiError {
  return new ApiError(
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. " +
      `The following tool_call_ids did not have response messages: ${[...ids].join(", ")}`,
    param,
  );
}

function checkFormat({ response_format: format, messages }: ChatRequest): void {
  if (format?.type === "json_object" && !/json/i.test(JSON.stringify(messages))) {
    throw new ApiError(
      "'messages' must contain the word 'json' to use the 'json_object' format.",
      "messages",
    );
  }
  if (format?.type !== "json_schema") return;
  const { name, schema, strict } = format.json_schema;
  const [finding] = checkTools("openai", [{ name, parameters: schema, strict: strict ?? false }]);
  if (finding) {
    throw new ApiError(
      `Invalid schema for response_format ${quote(name)}: ${explain(finding)}`,
      "response_format",
    );
  }
}

function offered({ tools }: ChatRequest): ProviderTool[] {
  return (tools ?? []).map((tool) => {
    if (tool.type === "custom") return tool.custom;
    const { name, parameters, strict } = tool.function;
    return { name, parameters: parameters ?? undefined, strict: strict ?? false };
  });
}

export function explain({ path, message, fix }: Violation): string {
  return `${path.length > 1 ? `at ${formatPath(path.slice(1))}, ` : ""}${message}. ${fix}`;
}
