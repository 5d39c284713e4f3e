import * as z from "zod";
import { isObject } from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { anyText, byForm, label, object, some, text } from "../schema-parts.ts";

/** A server that is asked for its tools. A command in one piece is split as a shell would. */
export type LiveSource =
  | { url: string }
  | { command: string | string[]; args?: string[] }
  | { config: string; server?: string };

/** Text is a built-in catalog, a file or a URL. */
export type CatalogSource = string | LiveSource;

export interface CatalogSpec {
  /** Absent for a suite's only catalog, which is then no factor. */
  label?: string;
  sources: CatalogSource[];
  /** Only in a variant, whose one source may be the label of another catalog. */
  changes?: Record<string, ToolChange>;
}

export type ToolChange = z.output<typeof CHANGE>;

const word = z.preprocess((value) => typeof value === "number" ? String(value) : value, anyText);
const SOURCES = "a file, a built-in catalog, a URL, {command} or {config, server}";

/** By the key that each must have. */
const LIVE = {
  url: object({ url: text }, SOURCES),
  command: object({
    command: byForm<string | string[]>((value) => Array.isArray(value) ? some(word) : text),
    args: z.array(word, { error: "a list of words" }).optional(),
  }, SOURCES),
  config: object({ config: text, server: label.optional() }, SOURCES),
};

const SOURCE = byForm<CatalogSource>((value) =>
  typeof value === "string" ? text : liveForm(value) ?? z.never({ error: SOURCES })
);

const CHANGE = z.preprocess(
  (value) => typeof value === "string" ? { description: value } : value,
  object({
    name: anyText.regex(/^[\w.-]{1,128}$/, { error: "a name of 1 to 128 of A-Z a-z 0-9 _ - ." }).optional(),
    description: anyText.optional(),
    arguments: z.record(z.string(), z.string({ error: "the argument's new description, as text" }), {
      error: "a new description for each argument, by its name",
    }).optional(),
  }, "a new description, or {name, description, arguments}"),
);

const VARIANT = object({
  extends: some(byForm<CatalogSource>((value) => typeof value === "number" ? label : SOURCE)),
  tools: z.record(z.string(), CHANGE, { error: "the changes to each tool, by its name" }).default({}),
}, "{extends, tools}").transform(({ extends: sources, tools }) => ({ sources, changes: tools }));

const ONE = byForm<CatalogSpec>((value) =>
  isObject(value) && !liveForm(value) ? VARIANT : some(SOURCE).transform((sources) => ({ sources }))
);

const LABELLED = z.record(z.string(), ONE)
  .refine((given) => Object.keys(given).length > 0, { error: "at least one catalog" })
  .transform((given) => Object.entries(given).map(([label, spec]) => ({ label, ...spec })));

/** A suite's `catalog`: one, or several by label. */
export const CATALOGS = byForm<CatalogSpec[]>((value) =>
  hasLabels(value) ? LABELLED : ONE.transform((spec) => [spec])
);

export function catalogName(label: string | undefined): string {
  return label === undefined ? "the catalog" : `the catalog ${quote(label)}`;
}

function liveForm(value: unknown): typeof LIVE[keyof typeof LIVE] | undefined {
  return isObject(value) ? Object.entries(LIVE).find(([key]) => key in value)?.[1] : undefined;
}

/** `url`, `command` and `config` are labels too, beside other labels. What a client's entry has beside them is none. */
function hasLabels(value: unknown): boolean {
  if (!isObject(value) || "extends" in value) return false;
  const form = liveForm(value);
  return !form ||
    Object.keys(value).some((key) => !(key in form.shape) && !/^(env|cwd|headers|type)$/.test(key));
}
