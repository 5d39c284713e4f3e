import stringWidth from "string-width";
import { tableLines } from "../../base/table.ts";
import { oneLine } from "../../base/text.ts";

export const WIDTH = 100;
const GAP = "  ";
const MIN_WIDTH = 3;

export interface Column<Row> {
  head: string;
  text: (row: Row, index: number) => string;
  /** Figures align right. Users' text aligns left, and is shortened to make the table fit. */
  kind?: "figure" | "user" | "fixed";
}

/** Whether the table needs no shortening. */
export function fits<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): boolean {
  return excess(textsOf(columns, rows).map(widestOf)) <= 0;
}

/** The lines of a table of at most 100 columns. */
export function tabulate<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string[] {
  const texts = textsOf(columns, rows);
  const widths = texts.map(widestOf);
  const flexible = [...columns.keys()].filter((at) => columns[at]!.kind === "user");
  while (excess(widths) > 0) {
    const [widest] = flexible.sort((a, b) => widths[b]! - widths[a]!);
    if (widest === undefined || widths[widest]! <= MIN_WIDTH) break;
    widths[widest]!--;
  }
  const cells = texts[0]!.map((_, row) => texts.map((column, at) => shorten(column[row]!, widths[at]!)));
  return tableLines(cells, stringWidth, columns.map(({ kind = "figure" }) => kind === "figure"));
}

/** A paragraph as lines. Those after the first are indented. `long` is what becomes of a word that fits no line. */
export function wrap(
  text: string,
  indent = "",
  width = WIDTH,
  long: "shorten" | "break" = "shorten",
): string[] {
  const fit = long === "break" ? pieces : shorten;
  const lines: string[] = [];
  for (const word of oneLine(text, 2000).split(" ").flatMap((one) => fit(one, width - indent.length))) {
    const last = lines.at(-1);
    if (last !== undefined && stringWidth(`${last} ${word}`) <= width) lines[lines.length - 1] += ` ${word}`;
    else lines.push(last === undefined ? word : indent + word);
  }
  return lines;
}

export function widestOf(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);
}

function textsOf<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string[][] {
  return columns.map(({ head, text }) => [head, ...rows.map(text)].map((one) => oneLine(one, 300)));
}

function excess(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - WIDTH;
}

/** Some scripts have no spaces, so a whole description can be one word. */
function pieces(word: string, width: number): string[] {
  if (stringWidth(word) <= width) return [word];
  const parts = [""];
  for (const { segment } of new Intl.Segmenter().segment(word)) {
    if (stringWidth(parts.at(-1) + segment) > width) parts.push("");
    parts[parts.length - 1] += segment;
  }
  return parts;
}

/** Cuts the middle: names of models and tools often differ only at their ends. */
function shorten(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const take = (chars: string[], room: number): string[] =>
    chars.filter((char) => (room -= stringWidth(char)) >= 0);
  const chars = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const start = take(chars, Math.floor((width - 1) / 2)).join("");
  return `${start}…${take(chars.reverse(), width - 1 - stringWidth(start)).reverse().join("")}`;
}
