import { createApp, createHandler, type LabHandler } from "./app/lab.ts";
import type { ChatOptions, DirectOptions } from "./mock/chat/send.ts";
import type { ChatTurn } from "./mock/chat/types.ts";
import { checkSettings, LAB_SETTINGS, type LabOptions } from "./app/settings.ts";
import { type ReadOptions, readTrace as readEntries } from "./trace/read/read-trace.ts";
import { givenRows } from "./trace/read/given-rows.ts";
import type { DiagnoseOptions } from "./diagnosis/diagnoser.ts";
import type { Diagnosis } from "./diagnosis/diagnosis.ts";
import type { Row } from "./trace/row.ts";
import type { Fault, Rule } from "./node/inputs.d.ts";
import { type CallFilter, type LabCall, type LabScope, labScope } from "./node/scope.js";
import { listen, type Listening } from "./web/listen.ts";

export { createHandler };
export type { CallFilter, Fault, LabCall, LabHandler, LabScope, Row, Rule };
export type { ChatOptions, ChatTurn, DiagnoseOptions, Diagnosis, DirectOptions, LabOptions };

/** A lab that listens on a port. */
export interface Lab extends Listening, LabScope {
  /** A part of the lab with its own URLs, state and calls, so that parallel tests do not meet. */
  scope(name: string): LabScope;
}

/** Starts a lab, by default on a free loopback port. It reads no environment variable. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const settings = checkSettings(LAB_SETTINGS, { port: 0, quiet: true, ...options });
  const app = await createApp(settings);
  const listening = await listen(app, settings);
  const scope = (name?: string): LabScope => labScope(app.admin, listening.url, name);
  return { ...listening, ...scope(), scope };
}

/** One turn of the reference client: list, offer, call, feed back, answer. Calls carry `source: "chat"`. */
export async function sendViaChat(options: ChatOptions): Promise<ChatTurn> {
  const { sendChat } = await import("./mock/chat/send.ts");
  return await sendChat(options, createHandler);
}

/** One tool call with no model, tagged `source: "direct"`. It gives the result as the server sent it. */
export async function sendDirect(options: DirectOptions): Promise<Record<string, unknown>> {
  const { sendCall } = await import("./mock/chat/send.ts");
  return await sendCall(options, createHandler);
}

/** The rows of a trace or HAR file, or of a running lab. A line that holds no row is reported and skipped. */
export async function* readTrace(source: string | URL, options?: ReadOptions): AsyncIterable<Row> {
  for await (const { row, torn } of readEntries(source, options)) if (!torn) yield row;
}

/** The verdict on each turn, as `why --json` gives it, of a file, a running lab's URL, or rows. */
export async function diagnose(
  trace: string | URL | Iterable<Row> | AsyncIterable<Row>,
  options: DiagnoseOptions & ReadOptions = {},
): Promise<Diagnosis[]> {
  const { diagnoseEntries } = await import("./diagnosis/diagnoser.ts");
  const entries = typeof trace === "string" || trace instanceof URL
    ? readEntries(trace, options)
    : givenRows(trace, options);
  return await Array.fromAsync(diagnoseEntries(entries, options), ({ diagnosis }) => diagnosis);
}
