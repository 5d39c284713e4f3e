import { type Command, Option } from "commander";
import * as z from "zod";
import { UserError } from "../base/errors.ts";
import { asArray } from "../base/json.ts";
import { checkSettings } from "../app/settings.ts";
import { kebab, variableInUse, variablesOf } from "./variables.ts";

const PLACEHOLDER: Record<string, string> = { number: " <n>", array: " <list>", boolean: "" };

/** Gives a command one flag for each setting that has a description. */
export function addSettingFlags(command: Command, schema: z.ZodObject): void {
  for (const [key, field] of flagged(schema)) {
    const kind = kindOf(field);
    const fallback = kind !== "boolean" && field instanceof z.ZodDefault
      ? String(field.def.defaultValue)
      : "";
    const help = `${field.description}${fallback && ` (default: ${fallback})`} [${
      variablesOf(key).join(", ")
    }]`;
    const option = new Option(`--${kebab(key)}${PLACEHOLDER[kind] ?? " <value>"}`, help);
    if (kind === "array") {
      option.argParser((value, earlier?: string) => earlier ? `${earlier},${value}` : value);
    }
    command.addOption(option);
  }
}

/** The settings from the flags, else the variables, else `defaults`. */
export function readSettings<Schema extends z.ZodObject>(
  schema: Schema,
  flags: Record<string, unknown>,
  defaults: Partial<z.input<Schema>> = {},
): z.output<Schema> {
  const options: Record<string, unknown> = { ...defaults };
  const sources: Record<string, string> = {};
  for (const [key, field] of flagged(schema)) {
    const variable = variableInUse(key);
    const given = flags[key] ?? (variable && Deno.env.get(variable)!.trim());
    if (given === undefined) continue;
    sources[key] = flags[key] === undefined ? variable! : `--${kebab(key)}`;
    options[key] = typeof given === "string" ? fromText(given, kindOf(field)) : given;
    // Such a list replaces a default, so an empty one is more likely an unset shell variable than a wish.
    if (field instanceof z.ZodOptional && kindOf(field) === "array" && asArray(options[key]).length === 0) {
      throw new UserError(
        `Bad value for ${sources[key]}: the list is empty. Name at least one, or leave it out.`,
      );
    }
  }
  return checkSettings(schema, options, (key) => sources[key] ?? key);
}

/** For a command that has no wider check of unused flags. */
export function warnOfIdleCompact(compact: unknown, log: string | undefined): void {
  if (compact && log === undefined) console.error("Warning: --compact has no effect without --log.");
}

/** Text that does not fit stays text, for the schema to refuse. */
function fromText(text: string, kind: string): unknown {
  if (kind === "array") return text.split(",").map((item) => item.trim()).filter(Boolean);
  if (kind === "number") return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
  if (kind === "boolean") {
    return /^(1|true|yes|on)$/i.test(text) || (/^(0|false|no|off)$/i.test(text) ? false : text);
  }
  return text;
}

function flagged(schema: z.ZodObject): [string, z.ZodType][] {
  return Object.entries<z.ZodType>(schema.shape).filter(([, field]) => field.description);
}

function kindOf(field: z.ZodType): string {
  return field instanceof z.ZodOptional || field instanceof z.ZodDefault
    ? kindOf(field.unwrap() as z.ZodType)
    : field.type;
}
