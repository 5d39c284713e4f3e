import type * as z from "zod";
import type { DataFile } from "../../base/data-file.ts";
import { holdsLongInteger, withDigits } from "../../base/exact-json.ts";
import { asObject, formatPath, isObject, isRawNumber, type JsonObject, valueAt } from "../../base/json.ts";
import { didYouMean, nearest, quote } from "../../base/text.ts";
import { editorSchema, MOCK_FILE, type MockFile, SECTIONS } from "./file-schema.ts";

/** Notes something that does not stop the file from being served. */
export type Warn = (file: DataFile, path: readonly PropertyKey[], problem: string) => void;

/** Tools are checked one by one, so that a faulty one does not cost the rest. */
export type CheckedFile = Omit<MockFile, "tools"> & { tools?: unknown[] };

/** What saved replies, recordings and YAML anchors leave at the top of a file. */
const IGNORED =
  /^(x-.*|[$_.].*|recorded_from|revision|protocolVersion|capabilities|serverInfo|resultType|ttlMs|cacheScope)$/;
const KINDS: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** The content of a file that holds one object, or an error with the place and the remedy. */
export function checkFile(file: DataFile, warn: Warn): CheckedFile {
  const given = withoutNulls(asObject(file.value));
  for (const key of Object.keys(given)) checkKey(key, file, warn);
  const server = withoutNulls({ ...asObject(given.serverInfo), ...asObject(given.server) });
  for (const holder of [given, server]) {
    if (typeof holder.version !== "number") continue;
    holder.version = String(holder.version);
    warn(
      file,
      ["version"],
      `the version is a number, and reads as ${quote(holder.version)}. Put it in quotes.`,
    );
  }
  const tools = Array.isArray(given.tools) ? given.tools : undefined;
  const exact = withDigits({
    rules: given.rules,
    prompts: given.prompts,
    expect: given.expect,
    model: given.model,
    conversations: given.conversations,
  });
  if (given.recorded && !given.exactIntegers && Array.isArray(exact.rules)) {
    exact.rules = exact.rules.map((rule) =>
      holdsLongInteger(rule?.arguments) ? { ...rule, arguments: asRounded(rule.arguments) } : rule
    );
  }
  const parsed = MOCK_FILE.safeParse({ ...given, ...exact, server, ...tools && { tools: [] } });
  if (!parsed.success) throw refusal(file, parsed.error.issues);
  return { ...parsed.data, tools };
}

/** Digits that a double is written with may stand for any integer that rounds to it. */
function asRounded(pattern: unknown): unknown {
  if (isRawNumber(pattern)) {
    return String(Number(pattern.rawJSON)) === pattern.rawJSON ? Number(pattern.rawJSON) : pattern;
  }
  if (Array.isArray(pattern)) return pattern.map(asRounded);
  if (!isObject(pattern)) return pattern;
  return Object.fromEntries(Object.entries(pattern).map(([key, item]) => [key, asRounded(item)]));
}

export function withoutNulls(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
}

function checkKey(key: string, file: DataFile, warn: Warn): void {
  if (Object.hasOwn(MOCK_FILE.shape, key) || IGNORED.test(key)) return;
  if (key === "nextCursor") {
    return warn(file, [key], 'this is one page of a longer list. "list --json" saves all of it.');
  }
  const absent = Object.keys(SECTIONS).filter((section) => valueAt(file.value, [section]) === undefined);
  const section = didYouMean(key, absent);
  if (section && Array.isArray(valueAt(file.value, [key]))) {
    throw file.error([key], `there is no section ${quote(key)}.${section}`);
  }
  warn(file, [key], `the key ${quote(key)} is ignored.${didYouMean(key, Object.keys(MOCK_FILE.shape))}`);
}

function refusal(file: DataFile, issues: z.core.$ZodIssue[]): Error {
  // A misspelt key also makes the right one missing, and says more.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const field = formatPath(issue.path);
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0]!;
    const known = keysAt(issue.path);
    const hint = didYouMean(key, known) ||
      ` Remove it, or use one of: ${nearest(key, known, 20).join(", ")}.`;
    return file.error([...issue.path, key], `${field} has the unknown key ${quote(key)}.${hint}`);
  }
  const value = valueAt(file.value, issue.path);
  const found = value === undefined
    ? " is missing"
    : issue.code === "custom"
    ? ""
    : ` is ${quote(value, 60)}`;
  return file.error(issue.path, `${field}${found}: ${wanted(issue, value).replace(/(?<![.?])$/, ".")}`);
}

function wanted(issue: z.core.$ZodIssue, value: unknown): string {
  if (issue.code !== "invalid_type" || !issue.message.startsWith("Invalid input")) {
    return issue.message.replace(/^(Invalid \w+|Too \w+): /, "");
  }
  const needsQuotes = issue.expected === "string" && ["number", "boolean"].includes(typeof value);
  if (issue.expected === "nonoptional") return "give a value";
  return `expected ${KINDS[issue.expected] ?? issue.expected}${needsQuotes ? ". Put it in quotes" : ""}`;
}

function keysAt(path: readonly PropertyKey[]): string[] {
  let schema: unknown = editorSchema();
  for (const key of path) {
    schema = valueAt(schema, typeof key === "number" ? ["items"] : ["properties", key]);
    const { anyOf } = asObject(schema);
    if (Array.isArray(anyOf)) schema = anyOf.find((branch) => isObject(branch.properties));
  }
  return Object.keys(asObject(asObject(schema).properties));
}
