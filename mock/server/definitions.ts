import type { DataFile } from "../../base/data-file.ts";
import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { ToolDefinition } from "../../mcp/catalog.ts";
import { isSchema } from "../../schema/keywords.ts";
import { plainSchema } from "../../schema/plain.ts";
import type { Warn } from "./check-file.ts";
import type { Fixture, MockTool } from "./mock.ts";

/** `remedy` is what the lab does about it, unless the file is verbatim. */
type Note = (path: PropertyKey[], problem: string, remedy?: string) => void;

const isText = (value: unknown): boolean => typeof value === "string";
const isFlag = (value: unknown): boolean => typeof value === "boolean";

/** The official clients refuse a whole list for one of these fields with a value of another kind. */
const FIELDS: Record<string, (value: unknown) => boolean> = {
  title: isText,
  description: isText,
  annotations: isObject,
  execution: isObject,
  outputSchema: isObject,
  icons: Array.isArray,
  _meta: isObject,
};
const ANNOTATIONS: typeof FIELDS = {
  title: isText,
  readOnlyHint: isFlag,
  destructiveHint: isFlag,
  idempotentHint: isFlag,
  openWorldHint: isFlag,
};
const SCHEMA_FIELDS: typeof FIELDS = {
  properties: (value) => isObject(value),
  required: (value) => Array.isArray(value) && value.every(isText),
};

/** One entry of `tools`, or nothing where it has no name. Only what would make a client refuse it is changed. */
export function readTool(entry: unknown, index: number, file: DataFile, warn: Warn): MockTool | undefined {
  const { outputExample, ...written } = asObject(entry);
  const { name } = written;
  if (typeof name !== "string" || name === "") {
    warn(file, ["tools", index], `this entry has no "name" in text, so it is left out: ${quote(entry, 60)}.`);
    return undefined;
  }
  const verbatim = asObject(file.value).verbatim === true;
  const note: Note = (path, problem, remedy) => {
    const outcome = remedy === undefined ? "" : verbatim ? ". It is sent as written" : `, so ${remedy}`;
    warn(file, ["tools", index, ...path], `tool ${quote(name)}: ${problem}${outcome}.`);
  };
  if (!/^[\w.-]{1,128}$/.test(name)) {
    note(["name"], "clients may refuse a name that is not 1 to 128 of A-Z a-z 0-9 _ - .");
  }
  for (const key of Object.keys(written).filter((key) => /^(in|out)put(?!Schema$)/i.test(key))) {
    const hint = didYouMean(key, ["inputSchema", "outputSchema", "outputExample"]);
    if (hint) warn(file, ["tools", index, key], `tool ${quote(name)}: ${quote(key)} has no effect.${hint}`);
  }
  const outputSchema = isObject(written.outputSchema) ? written.outputSchema : undefined;
  const repaired = repair(written, note);
  const definition = (verbatim ? written : repaired) as ToolDefinition;
  return { definition, outputExample, outputSchema, verbatim };
}

/** A tool that only fixtures name. It takes any arguments, since the entries show just some. */
export function inferTool(name: string, entries: readonly Fixture[]): MockTool {
  const keys = new Set(entries.flatMap((entry) => Object.keys(entry.input ?? {})));
  const properties = Object.fromEntries([...keys].map((key) => {
    const examples = entries.map((entry) => entry.input?.[key]).filter((value) => value !== undefined);
    const types = new Set(examples.map((value) => Array.isArray(value) ? "array" : typeof value));
    return [key, types.size === 1 && !examples.includes(null) ? { type: [...types][0] } : {}];
  }));
  const description = `${name}, inferred from fixtures.`;
  return { definition: { name, description, inputSchema: { type: "object", properties } } };
}

function repair(written: JsonObject, note: Note): JsonObject {
  const tool = keepFitting(written, FIELDS, [], note);
  if (isObject(tool.annotations)) {
    tool.annotations = keepFitting(tool.annotations, ANNOTATIONS, ["annotations"], note);
  }
  tool.inputSchema = inputSchemaOf(tool.inputSchema, note);
  if (isObject(tool.outputSchema)) {
    const [flaw] = plainSchema(tool.outputSchema).flaws;
    if (flaw) {
      note(
        ["outputSchema", ...flaw.path],
        `in outputSchema, ${flaw.problem}`,
        "outputSchema is not advertised",
      );
      delete tool.outputSchema;
    } else if (tool.outputSchema.type !== "object") {
      const problem = 'revisions before 2026-07-28 need the type "object" in outputSchema';
      note(["outputSchema"], problem, "it is not advertised to their clients");
    }
  }
  return tool;
}

/** OpenAI refuses an object schema that has no `properties`, and with it the whole request. */
export function anyArguments(): JsonObject {
  return { type: "object", properties: {} };
}

function inputSchemaOf(schema: unknown, note: Note): JsonObject {
  if (!isObject(schema)) {
    if (schema !== undefined) {
      note(["inputSchema"], `inputSchema is ${quote(schema, 40)}`, "any arguments pass");
    }
    return anyArguments();
  }
  for (const { path, problem } of plainSchema(schema).flaws) {
    note(["inputSchema", ...path], `in inputSchema, ${problem}. That part is not enforced`);
  }
  if (schema.type !== "object") {
    note(
      ["inputSchema", "type"],
      'inputSchema lacks the type "object" that MCP requires',
      "it is given that type",
    );
  }
  return withSchemaProperties({ ...keepFitting(schema, SCHEMA_FIELDS, [], () => {}), type: "object" });
}

function withSchemaProperties(schema: JsonObject): JsonObject {
  const entries = Object.entries(asObject(schema.properties));
  if (entries.every(([, property]) => isSchema(property))) return schema;
  const repaired = entries.map(([key, property]) => [key, isSchema(property) ? property : {}]);
  return { ...schema, properties: Object.fromEntries(repaired) };
}

function keepFitting(object: JsonObject, fields: typeof FIELDS, path: string[], note: Note): JsonObject {
  const kept = { ...object };
  for (const [key, fits] of Object.entries(fields)) {
    if (object[key] === undefined || fits(object[key])) continue;
    note([...path, key], `${key} is ${quote(object[key], 40)}, which clients refuse`, "it is left out");
    delete kept[key];
  }
  return kept;
}
