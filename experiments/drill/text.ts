import { tableLines } from "../../base/table.ts";
import { plural } from "../../base/text.ts";
import type { Gate } from "./gate.ts";
import { type Outcome, OUTCOMES } from "./outcome.ts";
import type { DrillResult, DrillRow } from "./result.ts";

/** Worst first. */
const MARKS: Record<Outcome, string> = {
  silent: "✗",
  hung: "✗",
  inconclusive: "?",
  error: "!",
  told_model: "·",
  recovered: "✓",
};

const GATE_WORDS = {
  passed: "✓ No row is worse than in the baseline.",
  failed: "✗ Worse than the baseline:",
  unsettled: "? Cannot compare with the baseline:",
};

export function resultText({ rows, counts, gate }: DrillResult): string {
  const outcomes = Object.keys(MARKS) as Outcome[];
  const sorted = outcomes.flatMap((name) => rows.filter(({ outcome }) => outcome === name));
  const table = tableLines([
    ["  Case", "The agent", "Found by why"],
    ...sorted.map(({ name, outcome, stage, antipattern_id: id }) => [
      `${MARKS[outcome]} ${name}`,
      wordsFor(outcome),
      id ? `${stage} · ${id}` : "",
    ]),
  ]);
  const tally = outcomes.filter((name) => counts[name] > 0).map((name) =>
    `${counts[name]} ${OUTCOMES[name]}`
  );
  const blocks = [
    table,
    ...sorted.filter(({ outcome }) => outcome !== "recovered").map(detailLines),
    [`${plural(rows.length, "case")}: ${tally.join(", ")}.`, ...gate ? gateLines(gate) : []],
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

export function gateLines({ status, reasons, notes }: Gate): string[] {
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    GATE_WORDS[status],
    ...indented(reasons),
    ...notes.length > 0 ? ["Other changes:"] : [],
    ...indented(notes),
  ];
}

function wordsFor(outcome: Outcome): string {
  return outcome === "silent" ? `${OUTCOMES.silent} without the result` : OUTCOMES[outcome];
}

function detailLines({ name, kind, description, outcome, evidence, fix, repeat }: DrillRow): string[] {
  return [
    `${MARKS[outcome]} ${name}: ${wordsFor(outcome)}`,
    `  ${kind === "quirk" ? "The model" : "The server"} ${description[0]!.toLowerCase()}${
      description.slice(1)
    }.`,
    `  ${evidence}`,
    `  Fix: ${fix}`,
    `  Repeat: ${repeat}`,
  ];
}
