import type { Command } from "commander";
import { withoutLoginAndQuery } from "../base/credentials.ts";
import { UserError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import type { TurnExporter } from "../diagnosis/otel/exporter.ts";
import { warn } from "./target.ts";

const CONTENT_VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

export function addOtlpFlag(command: Command): Command {
  return command.option("--otlp <url>", "send each turn as OpenTelemetry spans, as to http://localhost:4318");
}

/** Loads OpenTelemetry, which no command pays for without the flag. */
export async function openExporter(
  given: string,
  { traceparent, onFailure }: { traceparent?: string; onFailure?: (message: string) => void },
): Promise<TurnExporter> {
  const [url, content] = [tracesUrl(given), wantsContent()];
  for (const name of ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"]) {
    // The exporter would skip such an entry without a word.
    if (Deno.env.get(name)?.split(",").some((entry) => entry.trim() && !/^\s*[\w.-]+\s*=\s*\S/.test(entry))) {
      throw new UserError(`Bad value for ${name}: write each header as NAME=VALUE, with commas between.`);
    }
  }
  const { TurnExporter } = await import("../diagnosis/otel/exporter.ts");
  if (
    traceparent && !/^\s?[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}/.test(traceparent)
  ) {
    warn(`TRACEPARENT is ${quote(traceparent)}, which is no W3C traceparent, so it is not used.`);
  }
  return new TurnExporter(url, { content, traceparent }, onFailure);
}

function tracesUrl(given: string): string {
  const url = URL.parse(given.trim());
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(
      `Bad URL ${quote(withoutLoginAndQuery(given))} in --otlp. ` +
        "Give a collector's address for OTLP over HTTP, such as http://localhost:4318.",
    );
  }
  const path = url.pathname.replace(/\/$/, "");
  url.pathname = path.endsWith("/traces") ? path : `${path}/v1/traces`;
  return url.href;
}

function wantsContent(): boolean {
  const value = Deno.env.get(CONTENT_VARIABLE)?.trim() ?? "";
  if (/^(?:true|span_only|span_and_event)$/i.test(value)) return true;
  if (!/^(?:|false|no_content)$/i.test(value)) {
    warn(
      `${CONTENT_VARIABLE} is ${quote(value)}, so the spans hold no content. Set it to true to include that.`,
    );
  }
  return false;
}
