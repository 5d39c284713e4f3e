import { reasonOf } from "../../base/errors.ts";
import { formatDiagnosis } from "../../diagnosis/format.ts";
import { LiveDiagnosis } from "../../diagnosis/live.ts";
import type { TurnExporter } from "../../diagnosis/otel/exporter.ts";
import { warn } from "../target.ts";

/** Prints each turn's verdict on stderr as it ends. On one wire alone most are inconclusive, and are left out. */
export function printVerdicts(shown: "all" | "decided" | "none", exporter?: TurnExporter): LiveDiagnosis {
  return new LiveDiagnosis(
    (diagnosed) => {
      const { diagnosis } = diagnosed;
      const isShown = shown === "all" || (shown === "decided" && diagnosis.verdict !== "INCONCLUSIVE");
      if (isShown) console.error("%s", formatDiagnosis(diagnosis));
      exporter?.add(diagnosed);
    },
    (error) => warn(`Cannot diagnose a turn: ${reasonOf(error)}`),
  );
}
