import { plural } from "../../base/text.ts";
import { holm } from "../statistics/exact.ts";
import { ALPHA, mean } from "../statistics/interval.ts";
import { casesNeeded } from "../statistics/sample-size.ts";
import { signFlip } from "../statistics/sign-flip.ts";
import { rounded } from "./cell.ts";
import { flipsOf } from "./flips.ts";
import type { BaselineChange, Cell, Summary } from "./summary.ts";
import { points, pText } from "./wording.ts";

export type Match = readonly [before: Cell, after: Cell];

/** One cell or all of them, as the gate tested them. */
export interface GateTest {
  pool: Match[];
  differences: number[];
  /** The gate's own p, for a drop. */
  dropP: number;
}

/** A drop has the gate's verdict. A gain is tested as between two cells of one run, so that both ways agree. */
export function changesOf(tests: GateTest[], summary: Summary, baseline: Summary): BaselineChange[] {
  const gainPs = holm(tests.map(({ differences }) => signFlip(differences)));
  return tests.flatMap(({ pool, differences, dropP }, at): BaselineChange[] => {
    if (differences.length === 0) return [];
    const difference = rounded(mean(differences));
    const adjusted_p = difference < 0 ? dropP : gainPs[at]!;
    const isOpen = adjusted_p > ALPHA;
    const [before, after] = pool[0]!;
    const level = (difference < 0 ? 2 : 1) * ALPHA / tests.length;
    return [{
      cell: pool.length > 1 ? null : summary.cells.indexOf(after),
      cases: differences.length,
      difference,
      adjusted_p,
      verdict: isOpen ? "no detectable difference" : difference < 0 ? "worse" : "better",
      cases_needed: isOpen ? casesNeeded(differences, level) : null,
      flips: pool.length > 1 ? undefined : flipsOf(
        { cell: before, catalogs: baseline.catalogs },
        { cell: after, catalogs: summary.catalogs },
      ),
    }];
  });
}

/** Nothing for a drop that the gate's reasons already tell of. */
export function changeSentence(name: string, change: BaselineChange): string | undefined {
  const { difference, verdict, adjusted_p, cases_needed, flips } = change;
  const flipped = flips ? flips.gained.length + flips.lost.length : 0;
  if (verdict === "worse" || (difference === 0 && flipped === 0)) return undefined;
  const cases = flips
    ? `, with ${plural(flips.gained.length, "case")} gained and ${flips.lost.length} lost`
    : "";
  const size = `${points(difference)} points${cases}`;
  if (verdict === "better") {
    return `${name} is detectably better than the baseline: ${size} (p ${pText(adjusted_p)}).`;
  }
  if (difference === 0) return `${name} is level with the baseline${cases}.`;
  const needed = cases_needed ? ` About ${cases_needed} cases like these would detect that.` : "";
  return `${name} differs from the baseline by ${size}, which could be chance.${needed}`;
}
