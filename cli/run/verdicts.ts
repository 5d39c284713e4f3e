import { plural, printable } from "../../base/text.ts";
import { diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import { formatDiagnosis } from "../../diagnosis/format.ts";
import type { TurnExporter } from "../../diagnosis/otel/exporter.ts";
import { readTrace, type TraceEntry } from "../../trace/read/read-trace.ts";
import { warn } from "../target.ts";
import { metRecordedError } from "./recorded-error.ts";

/** Which wires the program was given an address for. */
export interface Pointed {
  model: boolean;
  mcp: boolean;
}

const IGNORES_PROXY = "ignores HTTPS_PROXY, as Go does for loopback addresses and aiohttp without trust_env";
const SILENT = {
  model: [
    `No model traffic was seen. If the program did ask a model, it probably ${IGNORES_PROXY}. ` +
    "Pass --model URL, which sets the SDKs' base-URL variables.",
    "No model traffic was seen. If the program did ask a model, it ignores both HTTPS_PROXY and the SDKs' " +
    "base-URL variables. Have it take the model's address from one of those, such as OPENAI_BASE_URL.",
  ],
  mcp: [
    "No MCP traffic was seen. If the program starts its servers on stdio, pass its MCP settings as --config FILE, " +
    "and have it read the file at LAB_MCP_CONFIG. If it ignores HTTPS_PROXY, pass --mcp URL and have it read LAB_MCP_URL.",
    "No MCP traffic was seen. The program probably does not read LAB_MCP_URL. Have it connect to that address.",
  ],
};

/** One run's rows, in a log that may hold earlier ones. */
export async function* entriesSince(
  log: string,
  since: number,
  warn: (message: string) => void,
): AsyncGenerator<TraceEntry> {
  if (Deno.statSync(log).size === 0) return;
  for await (const entry of readTrace(log, { warn })) if (!(Date.parse(entry.row.at) < since)) yield entry;
}

/** Prints, on stderr, the verdicts of the rows from `since` on and the wires that had none. True where a turn broke. */
export async function printVerdicts(
  log: string,
  since: number,
  pointed: Pointed,
  exporter?: TurnExporter,
  isReplay = false,
): Promise<boolean> {
  const wires = new Set<string>();
  async function* ownRows(): AsyncGenerator<TraceEntry> {
    for await (const entry of entriesSince(log, since, warn)) {
      wires.add(entry.row.wire ?? "mcp");
      yield entry;
    }
  }
  const counts = { PASS: 0, ANTIPATTERN: 0, INCONCLUSIVE: 0 };
  let asRecorded = 0;
  for await (const diagnosed of diagnoseEntries(ownRows(), {})) {
    const { diagnosis } = diagnosed;
    await exporter?.add(diagnosed);
    counts[diagnosis.verdict]++;
    console.error("\n%s", formatDiagnosis(diagnosis));
    if (isReplay && metRecordedError(diagnosed)) {
      asRecorded++;
      console.error(
        "  That error is in the recording, and the agent passed it on, so it does not fail the run.",
      );
    }
  }
  const { PASS, ANTIPATTERN, INCONCLUSIVE } = counts;
  const total = PASS + ANTIPATTERN + INCONCLUSIVE;
  const lines = (["model", "mcp"] as const).filter((wire) => !wires.has(wire)).map((wire) =>
    SILENT[wire][Number(pointed[wire])]
  );
  if (total > 1) {
    lines.unshift(
      `${plural(total, "turn")}: ${PASS} passed, ${ANTIPATTERN} broke, ${INCONCLUSIVE} inconclusive.`,
    );
  }
  console.error("\n%s", printable([...lines, `Trace: ${log}`].join("\n")));
  return ANTIPATTERN > asRecorded;
}
