import { widestOf } from "./columns.ts";
import { valueOf, valueText, varying } from "./factors.ts";
import type { Summary } from "./summary.ts";
import type { Factors } from "./trial.ts";

/** Shorter than this, a level is no wider than its column's head. */
const MIN_WIDTH = 8;

/** Gives letters to the levels of the widest factors until the run fits. Cut short, two models could look alike. */
export function abbreviate(
  summary: Summary,
  fits: (summary: Summary) => boolean,
): { short: Summary; legend: string[] } {
  const all = summary.cells.map(({ factors }) => factors);
  const wide = varying(all)
    .map((name) => ({ name, levels: [...new Set(all.map((factors) => valueText(factors, name)))] }))
    .filter(({ levels }) => widestOf(levels) >= MIN_WIDTH)
    .sort((a, b) => widestOf(b.levels) - widestOf(a.levels));
  let short = summary;
  const legend: string[] = [];
  for (const { name, levels } of wide) {
    if (fits(short)) break;
    const rename = (factors: Factors): Factors =>
      valueOf(factors, name) === undefined
        ? factors
        : { ...factors, [name]: letters(levels.indexOf(valueText(factors, name))) };
    short = {
      ...short,
      cells: short.cells.map((cell) => ({ ...cell, factors: rename(cell.factors) })),
      comparisons: short.comparisons.map((one) => ({ ...one, from: rename(one.from), to: rename(one.to) })),
    };
    legend.push(...levels.map((level, at) => `${name} ${letters(at)} = ${level}`));
  }
  return { short, legend };
}

/** A to Z, then AA. */
function letters(index: number): string {
  return (index >= 26 ? letters(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + index % 26);
}
