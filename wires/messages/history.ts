import { spelled } from "../../base/json.ts";
import { ApiError } from "../api-error.ts";
import type { MessagesPrompt, Typed } from "./request-schema.ts";
import { isSigned } from "./signature.ts";

/** Messages in a row from one side, which the API reads as one. */
interface Stretch {
  role: string;
  /** The place of its first message. */
  at: string;
  blocks: { at: string; block: Typed }[];
}

/** Throws what Anthropic would answer to a history that it does not take. */
export function checkHistory({ messages, thinking }: MessagesPrompt): void {
  const stretches: Stretch[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    const at = `messages.${index}`;
    if (role === "system") {
      if (index > 0) continue;
      throw new ApiError(
        `${at}: Unexpected role "system". The first prompt goes in the top-level \`system\` parameter.`,
      );
    }
    if (content.length === 0 && (role === "user" || index < messages.length - 1)) {
      throw new ApiError(
        `${at}: all messages must have non-empty content except for the optional final assistant message`,
      );
    }
    if (stretches.at(-1)?.role !== role) stretches.push({ role, at, blocks: [] });
    for (const [place, block] of content.entries()) {
      checkBlock(block, role, `${at}.content.${place}`);
      stretches.at(-1)!.blocks.push({ at: `${at}.content.${place}`, block });
    }
  }
  checkResults(stretches);
  if (thinking?.type === "enabled") checkThinkingKept(stretches);
}

function checkBlock({ type, text, thinking, signature }: Typed, role: string, at: string): void {
  if (type === "text" && text === "") throw new ApiError(`${at}: text content blocks must be non-empty`);
  if (type === "thinking" && !isSigned(spelled(thinking), spelled(signature))) {
    throw new ApiError(`${at}: Invalid \`signature\` in \`thinking\` block`);
  }
  const owner = type === "tool_use" ? "assistant" : type === "tool_result" ? "user" : role;
  if (owner !== role) throw new ApiError(`${at}: \`${type}\` blocks can only be in \`${owner}\` messages`);
}

/** Each call needs its result at the start of the next message, and each result its call. */
function checkResults(stretches: Stretch[]): void {
  const used = new Set<unknown>();
  /** Calls whose last result said that more will follow. */
  const running = new Set<unknown>();
  for (const [index, { at, blocks }] of stretches.entries()) {
    const due = new Set(blocksOf("tool_use", stretches[index - 1]).map(({ block }) => block.id));
    const answered = new Set<unknown>();
    for (const { at, block: { tool_use_id: id, status } } of blocksOf("tool_result", stretches[index])) {
      if (!running.delete(id) && (answered.has(id) || !due.has(id))) throw strayResult(at, id, answered);
      answered.add(id);
      if (status === "running") running.add(id);
    }
    for (const { at, block: { id } } of blocksOf("tool_use", stretches[index])) {
      if (used.has(id)) throw new ApiError(`${at}: \`tool_use\` ids must be unique`);
      used.add(id);
    }
    const next = stretches[index + 1]?.blocks.map(({ block }) => block) ?? [];
    const end = next.findIndex(({ type }) => type !== "tool_result");
    const leading = new Set(next.slice(0, end === -1 ? undefined : end).map((block) => block.tool_use_id));
    const missing = blocks.filter(({ block }) => block.type === "tool_use" && !leading.has(block.id));
    if (missing.length === 0) continue;
    throw new ApiError(
      `${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ` +
        `${
          missing.map(({ block }) => block.id).join(", ")
        }. Each \`tool_use\` block must have a corresponding ` +
        "`tool_result` block in the next message.",
    );
  }
}

function strayResult(at: string, id: unknown, answered: Set<unknown>): ApiError {
  return new ApiError(
    answered.has(id)
      ? `${at}: each tool_use must have a single result. Found multiple \`tool_result\` blocks with id: ${id}`
      : `${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block ` +
        "must have a corresponding `tool_use` block in the previous message.",
  );
}

/** The turn that is under way must still begin with its thinking. That of earlier turns may be left out. */
function checkThinkingKept(stretches: Stretch[]): void {
  const prompt = stretches.findLastIndex((stretch) =>
    stretch.role === "user" && blocksOf("tool_result", stretch).length === 0
  );
  const first = stretches[prompt + 1]?.blocks[0];
  if (!first || prompt + 2 >= stretches.length || /thinking$|^compaction$/.test(first.block.type)) return;
  throw new ApiError(
    `${first.at}.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${first.block.type}\`. ` +
      "When `thinking` is enabled, a final `assistant` message must start with a thinking block.",
  );
}

function blocksOf(type: string, stretch: Stretch | undefined): Stretch["blocks"] {
  return stretch?.blocks.filter(({ block }) => block.type === type) ?? [];
}
