import { isDeepStrictEqual } from "node:util";
import { asString, isObject, type JsonObject, sortedJson } from "../../../base/json.ts";
import { CODE } from "../../../mcp/jsonrpc.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { literal } from "../match.ts";
import type { Reply } from "./replies.ts";

interface Question {
  tool: string;
  pattern: JsonObject;
  /** It has a redacted argument, so it matches more than the call that was made. */
  loose: boolean;
  /** Its answers in order. Equal answers in a row are one run. */
  runs: { answer: JsonObject; times: number; rule: JsonObject }[];
}

/** Well inside what a rule's regex may be. */
const MAX_REGEX_LENGTH = 1500;

/** Recorded tool calls, as rules. */
export class Calls {
  count = 0;
  readonly #questions = new Map<string, Question>();

  /** True where the call needed a further rule. */
  add(tool: string, args: JsonObject, { result, error }: Reply): boolean {
    this.count++;
    const question = this.#questionOf(tool, args);
    const answer = result ? { result } : { rpcError: rpcErrorOf(error!) };
    const last = question.runs.at(-1);
    if (last && isDeepStrictEqual(last.answer, answer)) {
      last.times++;
      return false;
    }
    const match = { tool, arguments: question.pattern, exact: true };
    // Only the last answer is never used up.
    if (last) last.rule = { ...match, times: last.times, ...last.answer };
    question.runs.push({ answer, times: 1, rule: { ...match, ...answer } });
    return true;
  }

  /** The first match wins, so a loose rule must not stand before one that it would hide. */
  rules(keep: (tool: string) => boolean): JsonObject[] {
    return [...this.#questions.values()].filter(({ tool }) => keep(tool))
      .sort((a, b) => Number(a.loose) - Number(b.loose))
      .flatMap(({ runs }) => runs.map(({ rule }) => rule));
  }

  #questionOf(tool: string, args: JsonObject): Question {
    const key = sortedJson([tool, args]);
    if (!this.#questions.has(key)) {
      const pattern = argumentsPattern(args);
      this.#questions.set(key, { tool, pattern, loose: key.includes(REDACTED), runs: [] });
    }
    return this.#questions.get(key)!;
  }
}

export function argumentsPattern(args: JsonObject): JsonObject {
  return mapStrings(literal(args), openRedactions) as JsonObject;
}

/** A secret matches anything. The text around it, as in a URL with a key, still has to be the same. */
function openRedactions(text: string): unknown {
  if (!text.includes(REDACTED)) return text;
  if (text === REDACTED) return { $exists: true };
  const parts = text.split(REDACTED);
  const escaped = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const $regex = `^${escaped.join(String.raw`[\s\S]*`)}$`;
  if ($regex.length <= MAX_REGEX_LENGTH) return { $regex };
  // Too long for a regex. "Not one of these is missing" is how a pattern asks for every part.
  return { $not: { $in: parts.filter(Boolean).map((part) => ({ $not: { $contains: part } })) } };
}

/** Unlike `result`, `rpcError` is a template, so its braces are escaped. */
function rpcErrorOf({ code, message, data }: JsonObject): unknown {
  const error = {
    code: Number.isSafeInteger(code) ? code : CODE.internal,
    message: asString(message) ?? "",
    ...data !== undefined && { data },
  };
  return mapStrings(error, (text) => text.replace(/\{\{[^{}]*\}\}/g, "\\$&"));
}

function mapStrings(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}
