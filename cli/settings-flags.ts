import { type Command, Option } from "commander";
import * as z from "zod";
import { UserError } from "../base/errors.ts";
import { asArray } from "../base/json.ts";
import { checkSettings } from "../settings.ts";

/** Variables with a name of their own. Any other setting is `LAB_` and the name of its flag. */
const VARIABLES: Record<string, string[]> = {
  host: ["MCP_HOST"],
  port: ["MOCK_PORT", "MCP_PORT", "PORT"],
  log: ["MCP_TOOLCALL_LOG", "MOCK_LOG_FILE"],
  schema: ["MOCK_SCHEMA_PATH"],
  fixtures: ["MOCK_FIXTURES_PATH"],
  strategy: ["MOCK_STRATEGY"],
  llmModel: ["MOCK_LLM_MODEL"],
  transport: ["MOCK_TRANSPORT"],
  modelLog: ["OPENAI_MOCK_LOG"],
  modelName: ["OPENAI_MOCK_MODEL"],
  toolDelay: ["MCP_TOOL_DELAY_SECONDS"],
  sessionSecret: ["MCP_SESSION_SECRET"],
  sessionTtl: ["MCP_SESSION_TTL_SECONDS"],
  corsOrigin: ["MCP_CORS_ORIGIN"],
  wikiFetchLimit: ["MCP_WIKI_FETCH_LIMIT_PER_MINUTE"],
  wikipediaFixture: ["MCP_TOOLCALL_LAB_WIKIPEDIA_FIXTURE"],
  wikiCacheTtl: ["MCP_TOOLCALL_LAB_WIKI_CACHE_TTL"],
  wikiCacheSize: ["MCP_TOOLCALL_LAB_WIKI_CACHE_MAXSIZE"],
};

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

/** The settings from the flags, else the variables, else `defaults`. An empty variable counts as unset. */
export function readSettings<Schema extends z.ZodObject>(
  schema: Schema,
  flags: Record<string, unknown>,
  defaults: Partial<z.input<Schema>> = {},
): z.output<Schema> {
  const options: Record<string, unknown> = { ...defaults };
  const sources: Record<string, string> = {};
  for (const [key, field] of flagged(schema)) {
    const variable = variablesOf(key).find((name) => Deno.env.get(name)?.trim());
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

function variablesOf(key: string): string[] {
  return VARIABLES[key] ?? [`LAB_${kebab(key).replaceAll("-", "_").toUpperCase()}`];
}

function kebab(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
