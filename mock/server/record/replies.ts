import { withDigits } from "../../../base/exact-json.ts";
import { asObject, isObject, type JsonObject } from "../../../base/json.ts";
import { dataResult, errorResult, textResult } from "../../../mcp/catalog.ts";
import { META } from "../../../mcp/revisions.ts";
import type { Row } from "../../../trace/row.ts";
import { messagesIn, outcomeOf } from "../../../trace/mcp-messages.ts";

/** A request and what the server made of it. With neither a result nor an error, there is nothing to replay. */
export interface Reply {
  params: JsonObject;
  result?: JsonObject;
  error?: JsonObject;
}

export function replyOf(row: Row): Reply {
  const request = messagesIn(row.request?.body).find(({ method }) => method === row.event);
  if (!request) return row.request || row.event !== "tools/call" ? { params: {} } : replyFromFields(row);
  const params = withDigits(asObject(request.params));
  const reply = messagesIn(row.response?.body).find(({ id, method }) =>
    id === request.id && method === undefined
  );
  return { params, ...outcomeOf(row.response?.status, withDigits(reply)) };
}

/** A result without what the stateless revisions add to each one, so that it replays in any revision. */
export function withoutEnvelope({ resultType: _, ...result }: JsonObject): JsonObject {
  if (!isObject(result._meta) || !(META.serverInfo in result._meta)) return result;
  const { [META.serverInfo]: _server, ...meta } = result._meta;
  if (Object.keys(meta).length > 0) result._meta = meta;
  else delete result._meta;
  return result;
}

/** The Python lab's rows keep what a tool returned, and not the wire. */
function replyFromFields({ tool, arguments: args, result, error, outcome }: Row): Reply {
  const params = { name: tool, arguments: args };
  if (outcome === "error") return { params, result: errorResult(error ?? "unknown error") };
  if (isObject(result) || Array.isArray(result)) return { params, result: dataResult(result) };
  if (result === undefined) return { params };
  return { params, result: textResult(typeof result === "string" ? result : JSON.stringify(result)) };
}
