import { asObject, isObject } from "../../base/json.ts";
import type { Revision } from "../revisions.ts";

/**
 * A client rejects a whole result for one block of a kind that its revision lacks, so such a block becomes text.
 * Whatever is malformed stays as it is: a mock may have planted it.
 */
export function fitToolResult<Result>(revision: Revision, result: Result): Result {
  if (hasEveryKind(revision)) return result;
  return mapList(result, "content", (block) => fitBlock(revision, block));
}

export function fitPromptResult<Result>(revision: Revision, result: Result): Result {
  if (hasEveryKind(revision)) return result;
  return mapList(
    result,
    "messages",
    (message) => isObject(message) ? { ...message, content: fitBlock(revision, message.content) } : message,
  );
}

function hasEveryKind(revision: Revision): boolean {
  return revision >= "2025-06-18";
}

function mapList<Result>(result: Result, field: string, change: (item: unknown) => unknown): Result {
  const list = asObject(result)[field];
  return Array.isArray(list) ? { ...result, [field]: list.map(change) } : result;
}

function fitBlock(revision: Revision, block: unknown): unknown {
  const { type, data, mimeType, name, uri } = asObject(block);
  if (type === "audio" && revision < "2025-03-26" && areStrings(data, mimeType)) {
    return { type: "text", text: `[${mimeType} audio, which revision ${revision} cannot carry]` };
  }
  if (type === "resource_link" && areStrings(name, uri)) return { type: "text", text: `${name}: ${uri}` };
  return block;
}

function areStrings(...values: unknown[]): boolean {
  return values.every((value) => typeof value === "string");
}
