import { type Attributes, SpanKind } from "@opentelemetry/api";
import { asObject, asString } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import { payloadOf } from "../../trace/mcp-messages.ts";
import { trackCalls } from "../checks/tracked-call.ts";
import type { Finding } from "../finding.ts";
import type { Connection } from "../turns/connection.ts";
import type { HostedCall } from "../turns/hosted.ts";
import { paramsOf } from "../turns/timed-row.ts";
import { placesOf, type Reliance, type Sent, type Turn } from "../turns/turn.ts";
import { argumentsOf, safeJson } from "./content.ts";
import { addressOf, type Operation, requestOperation, transportError } from "./operation.ts";

const HANDSHAKES = ["initialize", "server/discover"];

/** The calls of a step that were run: over MCP, or by the client itself. One that went nowhere has no span. */
export function toolOperations(turn: Turn, index: number): Operation[] {
  return trackCalls(turn, index).flatMap(({ call, step, next, message, listed, ran }): Operation[] => {
    if (call.sent.length > 0) return call.sent.map((sent) => callOperation(sent, call.id));
    if (!message || !next || listed) return [];
    return [{
      name: oneLine(`execute_tool ${call.name}`, 200),
      kind: SpanKind.INTERNAL,
      // All that is known is that it ran between the two requests.
      start: step.exchange.end,
      end: next.exchange.start,
      attributes: { ...toolAttributes(call.name, call.id), "error.type": ran ? undefined : "tool_error" },
      error: message.text,
      content: () => toolContent(argumentsOf(call), ran ? message.text : undefined),
      places: [],
    }];
  });
}

export function callOperation(sent: Sent, callId?: string): Operation {
  const { row, reply, connection } = sent;
  const result = asObject(reply?.result);
  const { code, message } = asObject(reply?.error);
  const rpcCode = typeof code === "number" ? String(code) : undefined;
  const isUnanswered = sent.pending || (row.outcome === "error" && (!reply || reply.error !== undefined));
  const errorType = rpcCode ??
    (result.isError === true ? "tool_error" : isUnanswered ? transportError(sent) ?? "_OTHER" : undefined);
  const operation = requestOperation(sent, {
    name: oneLine(`tools/call ${row.tool ?? ""}`.trim(), 200),
    attributes: {
      ...mcpAttributes("tools/call", connection),
      ...toolAttributes(row.tool, callId),
      "jsonrpc.request.id": row.debug?.request_id,
      "mcp.session.id": row.debug?.session_id,
      "mcp.protocol.version": row.request?.headers?.["mcp-protocol-version"] ??
        asString(asObject(paramsOf(sent)._meta)["io.modelcontextprotocol/protocolVersion"]),
      "rpc.status_code": rpcCode,
      "error.type": errorType,
    },
    error: asString(message) ?? row.error,
    content: () => toolContent(row.arguments, errorType ? undefined : reply ? payloadOf(result) : row.result),
  });
  return { ...operation, places: placesOf(sent) };
}

/** A call that the provider made. Unless the server was tapped too, it has the times of the model's request. */
export function hostedOperations(call: HostedCall): Operation[] {
  if (call.sent) return [callOperation(call.sent, call.id)];
  if (call.kind !== "call") return [];
  const { name, id, error, result, step: { exchange: { start, end } } } = call;
  return [{
    name: oneLine(`execute_tool ${name}`, 200),
    kind: SpanKind.INTERNAL,
    start,
    end,
    attributes: {
      ...toolAttributes(name, id),
      "gen_ai.tool.type": "extension",
      "error.type": error === undefined ? undefined : "tool_error",
    },
    error,
    content: () => toolContent(argumentsOf({ name, arguments: call.arguments ?? "{}" }), result),
    places: [],
  }];
}

/** The handshake and the listing that a turn relied on. A listing of several pages is one operation. */
export function setupOperations({ connection, listing, problem }: Reliance): Operation[] {
  const operation = (
    name: string,
    { start, end, places }: Pick<Operation, "start" | "end" | "places">,
    failure: Finding | undefined,
  ): Operation => ({
    name,
    kind: SpanKind.CLIENT,
    start,
    end,
    attributes: { ...mcpAttributes(name, connection), "error.type": failure?.id },
    error: failure?.detail,
    places: [...places, ...failure?.places ?? []],
  });
  const { firstEvent, start, ready, last, places, opened } = connection;
  const refusal = opened ? undefined : problem ?? connection.problem;
  return [
    ...HANDSHAKES.includes(firstEvent)
      ? [operation(firstEvent, { start, end: ready ?? (opened ? start : last), places }, refusal)]
      : [],
    ...listing ? [operation("tools/list", listing, listing.problem)] : [],
  ];
}

function mcpAttributes(method: string, { server, headers }: Connection): Attributes {
  return {
    "mcp.method.name": method,
    "network.transport": headers ? "tcp" : "pipe",
    "network.protocol.name": headers && "http",
    ...addressOf(server),
    "toolcall_lab.server": URL.canParse(server) ? undefined : server,
  };
}

function toolAttributes(name: string | undefined, callId: string | undefined): Attributes {
  return { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.id": callId };
}

function toolContent(given: unknown, result: unknown): Attributes {
  return { "gen_ai.tool.call.arguments": safeJson(given), "gen_ai.tool.call.result": safeJson(result) };
}
