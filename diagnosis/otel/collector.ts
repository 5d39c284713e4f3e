import { diag, DiagLogLevel } from "@opentelemetry/api";
import { callWithTimeout, getNumberFromEnv, TimeoutError } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { reasonOf } from "../../base/errors.ts";
import { asObject, tryParse } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";

export const IS_IT_THERE = "Check that a collector listens there for OTLP over HTTP, usually on port 4318.";
const TIMEOUT_MS = 5000;

/** An OTLP/HTTP endpoint. The exporter reads the standard variables for headers, certificates and compression. */
export class Collector {
  readonly #exporter: OTLPTraceExporter;
  readonly #timeoutMs = Math.max(
    0,
    getNumberFromEnv("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT") ??
      getNumberFromEnv("OTEL_EXPORTER_OTLP_TIMEOUT") ?? 0,
  ) || TIMEOUT_MS;
  #objection?: string;

  constructor(url: string) {
    this.#exporter = new OTLPTraceExporter({ url, timeoutMillis: this.#timeoutMs });
    // The exporter counts any 2xx as a success, and only logs what such a reply objects to.
    const ignore = (): void => {};
    const warn = (...words: unknown[]): void => void (this.#objection ??= objectionIn(words.at(-1)));
    diag.setLogger({ warn, error: ignore, info: ignore, debug: ignore, verbose: ignore }, {
      logLevel: DiagLogLevel.WARN,
      suppressOverrideMessage: true,
    });
  }

  /** Resolves to why the spans were not taken, if they were not. Send one batch at a time. */
  async send(spans: ReadableSpan[]): Promise<string | undefined> {
    this.#objection = undefined;
    const sending = new Promise<Error | undefined>((done) =>
      this.#exporter.export(spans, ({ error }) => done(error))
    );
    // The exporter's own limit is on silence, which a reply that trickles never reaches.
    const error = await callWithTimeout(sending, this.#timeoutMs + 1000).catch((error: Error) => error);
    return error ? this.#explain(error) : this.#objection;
  }

  #explain(error: Error & { code?: unknown }): string {
    const { code, message } = error;
    if (error instanceof TimeoutError || message === "Request timed out") {
      return `it did not answer in ${
        this.#timeoutMs / 1000
      } s. OTEL_EXPORTER_OTLP_TIMEOUT sets that limit, in ms.`;
    }
    if (message.includes("retryable status")) {
      return "it stayed busy or unavailable (HTTP 429, 502, 503 or 504).";
    }
    if (/certificate/.test(message)) {
      return `${oneLine(message, 200)}. To trust its authority, name that in OTEL_EXPORTER_OTLP_CERTIFICATE.`;
    }
    if (typeof code !== "number") return `${oneLine(reasonOf(error), 200)}. ${IS_IT_THERE}`;
    const hint = code === 401 || code === 403
      ? "Give its key in OTEL_EXPORTER_OTLP_HEADERS, as NAME=VALUE."
      : IS_IT_THERE;
    return `it answered HTTP ${code}. ${hint}`;
  }
}

function objectionIn(logged: unknown): string | undefined {
  if (logged instanceof Uint8Array) {
    const isPage = /^\s*</.test(new TextDecoder().decode(logged.subarray(0, 100)));
    return isPage ? `it answered with a web page. ${IS_IT_THERE}` : undefined;
  }
  const { rejectedSpans, errorMessage = "no reason given" } = asObject(tryParse(String(logged)));
  if (Number(rejectedSpans) > 0) {
    return oneLine(`it rejected ${rejectedSpans} of them (${errorMessage}).`, 300);
  }
}
