import { isObject, spelled } from "../../base/json.ts";
import { clip, plural } from "../../base/text.ts";
import type { Round } from "../../wires/round.ts";
import { dataOf, isFailure, type Result } from "./turn.ts";

const MAX_RESULT_CHARS = 4000;
const MAX_LISTED = 20;
/** What clients send in place of a result that they lost. */
export const PLACEHOLDER = /^(\(no (response|output|content)\)|null|none|undefined|""|\[object Object\])?$/i;

/** An answer that holds nothing but what the results say, so that a lost result shows. */
export function answerFrom(results: readonly Result[]): string {
  return results.map((result) => `${result.tool} ${outcomeOf(result)}`).join("\n\n");
}

/** Why there is no call. The first words are those of the Python lab, which users' checks look for. */
export function withoutCall({ tools, toolChoice }: Round): string {
  if (tools.length === 0) {
    return "No MCP tools were attached to this request, so this is a plain reply from the mock model.";
  }
  const reason = toolChoice === "none" ? "tool_choice is none" : "none fits this message";
  return `Tools were advertised, but ${reason}. tools=${listed(tools.map((tool) => tool.name), ", ")}`;
}

function outcomeOf(result: Result): string {
  const text = result.text.trim();
  if (PLACEHOLDER.test(text)) {
    return `gave no result: the tool message was ${text ? `only ${text}` : "empty"}.`;
  }
  if (isFailure(result)) return `failed: ${clip(text, MAX_RESULT_CHARS)}`;
  const data = dataOf(text);
  if (Array.isArray(data) && data.length === 0) return "found nothing: it returned an empty list.";
  if (!Array.isArray(data)) {
    return `returned: ${clip(isObject(data) ? inline(data) || "{}" : text, MAX_RESULT_CHARS)}`;
  }
  const rows = listed(data.map((row) => `- ${inline(row)}`), "\n");
  return `returned ${plural(data.length, "result")}:\n\n${clip(rows, MAX_RESULT_CHARS)}`;
}

function inline(value: unknown): string {
  return isObject(value)
    ? Object.entries(value).map(([key, held]) => `${key}: ${spelled(held)}`).join(", ")
    : spelled(value);
}

function listed(items: string[], separator: string): string {
  const rest = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...rest].join(separator);
}
