import { plural } from "../../base/text.ts";
import type { Tool } from "../../mcp/catalog.ts";
import type { SearchOptions } from "../../tools/search/catalog.ts";
import { CATALOG_FACTOR, SIZE_FACTOR } from "../results/trial.ts";
import type { SuiteCatalog } from "./catalog/load.ts";
import { catalogName } from "./catalog/schema.ts";
import { checkCase, neededBy } from "./check-case.ts";
import { Drawer } from "./draw.ts";
import type { Expectation } from "./evidence.ts";
import {
  type Case,
  type Cell,
  checkSize,
  type Contestant,
  type Experiment,
  PLAIN_CELL,
} from "./experiment.ts";
import { type Score, score } from "./score.ts";
import type { SuiteCase } from "./suite-schema.ts";
import { firstRepeat, type Suite } from "./suite.ts";

const DEFAULT_MAX_ROUNDS = 4;

export interface Embeddings extends SearchOptions {
  /** What tells their model from another. */
  identity: unknown[];
}

interface Pools {
  drawer: Drawer;
  /** For each tool of the drawer, the name by which the cases know it. */
  names: ReadonlyMap<Tool, string>;
  byLabel: ReadonlyMap<string | undefined, SuiteCatalog>;
}

/** Crosses the factors of a suite. */
export function crossSuite(
  suite: Suite,
  catalogs: SuiteCatalog[],
  models: Contestant[],
  name: string,
  embeddings?: Embeddings,
): Experiment {
  const sizes = sizesOf(suite, catalogs);
  for (const index of suite.cases.keys()) checkCase(suite, index, catalogs, Math.min(...sizes));
  // One draw for all catalogs, so that a case meets the same tools in the same order in each.
  const tools = new Map<string, Tool>();
  for (const [name, tool] of catalogs.flatMap(({ tools }) => [...tools])) {
    tools.set(name, tools.get(name) ?? tool);
  }
  const drawer = new Drawer(tools, embeddings);
  const names = new Map(Array.from(tools, ([name, tool]) => [tool, name]));
  const byLabel = new Map(catalogs.map((catalog) => [catalog.label, catalog]));
  return {
    name,
    cells: cellsOf(suite, models, sizes),
    cases: suite.cases.map((one) => caseOf(one, suite, { drawer, names, byLabel })).map((one) => ({
      ...one,
      search: embeddings,
    })),
    repeats: suite.repeats,
    seed: suite.seed,
    identity: [
      suite.cases,
      suite.maxRounds,
      ...catalogs.flatMap(({ identity }) => identity),
      ...embeddings?.identity ?? [],
    ],
  };
}

/** `renamed` has the names under which a catalog offers the tools that it renames. */
export function expectationOf(
  { expect, allow }: SuiteCase,
  renamed: ReadonlyMap<string, string> = new Map(),
): Expectation {
  const offered = (tool: string): string => renamed.get(tool) ?? tool;
  return {
    expected: expect.map((call) => ({ name: offered(call.tool), arguments: call.arguments })),
    allow: allow.map(offered),
  };
}

function cellsOf(suite: Suite, models: Contestant[], sizes: number[]): Cell[] {
  const { prompts, distractors, position, validation, search } = suite;
  const labels = suite.catalog.flatMap(({ label }) => label ?? []);
  const factors = [
    models,
    suite.catalog,
    prompts && Object.keys(prompts),
    sizes,
    distractors,
    position,
    validation,
    search,
  ];
  checkSize(factors.reduce((count, values) => count * (values?.length ?? 1), 1), 1, suite.repeats);
  let cells = models.map((model): Cell => ({ ...PLAIN_CELL, model, factors: { model: model.label } }));

  /** A factor that the suite leaves out gets no column. */
  function vary<Value extends string | number | boolean>(
    factor: string,
    values: Value[] | undefined,
    effect: (value: Value) => Partial<Cell>,
  ): void {
    if (!values) return;
    cells = cells.flatMap((cell) =>
      values.map((value) => ({ ...cell, ...effect(value), factors: { ...cell.factors, [factor]: value } }))
    );
  }
  vary(CATALOG_FACTOR, labels.length > 0 ? labels : undefined, (catalog) => ({ catalog }));
  vary("prompt", prompts && Object.keys(prompts), (label) => ({ system: prompts![label] ?? undefined }));
  vary(SIZE_FACTOR, sizes.map((size) => size === Infinity ? "all" : size), (size) => ({
    size: size === "all" ? Infinity : size,
  }));
  vary("distractors", distractors, (distractors) => ({ distractors }));
  vary("position", position, (position) => ({ position }));
  vary("validation", validation, (kind) => ({ strict: kind === "strict" }));
  vary("search", search, (search) => ({ search }));
  return cells;
}

function caseOf(one: Suite["cases"][number], suite: Suite, { drawer, names, byLabel }: Pools): Case {
  const { id, prompt, expect } = one;
  const needed = neededBy(one);
  const most = suite.maxRounds ?? Math.max(DEFAULT_MAX_ROUNDS, expect.length + 2);
  const catalog = (cell: Cell): SuiteCatalog => byLabel.get(cell.catalog)!;
  return {
    id,
    prompt,
    rounds: { usual: Math.min(expect.length > 0 ? 2 : 1, most), most },
    catalog,
    async tools(cell, repeat): Promise<Tool[]> {
      const among = catalog(cell).tools;
      const seed = JSON.stringify([suite.seed, id, repeat]);
      return (await drawer.draw({ ...cell, prompt, needed, among, seed })).map((tool) =>
        among.get(names.get(tool)!)!
      );
    },
    async score(evidence, _written, cell): Promise<Score> {
      const expectation = expectationOf(one, catalog(cell).renamed);
      return { ...await score(evidence, expectation), allow: expectation.allow };
    },
  };
}

/** Infinity is all the tools, where the catalogs differ in size. */
function sizesOf(suite: Suite, catalogs: SuiteCatalog[]): number[] {
  const { label, tools } = catalogs.reduce((least, next) =>
    next.tools.size < least.tools.size ? next : least
  );
  const all = catalogs.every((other) => other.tools.size === tools.size) ? tools.size : Infinity;
  const sizes = (suite.tools ?? [undefined]).map((size) => size ?? all);
  const over = sizes.findIndex((size) => size > tools.size && size !== Infinity);
  if (over !== -1) {
    const hasInventory = suite.catalog.some(({ sources }) => sources.includes("inventory"));
    const more = hasInventory ? "a mock file" : "inventory, which has 250,";
    const problem = `${catalogName(label)} has ${plural(tools.size, "tool")}, not ${sizes[over]}.`;
    throw suite.error(["tools", over], `${problem} Ask for fewer, or add ${more} to "catalog".`);
  }
  const again = firstRepeat(sizes);
  if (again !== -1) throw suite.error(["tools", again], `${sizes[again]} is the same as all. Keep one.`);
  return sizes;
}
