import { didYouMean, plural, quote } from "../../base/text.ts";
import { SIZE_FACTOR } from "../results/trial.ts";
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
import type { Pool } from "./pool.ts";
import { score } from "./score.ts";
import type { SuiteCase } from "./suite-schema.ts";
import { firstRepeat, type Suite } from "./suite.ts";

const DEFAULT_MAX_ROUNDS = 4;

/** Crosses the factors of a suite. */
export function crossSuite(suite: Suite, pool: Pool, models: Contestant[], name: string): Experiment {
  const sizes = sizesOf(suite, pool);
  for (const index of suite.cases.keys()) checkCase(suite, index, pool, Math.min(...sizes));
  const drawer = new Drawer(pool.tools);
  const definitions = [...pool.tools.values()].map(({ definition }) => definition);
  return {
    name,
    cells: cellsOf(suite, models, sizes),
    cases: suite.cases.map((one) => caseOf(one, suite, drawer)),
    repeats: suite.repeats,
    seed: suite.seed,
    identity: [suite.cases, suite.maxRounds, definitions, [...pool.files.values()].map(({ value }) => value)],
  };
}

export function expectationOf({ expect, allow }: SuiteCase): Expectation {
  return { expected: expect.map((call) => ({ name: call.tool, arguments: call.arguments })), allow };
}

function cellsOf(suite: Suite, models: Contestant[], sizes: number[]): Cell[] {
  const { prompts, distractors, position, validation, search } = suite;
  const factors = [models, prompts && Object.keys(prompts), sizes, distractors, position, validation, search];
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
  vary("prompt", prompts && Object.keys(prompts), (label) => ({ system: prompts![label] ?? undefined }));
  vary(SIZE_FACTOR, sizes, (size) => ({ size }));
  vary("distractors", distractors, (distractors) => ({ distractors }));
  vary("position", position, (position) => ({ position }));
  vary("validation", validation, (kind) => ({ strict: kind === "strict" }));
  vary("search", search, (search) => ({ search }));
  return cells;
}

function caseOf(one: Suite["cases"][number], suite: Suite, drawer: Drawer): Case {
  const { id, prompt, expect } = one;
  const needed = neededBy(one);
  const most = suite.maxRounds ?? Math.max(DEFAULT_MAX_ROUNDS, expect.length + 2);
  return {
    id,
    prompt,
    rounds: { usual: Math.min(expect.length > 0 ? 2 : 1, most), most },
    tools: (cell, repeat) =>
      drawer.draw({ ...cell, prompt, needed, seed: JSON.stringify([suite.seed, id, repeat]) }),
    score: (evidence) =>
      score(evidence, expectationOf(one)).then((scored) => ({ ...scored, allow: one.allow })),
  };
}

function neededBy({ expect }: SuiteCase): string[] {
  return [...new Set(expect.map(({ tool }) => tool))];
}

function sizesOf(suite: Suite, { tools }: Pool): number[] {
  const sizes = (suite.tools ?? [undefined]).map((size) => size ?? tools.size);
  const over = sizes.findIndex((size) => size > tools.size);
  if (over !== -1) {
    const more = suite.catalog.includes("inventory") ? "a mock file" : "inventory, which has 250,";
    const problem = `the catalog has ${plural(tools.size, "tool")}, not ${sizes[over]}.`;
    throw suite.error(["tools", over], `${problem} Ask for fewer, or add ${more} to "catalog".`);
  }
  const again = firstRepeat(sizes);
  if (again !== -1) throw suite.error(["tools", again], `${sizes[again]} is the same as all. Keep one.`);
  return sizes;
}

function checkCase(suite: Suite, index: number, { tools }: Pool, smallest: number): void {
  const one = suite.cases[index]!;
  const named = [
    ...one.expect.map(({ tool }, i) => ({ tool, path: ["expect", i, "tool"] })),
    ...one.allow.map((tool, i) => ({ tool, path: ["allow", i] })),
  ];
  const unknown = named.find(({ tool }) => !tools.has(tool));
  if (unknown && !suite.ownCases) {
    throw suite.error(["catalog"], 'the built-in cases need the catalog inventory. Add it, or give "cases".');
  }
  if (unknown) {
    const hint = didYouMean(unknown.tool, [...tools.keys(), "none"]) ||
      ' Name its mock file under "catalog".';
    throw suite.error(
      ["cases", index, ...unknown.path],
      `the catalog has no tool ${quote(unknown.tool)}.${hint}`,
    );
  }
  for (const [i, { tool, arguments: wanted = {} }] of one.expect.entries()) {
    const { properties = {}, additionalProperties, patternProperties } =
      tools.get(tool)!.definition.inputSchema;
    const known = Object.keys(properties ?? {});
    const stray = Object.keys(wanted).find((key) => !key.startsWith("$") && !known.includes(key));
    if (stray === undefined || additionalProperties || patternProperties) continue;
    // A schema that is silent on other arguments allows them, but a near miss would fail every model.
    const slip = didYouMean(stray, known.filter((key) => !Object.hasOwn(wanted, key)));
    if (additionalProperties !== false && !slip) continue;
    const hint = slip || ` It takes: ${known.join(", ") || "none"}.`;
    const path = ["cases", index, "expect", i, "arguments", stray];
    throw suite.error(path, `${tool} has no argument ${quote(stray)}.${hint}`);
  }
  const count = neededBy(one).length;
  if (count > smallest) {
    const problem = `the case ${
      quote(one.id)
    } expects ${count} tools, which do not fit a catalog of ${smallest}.`;
    throw suite.error(["tools"], problem);
  }
}
