import * as z from "zod";
import { type DataFile, valueError } from "../../base/data-file.ts";
import { formatPath, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";

export interface Family {
  plural: string;
  singular: string;
  description?: string | null;
  /** The field that tells records apart. */
  key: string;
  /** The fields that `list` and `count` take as parameters. */
  filters: string[];
  records: JsonObject[];
}

const MAX_FAMILIES = 10_000;
/** Providers allow a tool's name 64 characters, and `summarize_` takes ten. */
const NAME = /^[A-Za-z][\w-]{0,53}$/;
const NAME_RULE = 'expected a letter, then at most 53 letters, digits, "_" or "-"';
const PAGING = ["limit", "offset"];

const text = z.string({ error: "expected text" }).min(1, { error: "expected some text" });
const object = (error: string): z.ZodType<JsonObject> => z.custom<JsonObject>(isObject, { error });
const INVENTORY = z.strictObject({
  format: z.literal(1, { error: "this version of the lab reads format 1" }).optional(),
  families: object('expected resource families by name, such as {"books": {"records": [{"id": 1}]}}'),
}, { error: 'expected an object with "families"' });
const FAMILY = z.strictObject({
  singular: text.regex(NAME, { error: NAME_RULE }).optional(),
  description: z.string({ error: "expected text" }).nullish(),
  key: text.default("id"),
  filters: z.array(text, { error: "expected a list of field names" }).default([]),
  records: z.array(object("expected an object"), { error: "expected a list of records" }),
}, { error: 'expected an object with "records"' });

/** Checks the content of an inventory file. */
export function readFamilies(file: DataFile): Family[] {
  const names = Object.keys(parse(file, [], INVENTORY).families);
  if (names.length === 0 || names.length > MAX_FAMILIES) {
    throw file.error(["families"], `there are ${names.length} families. Give 1 to ${MAX_FAMILIES}.`);
  }
  const owners = new Map<string, string>();
  return names.map((plural) => {
    const path = ["families", plural];
    if (!NAME.test(plural)) throw file.error(path, `${quote(plural)} cannot name a tool: ${NAME_RULE}.`);
    const { singular = singularOf(plural), ...rest } = parse(file, path, FAMILY);
    if (owners.has(singular)) {
      const clash = `${quote(owners.get(singular))} and ${quote(plural)} would both have get_${singular}`;
      throw file.error(path, `${clash}. Give one of them another "singular".`);
    }
    owners.set(singular, plural);
    const family = { plural, singular, ...rest };
    checkKeys(file, path, family);
    checkFilters(file, path, family);
    return family;
  });
}

export function fieldsOf({ key, records }: Family): string[] {
  const fields = new Set([key]);
  for (const record of records) for (const field of Object.keys(record)) fields.add(field);
  return [...fields];
}

function singularOf(plural: string): string {
  if (/[^aeiou]ies$/.test(plural)) return `${plural.slice(0, -3)}y`;
  return plural.replace(/(?<=ss|sh|ch|x)es$|(?<=[^su])s$/, "");
}

function parse<Schema extends z.ZodObject>(file: DataFile, at: string[], schema: Schema): z.output<Schema> {
  const parsed = schema.safeParse(valueAt(file.value, at));
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  // A misspelt key explains the missing one.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  if (issue.code === "unrecognized_keys") {
    const [key, known] = [issue.keys[0]!, Object.keys(schema.shape)];
    const hint = didYouMean(key, known) || ` The keys are: ${known.join(", ")}.`;
    throw file.error([...at, key], `${quote(key)} is not a key of an inventory here.${hint}`);
  }
  throw valueError(file, [...at, ...issue.path], issue.message);
}

function checkKeys(file: DataFile, at: string[], { key, records }: Family): void {
  const seen = new Map<string, number>();
  const pathOf = (index: number): PropertyKey[] => [...at, "records", index, key];
  for (const [index, record] of records.entries()) {
    const id = valueAt(record, [key]);
    if (typeof id !== "string" && !Number.isSafeInteger(id)) {
      const problem = id === undefined
        ? 'is missing. Add it, or name another field as the family\'s "key"'
        : `is ${quote(id)}: expected text or a whole number below 2^53`;
      throw file.error(pathOf(index), `${formatPath(pathOf(index))} ${problem}.`);
    }
    const first = seen.get(String(id));
    if (first !== undefined) {
      throw file.error(pathOf(index), `${quote(id)} is already used at ${file.locate(pathOf(first))}.`);
    }
    seen.set(String(id), index);
  }
}

function checkFilters(file: DataFile, at: string[], family: Family): void {
  const fields = fieldsOf(family);
  for (const [index, field] of family.filters.entries()) {
    const path = [...at, "filters", index];
    if (PAGING.includes(field)) {
      throw file.error(path, `${quote(field)} is a parameter for paging, so it cannot be a filter.`);
    }
    if (family.records.length > 0 && !fields.includes(field)) {
      throw file.error(path, `no record has the field ${quote(field)}.${didYouMean(field, fields)}`);
    }
    const nested = family.records.findIndex((record) => {
      const value = valueAt(record, [field]);
      return typeof value === "object" && value !== null;
    });
    if (nested !== -1) {
      const problem = `${quote(field)} is a filter, so it has to hold text, a number, true or false.`;
      throw file.error([...at, "records", nested, field], problem);
    }
  }
}
