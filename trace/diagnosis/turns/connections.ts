import { LRUCache } from "lru-cache";
import { asObject, asString, type JsonObject } from "../../../base/json.ts";
import { messagesIn } from "../../mcp-messages.ts";
import { cite, type Finding } from "../finding.ts";
import { Connection } from "./connection.ts";
import { refusalOf } from "./refusals.ts";
import { mayMeet, paramsOf, replyOf, serverAt, serverOf, type Step } from "./step.ts";

const MAX_RECENT = 32;
const MAX_KEYS = 5000;
/** A client that tries again does so within this time, unless a person has to log in. */
const RETRY_MS = 60_000;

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

  /** The connection that the step belongs to. A harmless probe belongs to none. */
  take(step: Step): Connection | undefined {
    if (step.row.request?.method === "GET") this.#keepReplies(step);
    const connection = isProbe(step) ? this.#takeProbe(step) : this.#takeRequest(step);
    if (!connection) return;
    if (connection.trouble) this.troubled.add(connection);
    else this.troubled.delete(connection);
    return connection;
  }

  replyTo(step: Step): JsonObject | undefined {
    return replyOf(step) ?? this.#streamed.get(`${sessionKey(step)} ${step.row.debug?.request_id}`);
  }

  /** Those that a step of the model wire may rely on, newest first. */
  near(step: Step): Connection[] {
    const own = step.chat === undefined ? [] : this.#byChat.get(step.chat) ?? [];
    const recent = new Set([...own, ...[...this.#byServer.values()].flat()]);
    return [...recent].filter((connection) => mayMeet(connection, step)).sort((a, b) =>
      b.start - a.start || 0
    );
  }

  #takeRequest(step: Step): Connection {
    const key = sessionKey(step);
    const opens = step.event === "initialize" || step.event === "server/discover";
    const recent = this.#recent(step);
    let connection = opens ? undefined : key ? this.#bySession.get(key) : recent.at(-1);
    const client = opens ? asString(asObject(paramsOf(step).clientInfo).name) : undefined;
    const attempts = opens ? this.#attemptsBefore(step, client) : [];
    connection ??= attempts.findLast((attempt) => !attempt.opened && attempt.server === serverOf(step.row)) ??
      this.#add(step);
    connection.client ??= client;
    if (key) this.#bySession.set(key, connection);
    connection.take(step, step.event === "tools/call" ? undefined : this.replyTo(step));
    for (const attempt of connection.opened ? attempts : []) {
      if (attempt === connection) continue;
      connection.succeed(attempt);
      if (!attempt.trouble) this.troubled.delete(attempt);
    }
    return connection;
  }

  /** The failures that a new handshake may be the answer to. */
  #attemptsBefore(step: Step, client: string | undefined): Connection[] {
    const server = serverOf(step.row);
    const redirected = this.#byServer.get(`to ${server}`) ?? [];
    return [...redirected, ...this.#recent(step)].filter((earlier) => {
      const { problem, opened, last } = earlier;
      const waits = opened || /AUTH/.test(problem?.id ?? "") || !(step.start - last > RETRY_MS);
      return problem && waits && earlier.chat === step.chat &&
        (!client || !earlier.client || earlier.client === client);
    });
  }

  /** What comes before any handshake matters only if no handshake follows. */
  #takeProbe(step: Step): Connection | undefined {
    const problem = probeProblem(step);
    const earlier = this.#recent(step).at(-1);
    const isRecent = earlier && !(step.start - earlier.last > RETRY_MS);
    if (isRecent && earlier.problem?.id === "NOT_AN_MCP_ENDPOINT" && opensOlderTransport(step)) {
      const detail = `${earlier.problem.detail} A GET shows that the server speaks the older SSE transport.`;
      earlier.problem = { id: "WRONG_TRANSPORT", detail, places: [...earlier.problem.places, step.place] };
    }
    if (!problem || (isRecent && earlier.opened)) return;
    const connection = isRecent ? earlier : this.#add(step);
    connection.last = step.end;
    connection.presume({ ...problem, places: [...connection.problem?.places.slice(0, 4) ?? [], step.place] });
    return connection;
  }

  #recent(step: Step): Connection[] {
    const server = serverOf(step.row);
    const own = step.chat === undefined
      ? []
      : this.#byChat.get(step.chat)?.filter((known) => known.server === server) ?? [];
    const shared = this.#byServer.get(server)?.filter((known) => known.chat === undefined) ?? [];
    return [...shared, ...own].filter((known) => mayMeet(known, step));
  }

  #add(step: Step): Connection {
    const connection = new Connection(step);
    // One session may serve many chats, so only its handshake can tie it to one.
    if (step.event !== "tools/call") connection.chat = step.chat;
    const { chat, server } = connection;
    if (chat !== undefined) remember(this.#byChat, chat, connection);
    remember(this.#byServer, chat === undefined ? server : `chats of ${server}`, connection);
    const location = step.row.response?.headers?.location;
    const target = location && serverAt(URL.parse(location, step.row.request?.url)?.href);
    if (target && target !== server) remember(this.#byServer, `to ${target}`, connection);
    return connection;
  }

  #keepReplies(step: Step): void {
    const body = step.row.response?.body ?? "";
    const session = /^data:.*[?&]session_?id=([\w-]+)/im.exec(body.slice(0, 500))?.[1];
    const key = session ? keyOf(step, session) : sessionKey(step);
    for (const message of messagesIn(body)) {
      if (message.method === undefined) this.#streamed.set(`${key} ${message.id}`, message);
    }
  }
}

function remember(index: LRUCache<string, Connection[]>, key: string, connection: Connection): void {
  index.set(key, [...index.get(key)?.slice(1 - MAX_RECENT) ?? [], connection]);
}

function sessionKey(step: Step): string | undefined {
  const { debug, request } = step.row;
  const session = debug?.session_id ?? /[?&]session_?id=([\w-]+)/i.exec(request?.url ?? "")?.[1];
  return session && keyOf(step, session);
}

function keyOf({ row }: Step, session: string): string {
  return `${row.request?.url?.split("/", 3)[2] ?? row.server ?? ""} ${session}`;
}

function isProbe(step: Step): boolean {
  return ["refused", "http", "stream", "session/end"].includes(step.event) && !sessionKey(step);
}

function opensOlderTransport({ row }: Step): boolean {
  return /^event: ?endpoint\r?$/m.test(row.response?.body?.slice(0, 200) ?? "");
}

/** Clients probe with HEAD, an empty POST and `.well-known` paths, and most refusals of those are in order. */
function probeProblem(step: Step): Omit<Finding, "places"> | undefined {
  const { request, response, outcome, error } = step.row;
  if (!request?.method || request.url?.includes("/.well-known/") || request.method === "DELETE") return;
  const refusal = refusalOf(step);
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
    opensOlderTransport(step)
  ) return;
  const answer = outcome === "error" ? `got ${cite(error)}` : "got no endpoint event";
  return {
    id: "WRONG_TRANSPORT",
    detail:
      `The client began with a GET, as in the older SSE transport, ${answer}, and never sent initialize.`,
  };
}
