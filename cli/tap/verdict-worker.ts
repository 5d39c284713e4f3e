// The thread on which a tap diagnoses its rows, prints verdicts and sends spans.
import { reasonOf } from "../../base/errors.ts";
import { formatDiagnosis } from "../../diagnosis/format.ts";
import { LiveDiagnosis } from "../../diagnosis/live.ts";
import type { TurnExporter } from "../../diagnosis/otel/exporter.ts";
import { KNOWN_SECRETS } from "../command.ts";
import { holdMemoryDown } from "../../base/memory.ts";
import type { Batch, VerdictOptions, WorkerMessage } from "./verdicts.ts";

type Setup = VerdictOptions & { secrets: string[] };

const port = self as unknown as Pick<Worker, "onmessage"> & { postMessage(message: WorkerMessage): void };

export function serveVerdicts(): void {
  let take = (message: Setup | Batch): Promise<void> => setUp(message as Setup);
  async function setUp({ shown, otlp, secrets }: Setup): Promise<void> {
    KNOWN_SECRETS.push(...secrets);
    const exporter = otlp === undefined ? undefined : await openExporter(otlp);
    const live = new LiveDiagnosis((diagnosed) => {
      const { diagnosis } = diagnosed;
      const isShown = shown === "all" || (shown === "decided" && diagnosis.verdict !== "INCONCLUSIVE");
      if (isShown) console.error("%s", formatDiagnosis(diagnosis));
      exporter?.add(diagnosed);
    });
    take = (batch) => diagnose(batch as Batch, live, exporter);
  }
  let working = Promise.resolve();
  port.onmessage = ({ data }): void => {
    working = working.then(() => take(data)).then(
      () => port.postMessage({}),
      (error) => port.postMessage({ error: reasonOf(error) }),
    );
  };
  // A message that came before there was a listener would be lost.
  port.postMessage({});
}

async function diagnose(
  { lines, longest, skipped, time }: Batch,
  live: LiveDiagnosis,
  exporter?: TurnExporter,
): Promise<void> {
  const failures: unknown[] = [];
  const failed = (error: unknown): void => void failures.push(error);
  live.allowFor(longest, time);
  if (skipped > 0) await live.skip(skipped).catch(failed);
  for (const line of lines) await live.add(JSON.parse(line)).catch(failed);
  if (lines.splice(0).length > 0) holdMemoryDown();
  await (time === Infinity ? live.close() : live.advance(time)).catch(failed);
  if (time === Infinity) await exporter?.close();
  if (failures.length > 0) throw failures[0];
}

async function openExporter(url: string): Promise<TurnExporter> {
  const [{ openExporter }, { warn }, { trustExtraCertificates }] = await Promise.all([
    import("../otlp.ts"),
    import("../target.ts"),
    import("../extra-certificates.ts"),
  ]);
  trustExtraCertificates({ quiet: true });
  return await openExporter(url, { onFailure: warn });
}
