import type { Cell, Flip, Flips, Summary } from "./summary.ts";
import type { ToolText, Trial } from "./trial.ts";

/** A cell, and the run that it is from. */
export interface Side {
  cell: Cell;
  catalogs: Summary["catalogs"];
}

type CaseOutcomes = Cell["by_case"][number];

/** The tools that the trials tell of, for each catalog. */
export function catalogsOf(trials: readonly Trial[]): Summary["catalogs"] {
  const records = Map.groupBy(trials.flatMap(({ catalog }) => catalog ?? []), ({ id }) => id);
  if (records.size === 0) return undefined;
  return Object.fromEntries(Array.from(records, ([id, own]) => {
    // Two catalogs with the same definitions may differ in which tools they say were renamed.
    const tools = own.flatMap(({ tools }) => tools).sort((a, b) => Number("was" in a) - Number("was" in b));
    return [id, [...new Map(tools.map((tool) => [tool.name, tool])).values()]];
  }));
}

/** The cases that pass more often on one side, the largest changes first. Repeats pair up as in the test. */
export function flipsOf(from: Side, to: Side): Flips {
  const earlier = new Map(from.cell.by_case.map((one) => [one.case, one]));
  const [fromTools, toTools] = [toolsOf(from), toolsOf(to)];
  const flips = to.cell.by_case.flatMap((after): Flip[] => {
    const before = earlier.get(after.case);
    if (!before) return [];
    const n = Math.min(scoredOf(before).length, scoredOf(after).length);
    const [passedBefore, passedAfter] = [passesOf(before, n), passesOf(after, n)];
    if (passedBefore === passedAfter) return [];
    const worse = passedBefore < passedAfter ? before : after;
    const { prompt, called, detail = null } = worse.failure ?? {};
    const keysOf = (one: CaseOutcomes, names: string[] = []): string[] =>
      names.map((name) => (one === before ? fromTools : toTools).keys.get(name) ?? name);
    const expected = [before, after].flatMap((one) => keysOf(one, one.expected));
    const keys = [...new Set([...expected, ...keysOf(worse, called)])];
    const sideOf = (one: CaseOutcomes, passed: number): Flip["from"] =>
      one === worse ? { passed, called: called ?? null, detail } : { passed, called: one.expected ?? null };
    return [{
      case: after.case,
      ...prompt && { prompt },
      n,
      from: sideOf(before, passedBefore),
      to: sideOf(after, passedAfter),
      tools: keys.map((key) => ({
        expected: expected.includes(key),
        from: fromTools.texts.get(key) ?? null,
        to: toTools.texts.get(key) ?? null,
      })).filter(({ from, to }) => from ?? to),
    }];
  }).sort((a, b) => Math.abs(gainOf(b)) - Math.abs(gainOf(a)));
  return { gained: flips.filter((flip) => gainOf(flip) > 0), lost: flips.filter((flip) => gainOf(flip) < 0) };
}

interface Tools {
  /** By the name that the cases use. */
  texts: Map<string, ToolText>;
  /** That name, by the one that the model was offered. */
  keys: Map<string, string>;
}

function toolsOf({ cell, catalogs }: Side): Tools {
  const known = catalogs && Object.hasOwn(catalogs, cell.catalog_id ?? "") ? catalogs[cell.catalog_id!]! : [];
  return {
    texts: new Map(known.map((tool) => [tool.was ?? tool.name, tool])),
    keys: new Map(known.map((tool) => [tool.name, tool.was ?? tool.name])),
  };
}

function scoredOf({ outcomes }: CaseOutcomes): string {
  return outcomes.replace(/[EI]/g, "");
}

function passesOf(one: CaseOutcomes, n: number): number {
  return scoredOf(one).slice(0, n).replaceAll("F", "").length;
}

function gainOf({ from, to, n }: Flip): number {
  return (to.passed - from.passed) / n;
}
