import {
  type Client,
  type DiscoverResult,
  type JSONRPCMessage,
  ProtocolError,
} from "@modelcontextprotocol/client";
import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { CODE } from "../jsonrpc.ts";
import { isStateless, META, type Revision, REVISIONS } from "../revisions.ts";
import { clientWith, type Elicit } from "./elicitation.ts";
import { ConnectionError, ServerError } from "./errors.ts";
import { type Link, timedOut, within } from "./link.ts";
import { answers, explain, unseal } from "./sealed.ts";
import { WITH_EXTENSION } from "../tasks/protocol.ts";

export interface Agreement {
  client: Client;
  revision: string;
  /** The result of `server/discover` or `initialize`, as sent. */
  handshake: JsonObject;
}

export interface Terms {
  link(): Link;
  /** Replaces a stdio server by a new process. */
  restart?: () => Promise<void>;
  elicit?: Elicit;
  timeoutMs: number;
  revision?: Revision;
  /** The transport is older than the stateless revisions. */
  handshakeOnly?: boolean;
}

/** How long the probe may go unanswered before `initialize` is tried. */
const PROBE_MS = 1500;
const PROBE_ID = "discover";
const NEWEST = REVISIONS.at(-1)!;
const CLIENT_INFO = { name: NAME, version: VERSION };

/**
 * Tries the stateless revision, then `initialize`. The SDK's own automatic mode gives up on a 5xx, an odd
 * body or silence, waits out the whole timeout on stdio, and starts every stdio server twice.
 */
export async function negotiate(
  { link, restart, timeoutMs, revision, handshakeOnly, elicit }: Terms,
): Promise<Agreement> {
  const deadline = performance.now() + timeoutMs;
  const left = (): number => Math.max(1, deadline - performance.now());
  async function shake(): Promise<Agreement> {
    // The old transport has its stream open already.
    link().listens = elicit !== undefined && !handshakeOnly;
    const agreement = await within(left(), initialize(link(), timeoutMs, revision, elicit));
    if (!agreement) throw timedOut(link(), "initialize", timeoutMs);
    return agreement;
  }

  /** A server that refuses a revision and lists it all the same, as amid an upgrade, is asked once more. */
  function askAgain(error: unknown): Promise<Agreement> | undefined {
    if (supportedIn(error).includes(NEWEST)) return discover(link(), left(), NEWEST, elicit);
  }
  let unanswered: ConnectionError | undefined;
  const probe = (ms: number): Promise<Agreement | undefined> =>
    discover(link(), ms, NEWEST, elicit).catch((error) => {
      if (error instanceof ConnectionError) unanswered = error;
      return askAgain(error);
    });

  if (revision ? !isStateless(revision) : handshakeOnly) return await shake();
  if (revision) {
    return await discover(link(), timeoutMs, revision, elicit).catch((error) =>
      askAgain(error) ?? Promise.reject(error)
    );
  }
  const stateless = await probe(Math.min(PROBE_MS, timeoutMs / 2));
  if (stateless) return stateless;
  try {
    return await shake();
  } catch (error) {
    const fault = error instanceof ConnectionError ? error : undefined;
    const refused = error instanceof ServerError || fault?.status === 400;
    // A stateless server that was only slow to start.
    if (refused && unanswered?.kind === "timeout") {
      const late = await probe(restart ? Math.min(PROBE_MS, left()) : left());
      if (late) return late;
    }
    // A stateless server that wants a login.
    if (refused && [401, 403].includes(unanswered?.status ?? 0)) throw unanswered;
    // Some servers exit or lock up when their first message is not `initialize`.
    if (!restart || !(refused || fault?.kind === "exit")) throw error;
    await restart();
    return await shake();
  }
}

async function discover(link: Link, ms: number, revision: Revision, elicit?: Elicit): Promise<Agreement> {
  const method = "server/discover";
  const _meta = {
    [META.version]: revision,
    [META.capabilities]: WITH_EXTENSION,
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  };
  const giveUp = new AbortController();
  const asking = new Promise<JSONRPCMessage>((resolve, reject) => {
    link.onmessage = (message) => answers(message, PROBE_ID) && resolve(message);
    link.send({ jsonrpc: "2.0", id: PROBE_ID, method, params: { _meta } }, { requestSignal: giveUp.signal })
      .catch(reject);
  });
  const reply = await within(ms, asking);
  if (!reply) {
    giveUp.abort();
    throw timedOut(link, method, ms);
  }
  if ("error" in reply) throw explain(new ProtocolError(0, "", reply.error.data), link, method, ms);
  const handshake = asObject(unseal(asObject(reply).result));
  if (!asArray(handshake.supportedVersions).includes(revision)) {
    throw otherRevision(link, handshake.supportedVersions, revision);
  }
  const client = clientWith(elicit, CLIENT_INFO, { capabilities: WITH_EXTENSION });
  const found: DiscoverResult = { supportedVersions: [revision], capabilities: {} };
  await client.connect(link, { prior: { kind: "modern", discover: found } });
  return { client, revision, handshake };
}

async function initialize(link: Link, ms: number, pinned?: Revision, elicit?: Elicit): Promise<Agreement> {
  const client = clientWith(elicit, CLIENT_INFO, pinned ? { supportedProtocolVersions: [pinned] } : {});
  let handshake: JsonObject | undefined;
  // The SDK keeps this listener beside its own. Its first request has the id 0.
  link.onmessage = (message) => {
    if ("result" in message && answers(message, 0)) handshake ??= asObject(unseal(message.result));
  };
  try {
    await client.connect(link, { timeout: ms });
  } catch (error) {
    if (handshake && !(error instanceof ConnectionError)) {
      throw otherRevision(link, handshake.protocolVersion, pinned);
    }
    throw explain(error, link, "initialize", ms);
  }
  return { client, revision: String(client.getNegotiatedProtocolVersion()), handshake: handshake ?? {} };
}

/** The revisions that a refusal of the proposed one lists. */
function supportedIn(error: unknown): unknown[] {
  if (!(error instanceof ServerError && error.code === CODE.unsupportedVersion)) return [];
  return asArray(asObject(asObject(error.error).data).supported);
}

function otherRevision(link: Link, offered: unknown, wanted: Revision | undefined): ConnectionError {
  const offer = offered == null
    ? "names no protocol revision"
    : `offers the protocol revision ${quote(offered)}`;
  const need = wanted ? `${wanted} was asked for` : `this client speaks ${REVISIONS.join(", ")}`;
  return new ConnectionError("revision", `${link.label} ${offer}, but ${need}.`);
}
