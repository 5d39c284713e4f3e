import { CATALOG_FACTOR, cellKey, SIZE_FACTOR, type Trial } from "../../results/trial.ts";

/** A recorded trial, and the name of the file that it is from. */
export interface Sourced {
  trial: Trial;
  file: string;
}

/**
 * Gives recorded trials of different catalogs different levels of the factor `catalog`, named for the first file
 * that has each, so that they are compared and do not add up as repeats.
 */
export function keepCatalogsApart(recorded: Sourced[], warn: (text: string) => void): Trial[] {
  const levels = Map.groupBy(recorded, ({ trial }) => trial.cell[CATALOG_FACTOR]);
  const labels = new Map<Trial, string>();
  for (const [level, own] of levels) {
    const catalogs = [...Map.groupBy(own, ({ trial }) => trial.catalog?.id).values()];
    if (catalogs.filter(([first]) => first!.trial.catalog).length < 2) continue;
    const files = catalogs.map(([first]) => first!.file);
    const names = files.map((file, at) => {
      const name = files.indexOf(file) === files.lastIndexOf(file) ? file : `${file} ${at + 1}`;
      return level === undefined ? name : `${level} (${name})`;
    });
    for (const [at, some] of catalogs.entries()) for (const { trial } of some) labels.set(trial, names[at]!);
    warn(`These runs had different catalogs, so they are compared and not added up: ${names.join(", ")}.`);
  }
  const isWhole = ({ cell, catalog }: Trial): boolean => cell[SIZE_FACTOR] === catalog?.size;
  const sizes = new Set([...labels.keys()].filter(isWhole).map(({ catalog }) => catalog!.size));
  const trials = recorded.map(({ trial }) => {
    if (!labels.has(trial)) return trial;
    // Whole catalogs of two sizes differ in one factor, not two.
    const size = sizes.size > 1 && isWhole(trial) && { [SIZE_FACTOR]: "all" };
    return { ...trial, cell: { ...trial.cell, ...size, [CATALOG_FACTOR]: labels.get(trial)! } };
  });
  if (Map.groupBy(trials, ({ cell }) => cellKey(cell)).values().some(mayMixCatalogs)) {
    warn(
      "Different runs add up as repeats here. Those of release 0.1.0 do not say whether the catalog was the same.",
    );
  }
  return trials;
}

function mayMixCatalogs(trials: Trial[]): boolean {
  return trials.some(({ catalog, bfcl }) => !catalog && !bfcl) &&
    new Set(trials.map(({ run }) => run)).size > 1;
}
