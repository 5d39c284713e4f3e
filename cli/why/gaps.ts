import { plural, printable } from "../../base/text.ts";
import type { Diagnosis } from "../../diagnosis/diagnosis.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { dropCopiesOf } from "../../base/memory.ts";

/** Sums up what a capture lacks, for when none of its turns could be judged. */
export class Gaps {
  readonly #rows = { mcp: 0, model: 0 };
  /** The first turn that stopped at each stage, and how many did. */
  readonly #byStage = new Map<Diagnosis["stage"], { detail: string; turns: number }>();

  async *count(entries: AsyncIterable<TraceEntry>): AsyncGenerator<TraceEntry> {
    for await (const entry of entries) {
      const { wire, request } = entry.row;
      dropCopiesOf(request?.body);
      if (wire === "mcp" || wire === "model") this.#rows[wire]++;
      yield entry;
      dropCopiesOf(request?.body);
    }
  }

  add({ verdict, stage, detail }: Diagnosis): void {
    if (verdict !== "INCONCLUSIVE") return;
    const gap = this.#byStage.get(stage) ?? { detail, turns: 0 };
    this.#byStage.set(stage, { ...gap, turns: gap.turns + 1 });
  }

  summary(): string {
    const { mcp, model } = this.#rows;
    const wire = mcp > 0 && model === 0
      ? ` The model wire is missing: the capture has ${plural(mcp, "MCP row")}, and no request to a model.`
      : model > 0 && mcp === 0
      ? ` The MCP wire is missing: the capture has ${
        plural(model, "model row")
      }, and no request to an MCP server.`
      : "";
    const stages = [...this.#byStage].map(([stage, { detail, turns }]) =>
      `  ${plural(turns, "turn")} at ${stage}${turns > 1 ? ", the first" : ""}: ${printable(detail)}`
    );
    return [`No turn could be judged.${wire}`, ...stages].join("\n");
  }
}
