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

/** An older client can show its user nothing but this message, so it names what is spoken. */
export function noHandshake(requested: string, supported: readonly Revision[]): RpcError {
  const message = `This server speaks only ${supported.join(", ")}, which has no initialize. ` +
    "Send server/discover, or use a newer client.";
  return versionError(message, requested, supported);
}

function unsupportedRevision(requested: string, supported: readonly Revision[]): RpcError {
  const hint = supported.includes(requested as Revision) ? " That one begins with initialize." : "";
  const message = `Unsupported protocol version ${quote(requested)}. Supported: ${supported.join(", ")}.`;
  return versionError(message + hint, requested, supported);
}

function versionError(message: string, requested: string, supported: readonly Revision[]): RpcError {
  const data = { supported: supported.toReversed(), requested };
  return new RpcError(CODE.unsupportedVersion, message, 400, data);
}

function badMeta(key: string, wanted: string): RpcError {
  return new RpcError(CODE.invalidParams, `params._meta["${key}"] must be ${wanted}.`, 400);
}
