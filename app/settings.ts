import * as z from "zod";
import { UserError } from "../base/errors.ts";
import { DEFAULT_MAX_DEPTH } from "../base/json.ts";
import { didYouMean, quote } from "../base/text.ts";
import { REVISIONS } from "../mcp/revisions.ts";
import { BUILT_IN_NAMES } from "../tools/built-in.ts";

function number(min: number, max: number): z.ZodNumber {
  const error = `expected a number from ${min} to ${max}`;
  return z.number({ error }).min(min, { error }).max(max, { error });
}

function whole(min: number, max: number): z.ZodNumber {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

function oneOf<const Names extends readonly string[]>(
  names: Names,
): z.ZodEnum<{ [Name in Names[number]]: Name }> {
  return z.enum(names, { error: `expected one of ${names.join(", ")}` });
}

const text = z.string({ error: "expected text" }).min(1, { error: "expected some text" });
const flag = z.boolean({ error: "expected true or false" }).default(false);
const origin = z.string().transform((value) => value.replace(/\/$/, "").toLowerCase())
  .refine((value) => /^(\*|[a-z][a-z0-9+.-]*:\/\/[^/\s]+)$/.test(value), {
    error: "expected an origin such as https://chat.example.com, or *",
  });
const hostName = z.string().toLowerCase().regex(/^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/, {
  error: "expected a host such as app.example.com, with or without a port",
});

/** What every listening lab has, `tap` included. Each name is a flag in kebab case, and its description the help. */
export const FRONT_SETTINGS = z.strictObject({
  host: text.default("127.0.0.1").describe("the address to listen on"),
  port: whole(0, 65535).default(8000).describe("the port to listen on; 0 picks a free one"),
  token: z.string().regex(/^[\x21-\x7e]+$/, { error: "expected printable ASCII without spaces" }).optional()
    .describe("require this token"),
  allowHost: z.array(text).default([]).describe("further names that the Host header may have"),
  corsOrigin: z.array(origin).default([]).describe("origins whose pages may call the lab"),
  log: text.optional().describe("append a row for each exchange to this JSON Lines file"),
  compact: flag.describe("write what long rows repeat only once in the log"),
  logMaxMb: number(0.001, 1e6).optional().describe("rotate the log at this size"),
  logKeep: whole(0, 1000).default(3).describe("how many rotated logs to keep"),
  traceMb: number(0.01, 4096).default(64).describe("room for the newest rows"),
  quiet: flag.describe("print no line for each exchange"),
  omitUserText: flag.describe("keep the text of users' messages out of the model wire's rows"),
  maxRequestMb: number(0.0001, 256).default(8).describe("the largest MCP request"),
});

export const LAB_SETTINGS = FRONT_SETTINGS.extend({
  /** Mock files. They reload when they change. */
  files: z.array(z.union([text, z.instanceof(URL)]), { error: "expected a list of paths" }).default([]),
  /** The content of a mock file. */
  mock: z.custom<object>((value) => typeof value === "object", { error: "expected an object" }).optional(),
  schema: text.optional().describe("a mock file, served by default on stdio or else on port 8080"),
  openapi: text.optional().describe("an OpenAPI 3 spec, whose GET operations are served as tools"),
  baseUrl: text.optional().describe("answer those tools with real GETs to this loopback URL"),
  fixtures: text.optional().describe("a file with a sequence of answers"),
  strategy: oneOf(["static", "fixtures", "llm"]).optional()
    .describe("what answers where no rule does: static, fixtures or llm (default: fixtures, else static)"),
  model: text.optional().describe("llm: the model's endpoint (default: Anthropic's API)"),
  api: text.optional().describe("llm: the API that it speaks, named as for chat --api"),
  llmModel: text.optional().describe("llm: the model (default: the only one listed, or Claude Haiku 4.5)"),
  llmApiKey: text.optional().describe("llm: the key (default: from the API's own variable)"),
  saveFixtures: text.optional().describe("llm: add each answer to this JSON file of fixtures"),
  sharedSequence: flag.describe("all sessions share one place in the fixtures"),
  maxFileMb: number(0.0001, 256).default(64).describe("the largest mock file"),
  tools: z.array(oneOf(BUILT_IN_NAMES)).optional()
    .describe(`built-in catalogs: ${BUILT_IN_NAMES.join(", ")} (default: real-estate,wikipedia)`),
  revisions: z.array(oneOf(REVISIONS)).min(1, { error: "expected at least one revision" }).default([
    ...REVISIONS,
  ])
    .describe("the MCP revisions to speak"),
  strict: flag.describe('refuse "2024" for an integer'),
  unknownTool: oneOf(["result", "error"]).optional()
    .describe("report an unknown tool as an isError result or as a protocol error (default: by revision)"),
  pageSize: whole(1, 1e6).optional().describe("split lists into pages of this size"),
  toolDelay: number(0, 86_400).default(0).describe("seconds to wait before each tool call"),
  oauth: flag.describe("make MCP clients log in, at a mock authorization server that approves everyone"),
  oauthClientHost: z.array(hostName).default([])
    .describe("oauth: the hosts from which clients' metadata documents may be fetched"),
  sessionSecret: text.optional().describe(
    "the key that signs session ids and OAuth tokens (default: random)",
  ),
  sessionTtl: number(0.001, 1e9).default(3600).describe("seconds until a session expires"),
  database: text.optional().describe("share state and rows with other instances, through this Postgres URL"),
  retentionDays: number(0.0001, 36_500).default(7).describe("how long the database keeps rows and state"),
  maxDepth: whole(8, 1000).default(DEFAULT_MAX_DEPTH).describe("the deepest JSON nesting"),
  wikipediaFixture: text.optional().describe("answer the Wikipedia tools from this file, offline"),
  wikiCacheTtl: number(0, 1e9).optional().describe("seconds that an article stays cached"),
  wikiCacheSize: whole(0, 100_000).optional().describe("how many articles stay cached"),
  wikiFetchLimit: whole(0, 1e6).optional().describe(
    "Wikipedia fetches a minute for each client; 0 is no limit",
  ),
  wikiUserAgent: text.optional().describe("the User-Agent sent to Wikipedia"),
  modelName: text.default("lab-model").describe("the name of the mock model"),
  modelLog: text.optional().describe("append the mock model's rows to this file, and not to the log"),
  maxModelRequestMb: number(0.0001, 256).default(64).describe("the largest model request"),
  corpus: text.optional().describe("the mock model answers the Markdown headings in this folder"),
  qaData: text.optional().describe("serve the QA tools from test_cases.json and bugs.json in this folder"),
  inventory: text.optional().describe("serve five read-only tools for each resource family in this file"),
  search: flag.describe("add the tool catalog_search"),
  searchOnly: flag.describe("list only catalog_search, and catalog_call to run what it finds"),
  embeddings: text.optional().describe("search by meaning too, with this OpenAI-compatible endpoint"),
  embeddingsModel: text.optional().describe("its model (default: the only one listed)"),
  /** The command takes it from OPENAI_API_KEY. */
  embeddingsKey: text.optional(),
});

/** The settings of `serve`, with its flags in camel case. All are optional. */
export type LabOptions = z.input<typeof LAB_SETTINGS>;
export type LabSettings = z.output<typeof LAB_SETTINGS>;
export type FrontSettings = z.output<typeof FRONT_SETTINGS>;

/** Fills in the defaults. `nameOf` says where a value came from, for the error. */
export function checkSettings<Schema extends z.ZodObject>(
  schema: Schema,
  options: unknown,
  nameOf: (key: string) => string = (key) => `the option ${key}`,
): z.output<Schema> {
  const parsed = schema.safeParse(options, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0]!;
    throw new UserError(`There is no option ${quote(key)}.${didYouMean(key, Object.keys(schema.shape))}`);
  }
  const key = String(issue.path[0] ?? "object");
  const given = /token|secret|key|database/i.test(key) ? "" : ` (${quote(issue.input)})`;
  throw new UserError(`Bad value for ${nameOf(key)}${given}: ${issue.message}.`);
}

export function mebibytes(count: number): number {
  return Math.round(count * 2 ** 20);
}
