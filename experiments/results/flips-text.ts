import { tableLines } from "../../base/table.ts";
import stringWidth from "string-width";
import { oneLine, plural } from "../../base/text.ts";
import { widestOf, WIDTH, wrap } from "./columns.ts";
import { type FlipList, flipLists, type FlipRow, flipRows, isGain, UNCHANGED } from "./flip-rows.ts";
import type { Flip, Summary } from "./summary.ts";

const MAX_LISTS = 4;
/** Each way. */
const MAX_FLIPS = 6;
const MAX_HEAD = 26;
const MAX_TEXT = 240;
/** The indent and the two gaps. */
const SPACING = 6;

/** For each comparison that has flipped cases, a block with the two sides next to each other. */
export function flipBlocks(summary: Summary): string[][] {
  const lists = flipLists(summary);
  const left = lists.length - MAX_LISTS;
  return [
    ...lists.slice(0, MAX_LISTS).flatMap(blocksOf),
    left > 0 ? [`… and the flipped cases of ${plural(left, "more comparison")} in --json and --html.`] : [],
  ];
}

function blocksOf({ title, sides, flips }: FlipList): string[][] {
  const shown = [false, true].flatMap((gain) =>
    flips.filter((flip) => isGain(flip) === gain).slice(0, MAX_FLIPS)
  );
  const tables = shown.map(flipRows);
  const head = Math.min(MAX_HEAD, widestOf(tables.flat().map(headOf)));
  const side = Math.floor((WIDTH - SPACING - head) / 2);
  const lines = (...texts: string[]): string[] => {
    const widths = [head, side, side];
    const columns = texts.map((text, at) => wrap(text, "", widths[at], "break"));
    const rows = Array.from(
      { length: Math.max(...columns.map(({ length }) => length)) },
      (_, row) => columns.map((column) => column[row] ?? ""),
    );
    // The first row holds the columns open, so that all cases line up.
    return tableLines([widths.map((width) => "-".repeat(width)), ...rows], stringWidth).slice(1)
      .map((line) => `  ${line}`.trimEnd());
  };
  const blocks = shown.map((flip, at) => [
    ...wrap(`${isGain(flip) ? "Gained" : "Lost"}: ${caseText(flip)}`, "  "),
    ...lines("", ...sides),
    ...tables[at]!.flatMap((row) => lines(headOf(row), ...excerpts(row))),
  ]);
  const left = flips.length - shown.length;
  return [
    wrap(title),
    ...blocks,
    left > 0 ? [`… and ${plural(left, "more case")} in --json and --html.`] : [],
  ];
}

function caseText({ case: id, prompt = id }: Flip): string {
  return oneLine(prompt.trim() === id ? id : `${prompt} (${id})`, 300);
}

function headOf({ kind, head }: FlipRow): string {
  return oneLine(kind === "argument" ? `· ${head}` : head, 300);
}

/** Long texts start shortly before their first difference, which a cut could otherwise hide. */
function excerpts({ from, to }: FlipRow): string[] {
  if (to === undefined) return [oneLine(from, MAX_TEXT), UNCHANGED];
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  const isCut = same > MAX_TEXT / 2 && Math.max(from.length, to.length) > MAX_TEXT;
  const start = isCut ? Math.max(same - 60, from.lastIndexOf(" ", same - 30) + 1) : 0;
  return [from, to].map((text) => oneLine((isCut ? "…" : "") + text.slice(start).toWellFormed(), MAX_TEXT));
}
