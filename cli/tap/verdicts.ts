import { reasonOf } from "../../base/errors.ts";
import { formatDiagnosis } from "../../diagnosis/format.ts";
import { LiveDiagnosis } from "../../diagnosis/live.ts";
import { warn } from "../target.ts";

/** Prints each turn's verdict on stderr as it ends. On one wire alone most are inconclusive, and are left out. */
export function printVerdicts(bothWires: boolean): LiveDiagnosis {
  return new LiveDiagnosis(
    ({ diagnosis }) => {
      if (bothWires || diagnosis.verdict !== "INCONCLUSIVE") console.error("%s", formatDiagnosis(diagnosis));
    },
    (error) => warn(`Cannot diagnose a turn: ${reasonOf(error)}`),
  );
}
