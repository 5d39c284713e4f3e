// Flipped cases as rows with two sides, for the terminal and the page alike.
import { without } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { factorsText, only, varying } from "./factors.ts";
import type { Flip, Flips, Summary } from "./summary.ts";
import type { ToolText } from "./trial.ts";
import { changeText, NO_CALL } from "./wording.ts";

export interface FlipList {
  title: string;
  /** What the two sides are called. */
  sides: [from: string, to: string];
  /** Those that were lost come first. */
  flips: Flip[];
}

export interface FlipRow {
  head: string;
  from: string;
  /** Absent where it is the same. */
  to?: string;
  kind: "choice" | "tool" | "argument";
}

export const UNCHANGED = "(the same)";
const UNKNOWN = "(not known)";

export function flipLists({ cells, comparisons, gates }: Summary): FlipList[] {
  const names = varying(cells.map(({ factors }) => factors));
  const listOf = (
    what: string,
    at: number,
    left: string[],
    { gained, lost }: Flips,
  ): Omit<FlipList, "sides"> => {
    const where = factorsText(without(only(cells[at]?.factors ?? {}, names), left));
    return {
      title: `${what}${where && ` (${where})`}: ${plural(gained.length, "case")} gained, ${lost.length} lost`,
      flips: [...lost, ...gained],
    };
  };
  const own = comparisons.flatMap((one): FlipList[] =>
    one.flips && one.cells
      ? [{
        ...listOf(changeText(one), one.cells[0], varying([one.from, one.to]), one.flips),
        sides: [Object.values(one.from).join(", "), Object.values(one.to).join(", ")],
      }]
      : []
  );
  const againstBaseline = gates.flatMap(({ changes = [] }) => changes).flatMap((
    { cell, flips },
  ): FlipList[] =>
    flips && cell !== null
      ? [{ ...listOf("baseline → now", cell, [], flips), sides: ["baseline", "now"] }]
      : []
  );
  return [...own, ...againstBaseline].filter(({ flips }) => flips.length > 0);
}

export function isGain({ from, to }: Flip): boolean {
  return to.passed > from.passed;
}

/** What was chosen on each side, and how each tool in question was described there. */
export function flipRows({ n, from, to, tools }: Flip): FlipRow[] {
  const [worse, better] = from.passed < to.passed ? [from, to] : [to, from];
  const choice = (side: Flip["from"]): string => {
    const called = side.called?.map((name) => name || "(no name)").join(", ") ?? UNKNOWN;
    // With the right tools, the names do not show what went wrong.
    const why = side === worse && side.detail && String(worse.called) === String(better.called);
    const count = n > 1 ? ` (${side.passed} of ${n} passed)` : "";
    return `${side === worse ? "✗" : "✓"} ${called || NO_CALL}${count}${why ? `. ${side.detail}` : ""}`;
  };
  return [
    { kind: "choice", head: "chose", from: choice(from), to: choice(to) },
    ...tools.flatMap(({ from, to }) => toolRows(from, to)),
  ];
}

/** Of the arguments, only those whose descriptions differ. */
function toolRows(from: ToolText | null, to: ToolText | null): FlipRow[] {
  const row = (kind: FlipRow["kind"], head: string, before: string, after: string): FlipRow => (
    {
      kind,
      head,
      from: before || "(no description)",
      to: after === before ? undefined : after || "(no description)",
    }
  );
  const name = [...new Set([from?.name, to?.name])].filter(Boolean).join(" → ");
  const first = row("tool", name, from?.description ?? UNKNOWN, to?.description ?? UNKNOWN);
  if (!from || !to) return [first];
  const [before, after] = [
    new Map(Object.entries(from.arguments ?? {})),
    new Map(Object.entries(to.arguments ?? {})),
  ];
  const rest = [...new Set([...before.keys(), ...after.keys()])]
    .map((path) => row("argument", path, before.get(path) ?? "", after.get(path) ?? ""));
  return [first, ...rest.filter(({ to }) => to !== undefined)];
}
