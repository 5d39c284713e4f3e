import { UserError } from "../../../base/errors.ts";
import {
  asArray,
  asObject,
  asString,
  DEFAULT_MAX_DEPTH,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  tryParse,
} from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { parseExact } from "../../../base/exact-json.ts";
import { branchesOf } from "../../../schema/branches.ts";

/** One argument of a tool, as a control of a form. */
export interface Field {
  name: string;
  /** Its name in the form. */
  key: string;
  types: string[];
  required: boolean;
  description?: string;
  /** What applies when it is left empty. */
  fallback?: unknown;
  /** Every value that it may take. The form sends the chosen one as JSON. */
  choices?: unknown[];
}

/** The control for arguments that the schema does not name. */
export const MORE_KEY = "more";

export function fieldsOf(inputSchema: unknown): Field[] {
  const objects = branchesOf(inputSchema, inputSchema);
  const required = new Set(objects.flatMap((object) => asArray(object.required)));
  const properties = objects.flatMap((object) => Object.entries(asObject(object.properties)));
  return Array.from(Map.groupBy(properties, ([name]) => name), ([name, named], index) => {
    const schemas = named.map(([, schema]) => asObject(schema));
    const branches = schemas.flatMap((schema) => branchesOf(schema, inputSchema));
    const described = [...schemas, ...branches];
    const choices = branches.map(choicesOf);
    return {
      name,
      key: `arg${index}`,
      types: [
        ...new Set(branches.flatMap(({ type }) => [type].flat().flatMap((one) => asString(one) ?? []))),
      ],
      required: required.has(name),
      description: described.map(({ description }) => asString(description)).find(Boolean),
      fallback: described.find((schema) => "default" in schema)?.default,
      choices: choices.length > 0 && choices.every(Boolean) ? [...new Set(choices.flat())] : undefined,
    };
  });
}

/** An empty control is left out. Text that does not fit goes as text, so that the server's complaint shows. */
export function argumentsOf(fields: Field[], form: Map<string, string>): JsonObject {
  const given = fields.flatMap((field) => {
    const text = form.get(field.key);
    return text ? [[field.name, valueOf(field, text)]] : [];
  });
  const more = parsedExactly(form.get(MORE_KEY)?.trim() || "{}");
  if (!isObject(more)) {
    throw new UserError(
      `The arguments ${quote(form.get(MORE_KEY))} are not a JSON object, such as {"id": 7}.`,
    );
  }
  return { ...more, ...Object.fromEntries(given) };
}

function valueOf({ types, choices }: Field, text: string): unknown {
  const value = parsedExactly(text);
  if (value === undefined) return text;
  if (choices || !types.includes("string")) return value;
  const structure = /^\s*\[/.test(text) ? "array" : /^\s*\{/.test(text) ? "object" : "";
  return types.includes(structure) ? value : text;
}

/** JSON with its numbers as they were written, or undefined for any other text. */
export function parsedExactly(text: string): unknown {
  if (!nestsDeeperThan(text, DEFAULT_MAX_DEPTH) && tryParse(text) !== undefined) return parseExact(text);
}

function choicesOf(branch: JsonObject): unknown[] | undefined {
  if ("const" in branch) return [branch.const];
  if (Array.isArray(branch.enum)) return branch.enum;
  return branch.type === "boolean" ? [true, false] : branch.type === "null" ? [null] : undefined;
}
