import { clip, oneLine, printable } from "../base/text.ts";
import type { Diagnosis, Evidence, StageResult } from "./diagnosis.ts";
import { listOf } from "./finding.ts";

const MARKS: Record<StageResult["status"], string> = {
  ok: "✓",
  broken: "✗",
  not_reached: "·",
  not_observed: "?",
};
const MAX_ROWS_SHOWN = 6;

/** A verdict for a terminal. */
export function formatDiagnosis(diagnosis: Diagnosis): string {
  const { verdict, detail, fix, stages, warnings, listed, offered, agents = [] } = diagnosis;
  const counts: Record<string, number | null> = { list: listed, offer: offered };
  const strip = stages.map(({ stage, status }) =>
    `${MARKS[status]} ${stage}${status === "ok" && counts[stage] != null ? ` ${counts[stage]}` : ""}`
  );
  const broken = stages.find(({ status }) => status === "broken");
  const lines = [
    strip.join("  "),
    ...agents.map(describeAgent),
    ...verdict === "PASS" ? [] : [detail],
    ...broken ? [`Evidence: ${rowsOf(broken)}.`] : [],
    ...fix ? [`Fix: ${fix}`] : [],
    ...warnings.map((warning) =>
      `! ${warning.stage} · ${warning.antipattern_id} (${rowsOf(warning)}): ${warning.detail}`
    ),
  ];
  return [headline(diagnosis), ...lines.map((line) => `  ${printable(line).replaceAll("\n", " ")}`)].join(
    "\n",
  );
}

export function describeAgent(agent: NonNullable<Diagnosis["agents"]>[number], index: number): string {
  const { instructions, offered } = agent;
  return `Agent ${index + 1}${instructions ? ` "${instructions}"` : ""} (${rowsOf(agent)}) was offered ${
    listOf(offered) || "no tools"
  }.`;
}

function headline({ verdict, stage, antipattern_id: id, chat_id: chat, prompt, calls }: Diagnosis): string {
  const title =
    { PASS: "✓ PASS", ANTIPATTERN: `✗ ${stage} · ${id}`, INCONCLUSIVE: `? ${stage} · INCONCLUSIVE` }[verdict];
  const about = prompt ? `"${oneLine(prompt, 70)}"` : calls[0] && `call to ${oneLine(calls[0].tool, 60)}`;
  return [`${title}  `, chat && `chat ${printable(clip(chat, 40))}`, about].filter(Boolean).join("  ")
    .trimEnd();
}

function rowsOf({ rows, sources }: Evidence): string {
  const shown = rows.slice(0, MAX_ROWS_SHOWN).map((row, i) => sources ? `${sources[i]}:${row}` : row);
  return `${sources ? "" : rows.length === 1 ? "row " : "rows "}${shown.join(", ")}${
    rows.length > MAX_ROWS_SHOWN ? "…" : ""
  }`;
}
