import { createHash } from "node:crypto";
import { sortedJson } from "../../../base/json.ts";
import { didYouMean, quote } from "../../../base/text.ts";
import type { Script } from "../../../mock/model/script.ts";
import { CALL_TOOL, SEARCH_TOOL } from "../../../tools/search/names.ts";
import type { Suite } from "../suite.ts";
import { type Pool, poolOf } from "./pool.ts";
import { catalogName, type CatalogSpec } from "./schema.ts";
import { type LoadContext, type ReadSource, readSource } from "./sources.ts";
import { withChanges } from "./variant.ts";

/** One level of the factor `catalog`. */
export interface SuiteCatalog extends Pick<Pool, "tools" | "own" | "inputs"> {
  label?: string;
  /** A hash of the definitions, wherever they came from and in whatever order. */
  id: string;
  /** From the cases' names to those that the model is offered, where they differ. */
  renamed: ReadonlyMap<string, string>;
  /** The replies that its mock files give the mock model. */
  script?: Script;
  /** All of it that decides a trial. */
  identity: unknown[];
}

/** Loads what a suite's `catalog` names. A source that several catalogs have is read once. */
export async function loadCatalogs(suite: Suite, context: LoadContext): Promise<SuiteCatalog[]> {
  const read = new Map<string, ReadSource>();
  const warned = new Set<string>();
  const warn = (text: string): void => void (warned.size < warned.add(text).size && context.warn(text));
  const labels = suite.catalog.flatMap(({ label }) => label ?? []);

  async function baseOf(spec: CatalogSpec, extending: CatalogSpec[]): Promise<Pool> {
    const at = [...pathOf(spec), ...spec.changes ? ["extends"] : []];
    const others = spec.changes && spec.sources.length === 1
      ? suite.catalog.filter((one) => one !== spec)
      : [];
    const base = others.find(({ label }) => label === spec.sources[0]);
    if (base && extending.includes(base)) {
      throw suite.error(
        at,
        `${quote(spec.label)} and ${quote(base.label)} extend each other. Give one a file.`,
      );
    }
    if (base) return await load(base, [...extending, spec]);
    const sources = new Set<ReadSource>();
    for (const [index, source] of spec.sources.entries()) {
      const key = JSON.stringify(source);
      const hint = others.length > 0 && typeof source === "string" ? didYouMean(source, labels) : "";
      const refusal = (problem: string): Error => suite.error([...at, index], problem + hint);
      if (!read.has(key)) read.set(key, await readSource(source, { ...context, warn }, refusal));
      sources.add(read.get(key)!);
    }
    return await poolOf([...sources], warn);
  }

  async function load(spec: CatalogSpec, extending: CatalogSpec[] = []): Promise<Pool> {
    return withChanges(
      await baseOf(spec, extending),
      spec.changes ?? {},
      (path, problem) => suite.error([...pathOf(spec), "tools", ...path], problem),
    );
  }

  const catalogs: SuiteCatalog[] = [];
  for (const spec of suite.catalog) catalogs.push(catalogOf(await load(spec), spec, suite));
  for (const same of Map.groupBy(catalogs, ({ id }) => id).values()) {
    if (same.length < 2) continue;
    warn(`These catalogs offer the same tools: ${same.map(({ label }) => quote(label)).join(", ")}.`);
  }
  return catalogs;
}

function pathOf({ label }: CatalogSpec): string[] {
  return label === undefined ? ["catalog"] : ["catalog", label];
}

function catalogOf(
  { tools, own, inputs, mock, contents }: Pool,
  spec: CatalogSpec,
  suite: Suite,
): SuiteCatalog {
  const { label } = spec;
  const definitions = Array.from(tools.values(), ({ definition }) => definition);
  const offered = new Set(definitions.map(({ name }) => name));
  if (tools.size === 0) throw suite.error(pathOf(spec), `${catalogName(label)} has no tools.`);
  const taken = suite.search?.includes(true) && [SEARCH_TOOL, CALL_TOOL].find((name) => offered.has(name));
  if (taken) {
    const problem = `${catalogName(label)} has a tool ${taken}, a name that search needs. Rename it.`;
    throw suite.error(pathOf(spec), problem);
  }
  const renamed = new Map(
    [...tools].flatMap(([was, { definition: { name } }]) => was === name ? [] : [[was, name] as const]),
  );
  return {
    label,
    id: createHash("sha256").update(definitions.map(sortedJson).sort().join()).digest("hex").slice(0, 12),
    tools,
    own,
    renamed,
    inputs,
    script: mock && { replies: mock.model, tools: offered },
    identity: [definitions, contents, ...renamed],
  };
}
