import { UserError } from "../../base/errors.ts";
import { plural, printable } from "../../base/text.ts";
import { diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import { readTraces } from "../../trace/read/read-trace.ts";
import { openExporter } from "../otlp.ts";
import type { TraceSources } from "./sources.ts";

/** Batches that may wait while more of the trace is read. */
const AHEAD = 2;

export async function exportSpans({ sources, options }: TraceSources, url: string): Promise<void> {
  const exporter = await openExporter(url, {});
  for await (const diagnosed of diagnoseEntries(readTraces(sources, options))) {
    await exporter.add(diagnosed);
    await exporter.drain(AHEAD);
    if (exporter.failure) break;
  }
  await exporter.drain();
  const { failure, turns, sent, address } = exporter;
  if (failure) throw new UserError(sent > 0 ? `${failure} It had taken ${plural(sent, "span")}.` : failure);
  if (turns === 0) {
    throw new UserError(
      "There is no turn to send: no handshake, tool call or request to a model was captured.",
    );
  }
  console.error("%s", printable(`Sent ${plural(turns, "turn")} as ${plural(sent, "span")} to ${address}.`));
}
