import { STATUS_CODES } from "node:http";
import { isObject, type JsonObject, tryParse } from "../../../base/json.ts";
import type { Call } from "../../../mcp/call.ts";
import { type Awaitable, errorResult } from "../../../mcp/catalog.ts";
import type { Damage } from "../../../mcp/damage.ts";
import { CODE, RpcError } from "../../../mcp/jsonrpc.ts";
import { sessionGone } from "../../../mcp/sessions.ts";
import { resultText } from "../../../trace/mcp-messages.ts";
import { invalidResult } from "./invalid-result.ts";
import type { FaultName } from "./kinds.ts";
import type { PlantedFault } from "./schema.ts";
import { handleIn } from "../../../mcp/tasks/protocol.ts";

type Answer = () => Awaitable<JsonObject>;

export interface Effect {
  /** What the transport has to do. */
  damage?(fault: PlantedFault): Damage;
  /** Gives the result, with or without the `usual` one. */
  answer(fault: PlantedFault, call: Call, usual: Answer): Awaitable<JsonObject>;
}

/** The code that the SDKs' servers put in the body of an HTTP error. */
const SERVER_ERROR = -32000;

/** The faults that decide a request's answer. The two others come before it. */
export const EFFECTS: Record<Exclude<FaultName, "delay" | "changedTools">, Effect> = {
  hang: { damage: () => ({ kind: "silence" }), answer: (_, call) => call.ended.then(() => ({})) },
  toolError: { answer: ({ message = "The tool failed." }) => errorResult(message) },
  rpcError: {
    answer({ code = CODE.internal, message = "Internal error", data }) {
      throw new RpcError(code, message, 200, data);
    },
  },
  httpStatus: {
    damage: ({ retryAfter }) => ({
      kind: "status",
      headers: retryAfter === undefined ? undefined : { "retry-after": String(retryAfter) },
    }),
    answer: ({ status = 503, message, retryAfter }) => refuse(status, message, retryAfter),
  },
  unauthorized: {
    damage: () => ({ kind: "status", headers: { "www-authenticate": 'Bearer error="invalid_token"' } }),
    answer: ({ message }) => refuse(401, message),
  },
  expiredSession: { damage: () => ({ kind: "expiry" }), answer: (_, call) => expire(call) },
  droppedStream: { damage: () => ({ kind: "drop" }), answer: answerNow },
  truncatedJson: { damage: () => ({ kind: "truncate" }), answer: answerNow },
  invalidResult: {
    answer: async (fault, call, usual) => invalidResult(await answerNow(fault, call, usual), call),
  },
  structuredOnly: { answer: async (_, call, usual) => structuredOnly(await usual(), call) },
};

/** The data repeats the status for stdio, which has no other place for it. */
function refuse(status: number, message?: string, retryAfter?: number | string): never {
  const reason = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  throw new RpcError(SERVER_ERROR, message ?? reason, status, { status, retryAfter });
}

async function expire({ peer: { session }, server, link, ended }: Call): Promise<never> {
  if (session) {
    await server.sessions.update(session, () => ({ ended: true }));
    // Over stdio the channel outlives the session, and nothing else would answer its other calls.
    if (link.channel === session.key) ended.then(() => server.abandon(session.key));
  }
  throw sessionGone("it has expired");
}

/** A subscription is answered only when the server stops, which would be too late for any damage. */
function answerNow(_: PlantedFault, call: Call, usual: Answer): Awaitable<JsonObject> {
  const result = usual();
  return call.request.method === "subscriptions/listen" ? {} : result;
}

function structuredOnly(result: JsonObject, call: Call): JsonObject {
  if (result.isError === true || handleIn(result)) {
    delete call.notes.fault;
    return result;
  }
  const text = resultText(result);
  const parsed = tryParse(text) ?? (text || result.content);
  const structuredContent = result.structuredContent ?? (isObject(parsed) ? parsed : { result: parsed });
  return { ...result, content: [], structuredContent };
}
