import { tableLines } from "../../base/table.ts";
import { oneLine, plural } from "../../base/text.ts";
import { redactText } from "../../trace/read/redact-text.ts";
import { percent } from "../results/wording.ts";
import type { Audit } from "./audit.ts";
import type { Bin, Estimate } from "./calibration.ts";
import type { BackendScore, KindScore, Report, Tally } from "./score.ts";

const TRACK = 40;
const MAX_LISTED = 50;

export const COLUMNS = ["Kind", "Asked", "Valid", "Accuracy", "Brier", "Calibration error"];
export const NOTE = "Brackets hold 95% intervals. A malformed answer counts as wrong. " +
  "Brier and calibration cover valid answers.";

export function reportText({ backends }: Report): string {
  return backends.flatMap((scored) => {
    const bins = Object.entries(scored.kinds)
      .flatMap(([kind, { reliability }]) => reliability.map((bin, i) => binCells(i === 0 ? kind : "", bin)));
    const diagram = tableLines([
      ["Kind", "Answers", "Declared", "Observed", `0${"1".padStart(TRACK)}`],
      ...bins,
    ]).join("\n");
    const problems = problemsOf(scored).map((line) => `✗ ${line}`);
    const more = problems.splice(MAX_LISTED).length;
    return [
      titleOf(scored),
      `${tableLines([COLUMNS, ...figuresOf(scored)]).join("\n")}\n${NOTE}`,
      bins.length > 0 && `Reliability: | declared, ● observed, ─ its interval\n${diagram}`,
      problems.join("\n") + (more > 0 ? `\n… and ${more} more, which --json and --html list.` : ""),
    ].filter(Boolean);
  }).join("\n\n");
}

export function titleOf({ backend, model, asked, malformed, failed, audits }: BackendScore): string {
  const checked = audits.filter(({ verdict }) => verdict !== null);
  const passed = checked.filter(({ verdict }) => verdict === "PASS");
  const fixtures = checked.length > 0 ? `, ${passed.length} of ${checked.length} as expected` : "";
  const name = oneLine(model ? `${backend} ${model}` : backend, 120);
  return `${name}: ${plural(asked, "question")}, ${malformed} malformed, ${failed} failed${fixtures}`;
}

export function figuresOf(scored: BackendScore): string[][] {
  const rows: [string, Tally & Partial<KindScore>][] = [...Object.entries(scored.kinds), ["all", scored]];
  return rows.map(([kind, { asked, validity, accuracy, brier, calibration_error }]) => [
    kind,
    String(asked),
    ...[validity, accuracy].map(share),
    ...[brier, calibration_error].map(decimal),
  ]);
}

export function problemsOf({ audits }: BackendScore): string[] {
  return audits.flatMap((audit) => {
    const unmet = audit.unmet.map((text) => `not as expected: ${text}`);
    return [...problemOf(audit), ...unmet]
      .map((text) => oneLine(redactText(`${audit.id}/${audit.name} ${text}`), 1000));
  });
}

function problemOf({ problem, raw, schema_valid }: Audit): string[] {
  if (problem === null) return [];
  return [schema_valid === null ? `failed: ${problem}` : `malformed: ${problem}. Got: ${raw || "nothing"}`];
}

export function share(figure: Estimate | null): string {
  return figure
    ? `${percent(figure.value)} [${Math.floor(figure.low * 100)}, ${Math.ceil(figure.high * 100)}]`
    : "–";
}

function decimal(figure?: Estimate | null): string {
  return figure ? `${figure.value.toFixed(3)} [${figure.low.toFixed(3)}, ${figure.high.toFixed(3)}]` : "–";
}

function binCells(kind: string, { declared, observed }: Bin): string[] {
  const at = (rate: number): number => Math.round(rate * TRACK);
  const track = Array<string>(TRACK + 1).fill(" ").fill("─", at(observed.low), at(observed.high) + 1);
  track[at(declared)] = "|";
  track[at(observed.value)] = "●";
  return [kind, String(observed.n), percent(declared), share(observed), track.join("")];
}
