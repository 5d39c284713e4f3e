import type { Rows } from "../store/store.ts";
import type { Sink } from "../trace/recorder.ts";
import { Tracing } from "../trace/tracing.ts";
import { type FrontSettings, mebibytes } from "./settings.ts";

/** The trace of a lab, a tap or a run, as its settings ask for it. */
export function openTracing(
  settings: FrontSettings & { secretsOfRun?: readonly string[] },
  rows: Rows,
  secrets: string[] = [],
  watchers?: Sink[],
): Tracing {
  const { log, compact, logMaxMb, logKeep, quiet, omitUserText, secretsOfRun } = settings;
  const maxBytes = logMaxMb === undefined ? undefined : mebibytes(logMaxMb);
  return new Tracing({
    rows,
    watchers,
    quiet,
    omitAllBut: omitUserText
      ? import("../clients/templates.ts").then((all) => all.TEMPLATE_MARKERS)
      : undefined,
    secrets: secretsOfRun || secrets.length > 0 ? () => secrets.concat(secretsOfRun ?? []) : undefined,
    log: log === undefined ? undefined : { path: log, compact, maxBytes, keep: logKeep },
  });
}
