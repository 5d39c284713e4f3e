import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { sameFile } from "../../base/file-identity.ts";
import { plural } from "../../base/text.ts";
import { writeWhole } from "../../base/write-whole.ts";
import { readTraces, type TraceEntry } from "../../trace/read/read-trace.ts";
import { addOtlpFlag } from "../otlp.ts";
import { holdMemoryDown } from "../../base/memory.ts";
import { printItems, safeJson } from "./output.ts";
import { addTraceSources, readTraceSources } from "./sources.ts";

interface Flags {
  token?: string;
  out?: string;
  otlp?: string;
}

export function addExport(trace: Command): void {
  const command = trace.command("export").description("Write any trace as whole rows, or send it as spans");
  addOtlpFlag(addTraceSources(command))
    .option("--out <file>", "write the rows to this file, and not to stdout")
    .action(async (files: string[], flags: Flags) => {
      const { sources, options } = readTraceSources(files, flags);
      const { out, otlp } = flags;
      if (otlp !== undefined) {
        if (out !== undefined) {
          throw new UserError("--otlp sends spans, and --out writes rows. Give one of the two.");
        }
        return await (await import("./export-spans.ts")).exportSpans({ sources, options }, otlp);
      }
      if (out !== undefined && sources.some((source) => sameFile(source, out))) {
        throw new UserError(`Cannot write ${out}: it is the trace that is read. Choose another with --out.`);
      }
      await writeRows(withoutTorn(readTraces(sources, options)), out);
    });
}

async function* withoutTorn(entries: AsyncIterable<TraceEntry>): AsyncGenerator<TraceEntry> {
  for await (const entry of entries) if (!entry.torn) yield entry;
}

async function writeRows(entries: AsyncIterable<TraceEntry>, out: string | undefined): Promise<void> {
  if (out === undefined) return void await printItems(entries, ({ row }) => safeJson(row), {});
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const { row } of entries) {
      count++;
      yield `${safeJson(row)}\n`;
      holdMemoryDown();
    }
  }
  await writeWhole(out, lines(), { mode: 0o600 });
  console.error(`Wrote ${plural(count, "row")} to ${out}.`);
}
