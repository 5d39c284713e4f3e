import { asArray, asObject, asString, isObject, type JsonObject, spelled } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { dataResult } from "../../mcp/catalog.ts";
import { messagesIn, resultText } from "../../trace/mcp-messages.ts";

/** One request to the MCP server in a fixture, with what came of it. */
export interface Hop {
  method: string;
  /** The tool and the arguments of a `tools/call`. */
  name: string;
  args: unknown;
  /** Absent where the fixture holds none. */
  result?: JsonObject;
  /** Why the server did not accept it: an HTTP status, a JSON-RPC error, `isError`, or no reply. */
  refusal?: string;
}

/** Undefined where the value holds no request. */
export function hopOf(written: JsonObject): Hop | undefined {
  const hop = isObject(written.http) ? written.http : written;
  const { method, params, id } = asObject(hop.request);
  if (typeof method !== "string") return typeof hop.event === "string" ? fromLogRow(hop) : undefined;
  const replies = isObject(hop.response) ? [hop.response] : messagesIn(asString(hop.response_sse));
  const reply = replies.find((one) => one.error || (!one.method && (one.id ?? id) === (id ?? one.id)));
  const result = isObject(reply?.result) ? reply.result : undefined;
  const { name, arguments: args } = asObject(params);
  return {
    method,
    name: spelled(name),
    args,
    result,
    refusal: refusalIn(method, Number(spelled(hop.status)), reply),
  };
}

function refusalIn(method: string, status: number, reply?: JsonObject): string | undefined {
  if (reply?.error) return `the JSON-RPC error ${quote(asObject(reply.error).message ?? reply.error, 200)}`;
  if (status >= 300) return `HTTP ${status}`;
  if (!isObject(reply?.result)) return method === "tools/call" ? "no result under its id" : undefined;
  return reply.result.isError ? `the error ${quote(resultText(reply.result), 200)}` : undefined;
}

/** The Python lab's first fixtures held rows of its log in place of the wire. */
function fromLogRow({ event, tool, arguments: args, tools, outcome, result, error }: JsonObject): Hop {
  const hop = { method: spelled(event), name: spelled(tool), args };
  if (outcome === "error") return { ...hop, refusal: `the error ${quote(error, 200)}` };
  if (event === "tools/list") {
    return { ...hop, result: { tools: asArray(tools).map((name) => isObject(name) ? name : { name }) } };
  }
  if (outcome === undefined && event === "tools/call") return { ...hop, refusal: "no outcome" };
  return { ...hop, result: dataResult(isObject(result) ? result : asArray(result)) };
}
