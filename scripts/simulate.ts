// Measures the statistics of `eval` on made-up runs whose truth is known. Exits 1 if a stated rate is missed.
// Usage: deno run -A scripts/simulate.ts [RUNS]
import { type Random, seededRandom } from "../base/random.ts";
import { compareCells, testCells } from "../experiments/results/compare.ts";
import type { CellOutcomes } from "../experiments/results/summary.ts";
import { ALPHA, type Interval, mean, meanInterval } from "../experiments/statistics/interval.ts";
import { POWER } from "../experiments/statistics/sample-size.ts";

/** Larger suites take too long to simulate. */
const MAX_ADVISED = 1000;
/** Pilots of so many cases and repeats, with so many levels, this true drop and this correlation. */
const PILOTS = [
  [12, 1, 2, 0.25, 1],
  [12, 1, 2, 0.25, 0.5],
  [12, 5, 2, 0.1, 0.5],
  [30, 1, 2, 0.1, 1],
  [30, 1, 2, 0.1, 0.5],
  [30, 3, 2, 0.1, 0.5],
  [100, 1, 2, 0.1, 0.5],
  [30, 1, 3, 0.2, 0.5],
] as const;

export interface World {
  cases: number;
  repeats: number;
  rate: number;
  /** The correlation between two tries of one case, from 0 to 1. */
  correlation: number;
  /** Beta: cases' rates spread smoothly. Rare: most have the mean rate, and the rest always pass or always fail. */
  shape: "beta" | "rare";
}

/** The tries of one new case. */
function newCase({ rate, correlation, shape }: World, random: Random): () => boolean {
  if (shape === "rare" || correlation === 0 || correlation === 1) {
    const own = random.next() < correlation ? Number(random.next() < rate) : rate;
    return () => random.next() < own;
  }
  // Pólya's urn draws from a beta-distributed rate without having to pick it.
  let weight = 1 / correlation - 1;
  let passes = rate * weight;
  return () => {
    const passed = random.next() < passes / weight++;
    if (passed) passes++;
    return passed;
  };
}

/** A cell for each combination of levels. The last model is `drop` worse, and loses `outage` of its trials. */
function newRun(
  world: World,
  levels: number[],
  random: Random,
  { drop = 0, outage = 0 } = {},
): CellOutcomes[] {
  const cases = Array.from({ length: world.cases }, () => newCase(world, random));
  const grid = levels.reduce<number[][]>(
    (rows, count) => rows.flatMap((row) => Array.from({ length: count }, (_, level) => [...row, level])),
    [[]],
  );
  return grid.map((row) => {
    const last = row[0] === levels[0]! - 1;
    const letter = (next: () => boolean): string => {
      if (last && random.next() < outage) return "E";
      return next() && !(last && random.next() < drop / world.rate) ? "P" : "F";
    };
    const by_case = cases.map((next, id) => {
      let outcomes = "";
      while (outcomes.length < world.repeats) outcomes += letter(next);
      return { case: String(id), outcomes };
    });
    return { factors: Object.fromEntries(row.entries()), by_case };
  });
}

function share(runs: number, seed: unknown[], holds: (random: Random) => boolean): number {
  const random = seededRandom(JSON.stringify(seed));
  return mean(Array.from({ length: runs }, () => Number(holds(random))));
}

/** How often a cell's interval holds the true rate. `naive` takes every trial as independent. */
export function coverage(world: World, runs: number, naive = false): number {
  const known = new Map<string, Interval>();
  return share(runs, [world], (random) => {
    const tries = newRun(world, [1], random)[0]!.by_case.map(({ outcomes }) =>
      [...outcomes].map((one) => Number(one === "P"))
    );
    const scores = (naive ? tries.flat() : tries.map(mean)).sort();
    const key = scores.join();
    if (!known.has(key)) known.set(key, meanInterval(scores));
    return known.get(key)!.low <= world.rate && world.rate <= known.get(key)!.high;
  });
}

/** How often a comparison's interval holds the true difference. */
export function differenceCoverage(world: World, drop: number, runs: number): number {
  return share(runs, [world, drop], (random) => {
    const { low, high } = compareCells(newRun(world, [2], random, { drop }))[0]!;
    return low <= -drop && -drop <= high;
  });
}

/** How often a run of identical cells has any verdict of better or worse. */
export function falseAlarms(world: World, levels: number[], runs: number, outage = 0): number {
  return share(
    runs,
    [world, levels, outage],
    (random) =>
      testCells(newRun(world, levels, random, { outage })).some(({ verdict }) =>
        verdict !== "no detectable difference"
      ),
  );
}

/** How often the first comparison, of the two models over all cells, finds a true drop. */
export function power(world: World, levels: number[], drop: number, runs: number): number {
  return share(
    runs,
    [world, levels, drop],
    (random) => testCells(newRun(world, levels, random, { drop }))[0]!.verdict === "worse",
  );
}

/**
 * Follows the advice of pilot runs that found nothing. `same` is how often a suite of the advised size then finds a
 * difference, if its cases are drawn from the pilot's. `fresh` draws new cases, so it includes the pilot's own error.
 */
function adviceKept(
  world: World,
  levels: number[],
  drop: number,
  runs: number,
): { advised: number[]; same: number; fresh: number } {
  const random = seededRandom(JSON.stringify([world, levels, drop]));
  const advised: number[] = [];
  let [same, fresh] = [0, 0];
  for (let tries = 0; advised.length < runs && tries < 100 * runs; tries++) {
    const pilot = newRun(world, levels, random, { drop });
    const { cases_needed: cases, difference, cells } = compareCells(pilot).at(-1)!;
    if (!cases || cases > MAX_ADVISED) continue;
    advised.push(cases);
    const picks = Array.from({ length: cases }, () => random.int(0, world.cases - 1));
    const redrawn = pilot.map(({ factors, by_case }) => (
      { factors, by_case: picks.map((at, id) => ({ ...by_case[at]!, case: String(id) })) }
    ));
    const verdictOf = (run: CellOutcomes[]): string | undefined =>
      testCells(run).find((one) => String(one.cells) === String(cells))?.verdict;
    same += Number(verdictOf(redrawn) === (difference < 0 ? "worse" : "better"));
    fresh += Number(verdictOf(newRun({ ...world, cases }, levels, random, { drop })) === "worse");
  }
  return {
    advised: advised.sort((a, b) => a - b),
    same: same / advised.length,
    fresh: fresh / advised.length,
  };
}

function worlds(cases: number[], repeats: number[], rates: number[], correlations: number[]): World[] {
  return cases.flatMap((cases) =>
    repeats.flatMap((repeats) =>
      rates.flatMap((rate) =>
        correlations.flatMap((correlation) =>
          (correlation % 1 === 0 ? ["beta"] as const : ["beta", "rare"] as const)
            .map((shape) => ({ cases, repeats, rate, correlation, shape }))
        )
      )
    )
  );
}

function row(...cells: (string | number)[]): void {
  const texts = cells.map((cell) => typeof cell === "number" ? `${(cell * 100).toFixed(1)}%` : cell);
  console.log(`| ${texts.join(" | ")} |`);
}

function head(...names: string[]): void {
  console.log();
  row(...names);
  row(...names.map(() => "---"));
}

function main(runs: number): boolean {
  // The worst of many settings is off by chance alone, so each is allowed three standard errors.
  const allowed = ALPHA + 3 * Math.sqrt(ALPHA * (1 - ALPHA) / runs);
  const errors: number[] = [];

  head("Cases", "Settings", "Rate: least", "Rate: mean", "Difference: least", "Unclustered: least");
  for (const cases of [3, 5, 10, 30, 100]) {
    const grid = worlds([cases], [3, 10], [0.05, 0.5, 0.8, 0.95, 0.99], [0, 0.1, 0.5, 0.9, 1]);
    const own = grid.map((world) => coverage(world, runs));
    const paired = worlds([cases], [1, 5], [0.8], [0, 0.5])
      .flatMap((world) => [0, 0.1, 0.4].map((drop) => differenceCoverage(world, drop, runs)));
    const naive = grid.filter(({ rate }) => rate === 0.8).map((world) => coverage(world, runs, true));
    row(
      String(cases),
      String(grid.length),
      Math.min(...own),
      mean(own),
      Math.min(...paired),
      Math.min(...naive),
    );
    errors.push(1 - Math.min(...own, ...paired));
  }

  head("Cells", "Comparisons", "False verdict: most", "Mean", "One model loses 60% of its trials");
  for (const levels of [[2], [2, 2], [2, 2, 2], [12], [2, 2, 3, 2], [4, 3, 4]]) {
    const grid = worlds([15, 60], [5], [0.5, 0.9], [0.3]);
    const alarms = grid.map((world) => falseAlarms(world, levels, runs));
    const uneven = falseAlarms(grid.at(-2)!, levels, runs, 0.6);
    const run = newRun(grid[0]!, levels, seededRandom(0));
    row(
      `${run.length} (${levels.join("×")})`,
      String(testCells(run).length),
      Math.max(...alarms),
      mean(alarms),
      uneven,
    );
    errors.push(...alarms, uneven);
  }

  head(
    "Cases × repeats",
    ...[2, 8].flatMap((cells) => [5, 10, 20].map((drop) => `${cells} cells, ${drop} points`)),
  );
  for (const world of worlds([10, 30, 100], [1, 5], [0.8], [0.5]).filter(({ shape }) => shape === "beta")) {
    const found = [[2], [2, 2, 2]].flatMap((levels) =>
      [0.05, 0.1, 0.2].map((drop) => power(world, levels, drop, runs))
    );
    row(`${world.cases} × ${world.repeats}`, ...found);
  }
  return adviceTable(runs) && Math.max(...errors) <= allowed;
}

/** True where the advice gives the stated power, within three standard errors and 5 points for "about". */
function adviceTable(runs: number): boolean {
  head(
    "Cases × repeats",
    "Cells",
    "True drop",
    "Correlation",
    "Advised: median",
    "10% to 90%",
    "Found",
    "On new cases",
  );
  const gaps = PILOTS.map(([cases, repeats, cells, drop, correlation]) => {
    const world = { cases, repeats, rate: 0.8, correlation, shape: "beta" } as const;
    const { advised, same, fresh } = adviceKept(world, [cells], drop, runs);
    const [low, median, high] = [0.1, 0.5, 0.9].map((share) => advised[Math.floor(share * advised.length)]);
    row(
      `${cases} × ${repeats}`,
      ...[cells, drop * 100, correlation, median].map(String),
      `${low} to ${high}`,
      same,
      fresh,
    );
    return Math.abs(same - POWER);
  });
  return Math.max(...gaps) <= 0.05 + 3 * Math.sqrt(POWER * (1 - POWER) / runs);
}

if (import.meta.main) {
  const runs = Number(Deno.args[0] ?? 1000);
  if (!Number.isInteger(runs) || runs < 1) {
    console.error("Give the number of runs for each setting, such as 1000.");
    Deno.exit(2);
  }
  Deno.exit(main(runs) ? 0 : 1);
}
