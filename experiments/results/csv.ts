import { valueOf } from "./factors.ts";
import type { Cell, Summary } from "./summary.ts";
import { MEASURES } from "./trial.ts";

type Value = string | number | boolean | null | undefined;
type Column = [head: string, value: (cell: Cell) => Value];

const COUNTS = ["n", "passed", "endpoint_errors", "inconclusive", "cases", "rate", "low", "high"] as const;
const COSTS = ["mean_input_tokens", "mean_output_tokens", "median_latency_ms", "p95_latency_ms"] as const;

const FIGURES: Column[] = [
  ...COUNTS.map((name): Column => [name, (cell) => cell[name]]),
  ["k", (cell) => cell.pass_k.at(-1)?.k],
  ["pass_k", (cell) => cell.pass_k.at(-1)?.rate],
  ...MEASURES.flatMap((name): Column[] => [
    [name, (cell) => cell[name].rate],
    ...(["n", "low", "high"] as const).map((part): Column => [`${name}_${part}`, (cell) => cell[name][part]]),
  ]),
  ...COSTS.map((name): Column => [name, (cell) => cell[name]]),
];

/** One row for each cell: its factors, then its figures. */
export function summaryCsv({ cells }: Summary): string {
  const names = new Set(cells.flatMap(({ factors }) => Object.keys(factors)));
  const columns = [
    ...Array.from(names, (name): Column => [
      FIGURES.some(([head]) => head === name) ? `factor_${name}` : name,
      ({ factors }) => valueOf(factors, name),
    ]),
    ...FIGURES,
  ];
  const rows = [
    columns.map(([head]) => head),
    ...cells.map((cell) => columns.map(([, value]) => value(cell))),
  ];
  const text = rows.map((row) => `${row.map(field).join(",")}\r\n`).join("");
  // Excel reads UTF-8 only after a byte order mark. Other programs trip over one, so ASCII goes without.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}

/** A spreadsheet runs text that starts like a formula, and in some locales starts a new field at a semicolon. */
function field(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = value.replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
