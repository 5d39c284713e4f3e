import { oneLine } from "../../base/text.ts";
import type { Section } from "../bench/report.ts";
import type { Ended } from "./processes.ts";
import { crashIn } from "./signs.ts";

/** A section that is a list of trials, each of which has to end in a certain way. */
export class Checks implements Section {
  readonly table: Section["table"] = [];
  readonly targets: Section["targets"] = [];

  /** The work tells what happened, which has to fit the pattern and show no crash. */
  async expect(trial: string, wanted: RegExp, work: () => Promise<string | Ended>): Promise<void> {
    const began = performance.now();
    const result = await work().catch((error) => `threw ${error}`);
    const text = typeof result === "string"
      ? result
      : `exit ${result.code}: ${result.stderr}${result.stdout}`;
    const passed = wanted.test(text) && !crashIn(text) && !/^Failed: |: Failed: /m.test(text);
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    this.table.push({ trial, seconds, passed: passed ? "yes" : "NO" });
    if (!passed) this.targets.push([`${trial}: expected ${wanted}, got ${oneLine(text, 400)}`, false]);
  }

  summary(claim: string): Section {
    return { table: this.table, targets: [[claim, this.targets.length === 0], ...this.targets] };
  }
}
