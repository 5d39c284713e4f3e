import { LRUCache } from "lru-cache";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { type LoginStep, loginStepOf } from "../../trace/login-step.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import { cite, type Finding } from "../finding.ts";
import { Connection } from "./connection.ts";
import { isAnotherTurn, openingIn } from "./opening.ts";
import { refusalOf } from "./refusals.ts";
import { mayMeet, paramsOf, replyOf, serverAt, serverOf, type TimedRow } from "./timed-row.ts";
import { bufferingSign } from "./buffering.ts";
import { Logins } from "../oauth/logins.ts";
import { isStdio } from "./server-messages.ts";

const MAX_RECENT = 32;
const MAX_KEYS = 5000;
/** A client that tries again does so within this time, unless a person has to log in. */
const RETRY_MS = 60_000;
/** The events of rows that hold no JSON-RPC request. */
const NO_METHOD = ["refused", "http", "stream", "session/end"];

/** Sorts the MCP wire into connections, and remembers the recent ones. */
export class Connections {
  readonly #bySession = new LRUCache<string, Connection>({ max: MAX_KEYS });
  readonly #byChat = new LRUCache<string, Connection[]>({ max: MAX_KEYS });
  readonly #byServer = new LRUCache<string, Connection[]>({ max: 200 });
  /** Replies that came on a stream of their own, as in the older SSE transport or after a resumption. */
  readonly #streamed = new LRUCache<string, JsonObject>({
    maxSize: 16 * 2 ** 20,
    sizeCalculation: (reply) => JSON.stringify(reply).length + 200,
  });
  /** Those with a problem that no turn has accounted for, oldest first. */
  readonly troubled = new Set<Connection>();

  #lastListing?: { body?: string; id?: string; reply?: JsonObject };
  readonly #logins = new Logins();
  readonly #near = (timed: TimedRow): Connection[] => this.near(timed);

  /** The connection that the step belongs to. A harmless probe belongs to none. */
  take(timed: TimedRow): Connection | undefined {
    if (timed.row.request?.method === "GET") this.#keepReplies(timed);
    const step = NO_METHOD.includes(timed.event) ? loginStepOf(timed.row.request) : undefined;
    const connection = step
      ? this.#takeLoginStep(step, timed)
      : isProbe(timed)
      ? this.#takeProbe(timed)
      : this.#takeRequest(timed);
    if (!connection) return;
    if (connection.trouble) this.troubled.add(connection);
    else this.troubled.delete(connection);
    return connection;
  }

  replyTo(timed: TimedRow): JsonObject | undefined {
    return replyOf(timed) ?? this.#streamed.get(`${sessionKey(timed)} ${timed.row.debug?.request_id}`);
  }

  /** Those that a step of the model wire may rely on, newest first. */
  near(timed: TimedRow): Connection[] {
    const own = timed.chat === undefined ? [] : this.#byChat.get(timed.chat) ?? [];
    const recent = new Set(own.filter((connection) => mayMeet(connection, timed)));
    this.#byServer.forEach((connections) => {
      for (const connection of connections) if (mayMeet(connection, timed)) recent.add(connection);
    });
    return [...recent].sort((a, b) => b.start - a.start || 0);
  }

  #takeRequest(timed: TimedRow): Connection {
    const refusal = timed.row.request?.url ? refusalOf(timed) : undefined;
    if (refusal?.id === "AUTH_REFUSED") timed.refusal = this.#logins.refused(timed, refusal);
    else this.#logins.answered(timed);
    const key = sessionKey(timed);
    const opens = timed.event === "initialize" || timed.event === "server/discover";
    const recent = this.#recent(timed);
    // A process is one connection, and may have written before the handshake.
    let connection = opens && !isStdio(timed) ? undefined : key ? this.#bySession.get(key) : recent.at(-1);
    const client = opens ? clientNameIn(timed) : undefined;
    const attempts = opens ? this.#attemptsBefore(timed, client) : [];
    connection ??=
      attempts.findLast((attempt) =>
        !isStdio(timed) && !attempt.opened && attempt.server === serverOf(timed.row)
      ) ??
        this.#add(timed);
    connection.client ??= opens || connection.opened ? client : clientNameIn(timed);
    if (key) this.#bySession.set(key, connection);
    connection.take(timed, timed.event === "tools/call" ? undefined : this.#readReply(timed));
    for (const attempt of connection.opened ? attempts : []) {
      if (attempt === connection || isAnotherTurn(attempt.opening, connection.opening)) continue;
      // A process that ran beside this one, or has another name, is another server.
      const isOther = attempt.last > timed.start || (attempt.name ?? connection.name) !== connection.name;
      if (isStdio(timed) && isOther) continue;
      connection.succeed(attempt);
      if (!attempt.trouble) this.troubled.delete(attempt);
    }
    return connection;
  }

  /** A server gives each session the same listing, which is the longest body on this wire. */
  #readReply(timed: TimedRow): JsonObject | undefined {
    if (timed.event !== "tools/list") return this.replyTo(timed);
    const [body, id] = [timed.row.response?.body, timed.row.debug?.request_id];
    const last = this.#lastListing;
    if (last?.reply && last.body === body && last.id === id) return last.reply;
    this.#lastListing = { body, id, reply: replyOf(timed) };
    return this.#lastListing.reply ?? this.replyTo(timed);
  }

  /** The failures that a new handshake may be the answer to. */
  #attemptsBefore(timed: TimedRow, client: string | undefined): Connection[] {
    const server = serverOf(timed.row);
    const opening = openingIn(timed);
    const redirected = this.#byServer.get(`to ${server}`) ?? [];
    return [...redirected, ...this.#recent(timed)].filter((earlier) => {
      const { problem, opened, last } = earlier;
      const waits = opened || /AUTH/.test(problem?.id ?? "") || !(timed.start - last > RETRY_MS);
      return problem && waits && !isAnotherTurn(earlier.opening, opening) && earlier.chat === timed.chat &&
        (!client || !earlier.client || earlier.client === client);
    });
  }

  /** What comes before any handshake matters only if no handshake follows. */
  #takeProbe(timed: TimedRow): Connection | undefined {
    const problem = probeProblem(timed);
    const earlier = this.#recent(timed).at(-1);
    const isRecent = earlier && !(timed.start - earlier.last > RETRY_MS);
    if (isRecent && earlier.problem?.id === "NOT_AN_MCP_ENDPOINT" && opensOlderTransport(timed)) {
      const detail = `${earlier.problem.detail} A GET shows that the server speaks the older SSE transport.`;
      earlier.problem = { id: "WRONG_TRANSPORT", detail, places: [...earlier.problem.places, timed.place] };
    }
    if (!problem || (isRecent && earlier.opened)) return;
    const connection = isRecent ? earlier : this.#add(timed);
    connection.last = timed.end;
    const found = { ...problem, places: [...connection.problem?.places.slice(0, 4) ?? [], timed.place] };
    connection.presume(/AUTH/.test(found.id) ? this.#logins.refused(timed, found) : found);
    return connection;
  }

  /** A client may go to the authorization server before any request, and get no further. */
  #takeLoginStep(step: LoginStep, timed: TimedRow): Connection | undefined {
    const failure = timed.pending ? undefined : this.#logins.step(step, timed);
    if (!failure) return;
    const connection = this.#add(timed);
    connection.presume(failure);
    return connection;
  }

  #recent(timed: TimedRow): Connection[] {
    const server = serverOf(timed.row);
    const own = timed.chat === undefined
      ? []
      : this.#byChat.get(timed.chat)?.filter((known) => known.server === server) ?? [];
    const shared = this.#byServer.get(server)?.filter((known) => known.chat === undefined) ?? [];
    return [...shared, ...own].filter((known) => mayMeet(known, timed));
  }

  #add(timed: TimedRow): Connection {
    const connection = new Connection(timed, this.#near);
    // One session may serve many chats, so only its handshake can tie it to one.
    if (timed.event !== "tools/call") connection.chat = timed.chat;
    const { chat, server } = connection;
    if (chat !== undefined) remember(this.#byChat, chat, connection);
    remember(this.#byServer, chat === undefined ? server : `chats of ${server}`, connection);
    const location = timed.row.response?.headers?.location;
    const target = location && serverAt(URL.parse(location, timed.row.request?.url)?.href);
    if (target && target !== server) remember(this.#byServer, `to ${target}`, connection);
    return connection;
  }

  #keepReplies(timed: TimedRow): void {
    const body = timed.row.response?.body ?? "";
    const session = /^data:.*[?&]session_?id=([\w-]+)/im.exec(body.slice(0, 500))?.[1];
    const key = session ? keyOf(timed, session) : sessionKey(timed);
    for (const message of messagesIn(body)) {
      if (message.method === undefined) this.#streamed.set(`${key} ${message.id}`, message);
    }
  }
}

function remember(index: LRUCache<string, Connection[]>, key: string, connection: Connection): void {
  index.set(key, [...index.get(key)?.slice(1 - MAX_RECENT) ?? [], connection]);
}

function sessionKey(timed: TimedRow): string | undefined {
  const { debug, request } = timed.row;
  const session = debug?.session_id ?? /[?&]session_?id=([\w-]+)/i.exec(request?.url ?? "")?.[1];
  return session && keyOf(timed, session);
}

function keyOf({ row }: TimedRow, session: string): string {
  return `${row.request?.url?.split("/", 3)[2] ?? row.server ?? ""} ${session}`;
}

function isProbe(timed: TimedRow): boolean {
  return NO_METHOD.includes(timed.event) && !sessionKey(timed);
}

function opensOlderTransport({ row }: TimedRow): boolean {
  return /^event: ?endpoint\r?$/m.test(row.response?.body?.slice(0, 200) ?? "");
}

/** Clients probe with HEAD, an empty POST and `.well-known` paths, and most refusals of those are in order. */
function probeProblem(timed: TimedRow): Omit<Finding, "places"> | undefined {
  const { request, response, outcome, error } = timed.row;
  if (!request?.method || request.url?.includes("/.well-known/") || request.method === "DELETE") return;
  const refusal = refusalOf(timed);
  if (refusal?.id === "MCP_UNREACHABLE" || refusal?.id === "HOST_REFUSED") return refusal;
  // A body that could not be decoded shows no method, and may well have been the handshake.
  if (refusal?.id === "HEADERS_REFUSED" && request.headers?.["content-encoding"]) return refusal;
  if (refusal?.id === "AUTH_REFUSED") {
    if (request.headers?.authorization || request.method === "GET") return refusal;
    const detail =
      `A ${request.method} with no credentials got HTTP ${response?.status}, and no initialize followed.`;
    return { id: "OAUTH_PROBE_MISLEADS", detail };
  }
  if (request.method === "OPTIONS" && outcome === "error") {
    return {
      id: "HOST_REFUSED",
      detail: `A browser's preflight got HTTP ${response?.status}, and no request followed.`,
    };
  }
  if (
    request.method !== "GET" || !/event-stream/.test(request.headers?.accept ?? "") ||
    opensOlderTransport(timed)
  ) return;
  const buffering = bufferingSign(timed);
  if (buffering) return { id: "STREAM_BUFFERED", detail: `${buffering} The client never sent initialize.` };
  const answer = outcome === "error" ? `got ${cite(error)}` : "got no endpoint event";
  return {
    id: "WRONG_TRANSPORT",
    detail:
      `The client began with a GET, as in the older SSE transport, ${answer}, and never sent initialize.`,
  };
}

/** A stateless request names its client in `_meta`. */
function clientNameIn(timed: TimedRow): string | undefined {
  const { clientInfo, _meta } = paramsOf(timed);
  return asString(asObject(clientInfo ?? asObject(_meta)["io.modelcontextprotocol/clientInfo"]).name);
}
