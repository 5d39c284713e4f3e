import { DEFAULT_MAX_DEPTH, isObject, type JsonObject, nestsDeeperThan, tryParse } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { contentProblem } from "../../mcp/client/content-problem.ts";
import { ConnectionError, ServerError } from "../../mcp/client/errors.ts";
import { parseExact } from "../../base/exact-json.ts";
import { misfits } from "../../schema/validate.ts";
import { isEmptyPayload, payloadOf, resultText } from "../../trace/mcp-messages.ts";
import type { ToolSource } from "./join-servers.ts";
import type { Offer } from "./offer.ts";
import type { ModelReply, RequestedCall } from "../../wires/client/types.ts";
import { toolMessageText } from "./tool-message.ts";
import type { ChatCall, ChatFinding, Hop } from "./types.ts";

/** A call that can be given a tool message. */
export type Answerable = Required<RequestedCall>;

export interface Handled {
  call: ChatCall;
  finding?: ChatFinding;
  ms?: number;
}

export interface Dispatch {
  connection: ToolSource;
  offer: Offer;
  meta: JsonObject;
  report(hop: Hop): void;
}

const MAX_CALLS = 128;

/** Sorts the calls of a reply into those that the protocol lets a client answer, and the rest. */
export function sortCalls(
  { calls, finish }: ModelReply,
  forced: boolean,
  offer: Offer,
): { kept: Answerable[]; dropped: Handled[] } {
  const kept: Answerable[] = [];
  const dropped: Handled[] = [];
  const whyNot = ({ id, name }: RequestedCall): string | undefined => {
    // OpenAI itself finishes a forced call with stop.
    if (finish !== "tool_calls" && !(forced && finish === "stop")) {
      return `the finish_reason is ${quote(finish ?? null)}, not "tool_calls"`;
    }
    if (!id || !name) return `it has no ${id ? "name" : "id"}`;
    if (kept.some((call) => call.id === id)) return `an earlier call has its id, ${quote(id)}`;
    if (kept.length === MAX_CALLS) return `the limit is ${MAX_CALLS} calls in a reply`;
  };
  for (const call of calls) {
    const reason = whyNot(call);
    if (reason === undefined) {
      kept.push(call as Answerable);
      continue;
    }
    const { id, name = "" } = call;
    dropped.push({
      call: { id, tool: offer.names.get(name) ?? name, arguments: call.arguments, outcome: "dropped" },
      finding: {
        kind: "dropped_call",
        message: `Dropped the call${name && ` to ${quote(name)}`}: ${reason}.`,
      },
    });
  }
  return { kept, dropped };
}

/** Runs a call where it is usable. Whatever happens, the model gets a tool message. */
export async function runCall(requested: Answerable, dispatch: Dispatch): Promise<Handled> {
  const { connection, offer, meta, report } = dispatch;
  const { id, name } = requested;
  const tool = offer.names.get(name);
  const args = parseArguments(requested.arguments);
  const call = { id, tool: tool ?? name, arguments: isObject(args) ? args : requested.arguments };
  if (tool === undefined || typeof args === "string") {
    const message = tool === undefined
      ? `The tool ${quote(name)} was not offered.${didYouMean(name, offer.names.keys())}`
      : `The arguments for ${quote(name)} ${args}: ${quote(requested.arguments, 200)}`;
    return {
      call: { ...call, outcome: "unusable", content: `Error: ${message}` },
      finding: { kind: "unusable_call", message },
    };
  }
  report({ hop: "call", id, tool, arguments: args });
  const started = performance.now();
  // A 64-bit id has to reach the server digit for digit.
  const exact = parseExact(requested.arguments as string) as JsonObject;
  const { finding, ...ending } = await connection.callTool(tool, exact, { ...meta, call_id: id })
    .then((result) => answered(tool, result, offer.outputSchemas.get(tool)), failed);
  return { call: { ...call, ...ending }, finding, ms: performance.now() - started };
}

/** The arguments, or what is wrong with them. */
function parseArguments(given: unknown): JsonObject | string {
  if (typeof given !== "string") return "are not a string of JSON";
  if (nestsDeeperThan(given, DEFAULT_MAX_DEPTH)) return `nest deeper than ${DEFAULT_MAX_DEPTH} levels`;
  const parsed = tryParse(given);
  if (parsed === undefined) return "are not valid JSON";
  return isObject(parsed) ? parsed : "are JSON, but not an object";
}

type Ending = Pick<ChatCall, "outcome" | "result" | "content"> & { finding?: ChatFinding };

async function answered(tool: string, result: JsonObject, schema?: JsonObject): Promise<Ending> {
  if (result.resultType === "input_required") {
    return { ...noResult(`${quote(tool)} asks for input, which this client cannot give.`), result };
  }
  const content = toolMessageText(result);
  if (result.isError === true) {
    const message = `${quote(tool)} reported an error.`;
    return { outcome: "error", result, content, finding: { kind: "tool_error", message } };
  }
  const problem = contentProblem(result) ?? await invalidity(result, schema);
  if (problem) return { ...noResult(`The result of ${quote(tool)} ${problem}`), result };
  if (resultText(result).trim() || isEmptyPayload(payloadOf(result)) || result.structuredContent == null) {
    return { outcome: "success", result, content };
  }
  const message = `${
    quote(tool)
  } gave its data in structuredContent alone. This client, like many, passes on only content.`;
  return { outcome: "success", result, content, finding: { kind: "lost_result", message } };
}

/** What the official SDKs refuse a result for. */
async function invalidity(
  { structuredContent }: JsonObject,
  schema?: JsonObject,
): Promise<string | undefined> {
  if (!schema) return;
  if (structuredContent == null) return "has no structuredContent, though the tool has an outputSchema.";
  const [misfit] = await misfits(schema, structuredContent);
  return misfit && `does not fit its outputSchema: ${misfit.message}`;
}

/** A lost session is reported like any failure. Opening a new one would hide it. */
function failed(error: unknown): Ending {
  if (error instanceof ServerError) return noResult(error.message);
  if (error instanceof ConnectionError && error.kind !== "closed") {
    return noResult(error.message, error.status);
  }
  throw error;
}

function noResult(message: string, status?: number): Ending {
  return {
    outcome: "failed",
    content: `Error: ${message}`,
    finding: { kind: "failed_call", message, status },
  };
}
