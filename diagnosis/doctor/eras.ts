import type { JSONRPCRequest } from "@modelcontextprotocol/client";
import { asObject } from "../../base/json.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { quote } from "../../base/text.ts";
import type { ConnectOptions, Target } from "../../mcp/client/connection.ts";
import { opener } from "../../mcp/client/opener.ts";
import { ConnectionError, describeRpcError, ServerError } from "../../mcp/client/errors.ts";
import { within } from "../../mcp/client/link.ts";
import { answers, unseal } from "../../mcp/client/sealed.ts";
import { isRevision, isStateless, REVISIONS } from "../../mcp/revisions.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import { type DoctorFinding, found } from "./finding.ts";
import { meet, type Meeting } from "./meeting.ts";

export type ServerOptions = ConnectOptions & { timeoutMs: number };

const STATELESS = REVISIONS.at(-1)!;
/** Newest first. */
const WITH_HANDSHAKE = REVISIONS.filter((revision) => !isStateless(revision)).reverse();
/** It reads as a later revision with a handshake, and was never published. */
const UNKNOWN_REVISION = "2025-12-31";
/** A server may meet a message of the other era with silence, which must not cost the whole timeout. */
const SPARE_MS = 2000;

/** A meeting for each era that the server speaks, newest first. If it speaks none, the one that failed. */
export async function meetInEachEra(target: Target, options: ServerOptions): Promise<Meeting[]> {
  const started = performance.now();
  const first = await meet(target, options);
  if (options.revision || first.connection?.transport) return [first];
  if (!first.connection) return [isRefusal(first) && await meetWithHandshake(target, options) || first];
  const brief = {
    ...options,
    timeoutMs: Math.min(options.timeoutMs, 3 * (performance.now() - started) + SPARE_MS),
  };
  if (isStateless(first.connection.revision)) {
    const older = await meetWithHandshake(target, brief);
    return older ? [first, older] : [first];
  }
  // The first probe waits only briefly, and a server that is slow to start misses it.
  const probe = first.heard.find(({ method }) => method === "server/discover");
  if (probe?.reply?.error || probe?.http?.response) return [first];
  const newer = await meet(target, { ...brief, revision: STATELESS });
  return newer.connection ? [newer, first] : [first];
}

async function meetWithHandshake(target: Target, options: ServerOptions): Promise<Meeting | undefined> {
  for (const revision of WITH_HANDSHAKE) {
    const meeting = await meet(target, { ...options, revision });
    if (meeting.connection) return meeting;
    if (!isRefusal(meeting)) return;
  }
}

function isRefusal({ failure }: Meeting): boolean {
  return failure instanceof ServerError || failure?.kind === "revision" || failure?.status === 400;
}

export function initializeRequest(protocolVersion: string): JSONRPCRequest {
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: NAME, version: VERSION } };
  return { jsonrpc: "2.0", id: 0, method: "initialize", params };
}

/** What the next release of a client will meet: the server has to counter with a revision of its own. */
export async function checkNegotiation(target: Target, options: ServerOptions): Promise<DoctorFinding[]> {
  const asked = `Asked for the unknown revision ${UNKNOWN_REVISION}, the server`;
  const { result, error } = await proposeUnknown(target, options);
  if (error) return [found("version_refused", "initialize", `${asked} refused: ${error}`)];
  if (result === undefined) return [found("probe_failed", "initialize", `${asked} did not answer.`)];
  const { protocolVersion } = asObject(result);
  if (isRevision(protocolVersion)) return [];
  return [found("version_echoed", "initialize", `${asked} claimed to speak ${quote(protocolVersion)}.`)];
}

async function proposeUnknown(
  target: Target,
  { fetch, authorize, headers, timeoutMs, signal }: ServerOptions,
): Promise<{ result?: unknown; error?: string }> {
  const link = opener(target, { fetch, authorize, headers })();
  const outcome = Promise.withResolvers<{ result?: unknown; error?: string }>();
  const giveUp = (): void => outcome.resolve({});
  const fail = (error: Error): void => outcome.resolve({ error: error.message });
  signal?.addEventListener("abort", giveUp);
  link.onmessage = (message) => {
    if (!answers(message, 0)) return;
    if ("result" in message) return outcome.resolve({ result: unseal(message.result) });
    const { data } = asObject(asObject(message).error);
    if (data instanceof ConnectionError) return fail(data);
    outcome.resolve({ error: describeRpcError(messagesIn(String(asObject(data).sealed))[0]?.error) });
  };
  link.send(initializeRequest(UNKNOWN_REVISION)).catch(fail);
  try {
    return await within(timeoutMs, outcome.promise) ?? {};
  } finally {
    signal?.removeEventListener("abort", giveUp);
    await link.end();
  }
}
