import { formatDiagnosis } from "../../diagnosis/format.ts";
import { linesOf } from "./failure-reports.ts";
import type { DrillRun } from "./run.ts";

const LAST_LINES = 12;

/** Undefined where the run with nothing wrong can be the measure of the others. */
export function whyUnhealthy({ code, turns, stdout, stderr, unmet }: DrillRun): string | undefined {
  const unsound = turns.find(({ diagnosis }) => diagnosis.verdict !== "PASS")?.diagnosis;
  const called = turns.some(({ diagnosis }) => diagnosis.calls.some(({ executed }) => executed));
  if (code === 0 && !unsound && called) return unmet && `An expectation was not met.\n${unmet}`;
  const flaw = code === null
    ? "It did not end in time. Raise --timeout, and have it exit after its answer without reading stdin."
    : code !== 0
    ? `It exited with ${code}.`
    : unsound
    ? "A turn did not pass."
    : turns.length === 0
    ? "It asked no model and called no tool. Have it follow HTTPS_PROXY, or read OPENAI_BASE_URL and LAB_MCP_URL."
    : "It called no tool. Give it a prompt that needs one of the mock's tools, or script the model in a mock file.";
  const output = [stdout, stderr].flatMap((text) => linesOf(text).slice(-LAST_LINES)).map((line) =>
    `  ${line}`
  );
  return [
    flaw,
    ...unsound ? [formatDiagnosis(unsound)] : [],
    ...output.length > 0 ? ["Its output ended:"] : [],
    ...output,
  ]
    .join("\n");
}
