import * as z from "zod";
import { type JsonObject, spelled, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { dataResult, errorResult, type Tool } from "../../mcp/catalog.ts";
import { defineContentTool } from "../define-tool.ts";
import { type Family, fieldsOf } from "./read.ts";

const MAX_ENUM = 20;
const annotations = { readOnlyHint: true, openWorldHint: false };
const limit = z.int().min(1).max(1000).default(20).describe("The most records to return");
const offset = z.int().min(0).default(0).describe("How many records to skip");

/** The five tools of a family: list, get, search, count and summarize. */
export function familyTools(family: Family): Tool[] {
  const { plural, singular, key, records } = family;
  const [many, one] = [plural.replace(/[_-]/g, " "), singular.replace(/[_-]/g, " ")];
  const about = family.description ? ` (${family.description.trim().replace(/\.$/, "")})` : "";
  const filters = Object.fromEntries(family.filters.map((field) => [
    field,
    typeOf(valuesOf(records, field), MAX_ENUM).optional().describe(`Only those with this ${field}`),
  ]));
  const byKey = new Map(records.map((record) => [String(record[key]), record]));
  const fields = fieldsOf(family);
  return [
    defineContentTool({
      name: `list_${plural}`,
      description: `List all ${many}${about}, a page at a time.`,
      input: { ...filters, limit, offset },
      annotations,
      run: ({ limit, offset, ...wanted }) => dataResult(page(matching(records, wanted), offset, limit)),
    }),
    defineContentTool({
      name: `get_${singular}`,
      description: `Get the details of one ${one} by its ${key}${about}.`,
      input: { [key]: typeOf(valuesOf(records, key), 0).describe(`The ${key} of the ${one}`) },
      annotations,
      run(args) {
        const record = byKey.get(String(args[key]));
        const miss = `No ${one} has the ${key} ${quote(args[key])}. list_${plural} shows those that exist.`;
        return record ? dataResult(record) : errorResult(miss);
      },
    }),
    defineContentTool({
      name: `search_${plural}`,
      description: `Search ${many}${about} to find those that mention a keyword.`,
      input: { query: z.string().trim().min(1).max(1000).describe("Words to look for"), limit },
      annotations,
      run: ({ query, limit }) => dataResult(page(mentioning(records, query), 0, limit)),
    }),
    defineContentTool({
      name: `count_${plural}`,
      description: `Count how many ${many}${about} there are, as one number.`,
      input: filters,
      annotations,
      run: (wanted) => dataResult({ count: matching(records, wanted).length }),
    }),
    defineContentTool({
      name: `summarize_${plural}`,
      description: `Summarize one field of the ${many}${about}: a breakdown by value, or sum and average.`,
      input: { field: z.enum(fields).describe("The field to summarize") },
      annotations,
      run: ({ field }) => dataResult({ field, ...summary(valuesOf(records, field)) }),
    }),
  ];
}

function valuesOf(records: JsonObject[], field: string): unknown[] {
  return records.map((record) => valueAt(record, [field]) ?? null).filter((value) => value !== null);
}

/** A field of mixed types is asked for as text. */
function typeOf(values: unknown[], maxEnum: number): z.ZodType {
  if (values.length === 0) return z.string();
  if (values.every(Number.isSafeInteger)) return z.int();
  if (values.every((value) => typeof value === "number")) return z.number();
  if (values.every((value) => typeof value === "boolean")) return z.boolean();
  const distinct = [...new Set(values.map(String))];
  return distinct.length <= maxEnum ? z.enum(distinct) : z.string();
}

function matching(records: JsonObject[], wanted: JsonObject): JsonObject[] {
  const conditions = Object.entries(wanted).filter(([, value]) => value !== undefined);
  return records.filter((record) =>
    conditions.every(([field, value]) => {
      const held = valueAt(record, [field]) ?? null;
      return held !== null && spelled(held) === String(value);
    })
  );
}

function mentioning(records: JsonObject[], query: string): JsonObject[] {
  const fold = (text: string): string => text.normalize("NFKC").toLowerCase();
  const words = fold(query).split(/\s+/);
  return records.filter((record) => {
    const text = fold(textOf(record));
    return words.every((word) => text.includes(word));
  });
}

function textOf(value: unknown): string {
  return typeof value === "object" ? Object.values(value ?? {}).map(textOf).join(" ") : String(value);
}

function page(records: JsonObject[], offset: number, limit: number): JsonObject {
  return { total: records.length, records: records.slice(offset, offset + limit) };
}

function summary(values: unknown[]): JsonObject {
  const count = values.length;
  if (count > 0 && values.every((value) => typeof value === "number")) {
    const sorted = values.toSorted((a, b) => a - b);
    const sum = sorted.reduce((a, b) => a + b);
    return { count, sum, average: sum / count, min: sorted[0], max: sorted.at(-1) };
  }
  const groups = [...Map.groupBy(values, (value) => JSON.stringify(value)).values()]
    .map((equals) => ({ value: equals[0], count: equals.length })).sort((a, b) => b.count - a.count);
  return { count, distinct: groups.length, commonest: groups.slice(0, MAX_ENUM) };
}
