import { asObject, isObject, type JsonObject } from "../base/json.ts";
import { quote } from "../base/text.ts";
import type { Peer } from "./call.ts";
import { LOG_LEVELS, type LogLevel } from "./catalog.ts";
import { CODE, RpcError } from "./jsonrpc.ts";
import { isRevision, isStateless, META, type Revision } from "./revisions.ts";

/** The revision that a message claims in its `_meta`, which only a stateless one does. */
export function claimedRevision(message: unknown): unknown {
  return asObject(asObject(asObject(message).params)._meta)[META.version];
}

/** Who is asking, by what a stateless request says in its `_meta`. */
export function statelessPeer(meta: JsonObject, supported: readonly Revision[]): Peer {
  const revision = meta[META.version];
  const capabilities = meta[META.capabilities];
  const logLevel = meta[META.logLevel] as LogLevel | undefined;
  if (typeof revision !== "string") throw badMeta(META.version, "a string");
  if (!isRevision(revision) || !isStateless(revision) || !supported.includes(revision)) {
    throw unsupportedRevision(revision, supported);
  }
  if (!isObject(capabilities)) throw badMeta(META.capabilities, "an object");
  if (logLevel !== undefined && !LOG_LEVELS.includes(logLevel)) {
    throw badMeta(META.logLevel, `one of ${LOG_LEVELS.join(", ")}`);
  }
  return { revision, capabilities, state: { logLevel } };
}

export function unsupportedRevision(requested: string, supported: readonly Revision[]): RpcError {
  const hint = supported.includes(requested as Revision) ? " That one begins with initialize." : "";
  const message = `Unsupported protocol version ${quote(requested)}. Supported: ${
    supported.join(", ")
  }.${hint}`;
  return new RpcError(CODE.unsupportedVersion, message, 400, {
    supported: supported.toReversed(),
    requested,
  });
}

function badMeta(key: string, wanted: string): RpcError {
  return new RpcError(CODE.invalidParams, `params._meta["${key}"] must be ${wanted}.`, 400);
}
