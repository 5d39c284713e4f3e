import * as z from "zod";
import { isObject } from "../../base/json.ts";
import { ARGUMENTS_PATTERN } from "../../mock/server/match.ts";
import { API_NAMES } from "../../wires/client/apis.ts";
import { CATALOGS } from "./catalog/schema.ts";
import { anyText, label, listOf, object, oneOf, some, text, whole } from "./schema-parts.ts";

export const MAX_REPEATS = 1000;
const MAX_CALLS = 32;
const SET_BY_THE_LAB = ["model", "messages", "tools"];

const params = z.record(z.string(), z.unknown(), { error: "members of a request, such as {temperature: 0}" })
  .refine((given) => SET_BY_THE_LAB.every((key) => !(key in given)), {
    error: `none of ${SET_BY_THE_LAB.join(", ")}, which the lab sets`,
  });

const MODEL = z.preprocess(
  (value) =>
    typeof value !== "string" ? value : /^https?:\/\//.test(value) ? { url: value } : { name: value },
  object({
    name: text.optional(),
    url: text.optional(),
    api: oneOf(API_NAMES).optional(),
    label: label.optional(),
    apiKeyEnv: text.optional(),
    params: params.optional(),
  }, "a model's name, a URL, or {name, url}"),
);

const EMBEDDINGS = z.preprocess(
  (value) => typeof value === "string" ? { url: value } : value,
  object({
    url: z.url({ protocol: /^https?$/, error: "an endpoint, such as http://127.0.0.1:11434/v1" }),
    name: text.optional(),
    apiKeyEnv: text.optional(),
  }, "a URL, or {url, name}"),
);

const CALL = z.preprocess(
  (value) => typeof value === "string" ? { tool: value } : value,
  object(
    { tool: text, arguments: ARGUMENTS_PATTERN.optional() },
    "a tool's name, {tool, arguments}, a list of those, or none",
  ),
);

const CASE = object({
  id: label.optional(),
  prompt: text,
  expect: z.preprocess(
    (value) => value === "none" ? [] : listOf(value),
    z.array(CALL).max(MAX_CALLS, { error: `at most ${MAX_CALLS} calls` }),
  ),
  allow: some(text).default([]),
}, "{prompt, expect}");

/** Prompts without labels are numbered. */
const PROMPTS = z.preprocess(
  (value) => isObject(value) ? value : Object.fromEntries(listOf(value).map((item, i) => [i + 1, item])),
  z.record(z.string(), anyText.nullable())
    .refine((given) => Object.keys(given).length > 0, { error: "at least one prompt" }),
);

/** YAML 1.2 reads `on` and `off` as text. */
const SWITCH = z.preprocess(
  (value) => value === "on" ? true : value === "off" ? false : value,
  z.boolean({ error: "on or off" }),
);

const SIZE = z.preprocess(
  (value) => value === "all" ? undefined : value,
  whole(1, 100_000, ', or all. Which tools to use goes under "catalog"').optional(),
);

/** docs/eval.md describes each key. */
export const SUITE = object({
  $schema: z.unknown().optional(),
  format: z.literal(1, { error: "1, the only format that this version reads" }).optional(),
  name: label.optional(),
  models: some(MODEL).optional(),
  prompts: PROMPTS.optional(),
  catalog: CATALOGS.prefault("inventory"),
  tools: some(SIZE).optional(),
  distractors: some(oneOf(["random", "similar"])).optional(),
  position: some(oneOf(["random", "first", "middle", "last"])).optional(),
  validation: some(oneOf(["coerce", "strict"])).optional(),
  search: some(SWITCH).optional(),
  embeddings: EMBEDDINGS.optional(),
  repeats: whole(1, MAX_REPEATS).default(1),
  seed: label.default("1"),
  maxRounds: whole(1, 64).optional(),
  params: params.default({}),
  cases: z.array(CASE, { error: "a list of cases" }).min(1, { error: "at least one case" }).optional(),
}, 'a suite: an object with keys such as "models" and "cases"');

export type SuiteFile = z.output<typeof SUITE>;
export type SuiteModel = z.output<typeof MODEL>;
export type SuiteCase = z.output<typeof CASE>;
