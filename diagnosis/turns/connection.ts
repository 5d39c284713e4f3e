import { asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { cite, type Finding, isOrdinaryLogin, type Place } from "../finding.ts";
import { type Listing, readPage, worked } from "./listing.ts";
import { type Opening, openingIn } from "./opening.ts";
import { handshakeFailure, refusalOf } from "./refusals.ts";
import { paramsOf, serverOf, type TimedRow } from "./timed-row.ts";
import { isHalfMessage, isStdio, ServerMessages } from "./server-messages.ts";
import { noiseFinding, startFailure } from "./stdio-failures.ts";

const MAX_KEPT = 8;
const BEFORE_FALLBACK: (Finding["id"] | undefined)[] = [
  "NOT_AN_MCP_ENDPOINT",
  "WRONG_TRANSPORT",
  "HANDSHAKE_FAILED",
];

/** What one client and one server have between them: a session, or an attempt at one. */
export class Connection {
  server: string;
  /** What the server calls itself. */
  name?: string;
  readonly heard = new ServerMessages();
  readonly row: Pick<TimedRow["row"], "scope" | "chat_id">;
  readonly anyScope?: boolean;
  readonly start: number;
  chat?: string;
  readonly session?: string;
  client?: string;
  /** Those of its first request. */
  readonly headers?: Record<string, string>;
  /** The request that began it. */
  readonly opening: Opening;
  readonly firstEvent: string;
  last: number;
  /** The handshake, or the first request that worked. */
  readonly places: Place[] = [];
  readonly listings: Listing[] = [];
  /** What stands in its way now. */
  problem?: Finding;
  /** What it got past. */
  readonly overcome: Finding[] = [];
  /** The capture holds its handshake, so it would hold its listing too. */
  shookHands = false;
  /** When the handshake ended. */
  ready?: number;
  /** Its handshake declared other things than tools, so a client has no reason to list them. */
  lacksTools = false;
  /** When the client ended it. */
  ended?: number;
  /** A turn has relied on it. */
  used = false;
  /** The problem is only what silence would mean, so whatever works next clears it without a trace. */
  #presumed = false;
  #handshake?: TimedRow;
  /** The client went on after the handshake. */
  #wentOn = false;
  readonly #startFailures = new WeakSet<Finding>();
  #toldNoise = false;
  /** A newer connection has taken over. */
  #replaced = false;

  /** `peers` gives the recent connections that the client of a row may have, to any server. */
  constructor(first: TimedRow, readonly peers: (timed: TimedRow) => Connection[]) {
    this.server = serverOf(first.row);
    this.row = { scope: first.row.scope, chat_id: first.chat };
    this.anyScope = first.anyScope;
    this.session = first.row.debug?.session_id;
    this.headers = first.row.request?.headers;
    this.start = this.last = first.start;
    this.opening = openingIn(first);
    this.firstEvent = first.event;
  }

  get opened(): boolean {
    return this.places.length > 0;
  }

  /** What would keep a turn from having this server's tools. */
  get trouble(): Finding | undefined {
    return this.problem ?? this.listings.at(-1)?.problem;
  }

  /** The client was thought to have stopped at the handshake, and then went on. */
  disproves(problem: Finding): boolean {
    return this.#wentOn && this.#startFailures.has(problem);
  }

  take(timed: TimedRow, reply: JsonObject | undefined): void {
    const { row, event } = timed;
    this.last = Math.max(this.last, timed.end);
    this.heard.take(timed);
    if (event === "session/end" || row.request?.method === "DELETE") this.ended ??= timed.start;
    else if (this.#isCleanUp(timed)) return;
    else if (row.request?.method === "GET") this.#takeStream(timed);
    else if (event === "initialize" || event === "server/discover") this.#takeHandshake(timed, reply);
    else if (event === "tools/list") this.#takeListing(timed, reply);
    else if (row.outcome === "error") this.#fail(refusalOf(timed) ?? this.#failedNotice(timed));
    else if (!timed.pending && event.includes("/")) this.#work(timed);
    if (isStdio(timed)) this.#weighProcess();
    // Thousands of connections are remembered, and only a process is judged by its handshake's row later.
    else if (timed === this.#handshake) this.#handshake = undefined;
  }

  /** What comes of these says nothing of whether the connection works. */
  #isCleanUp(timed: TimedRow): boolean {
    const { row, event, start, end } = timed;
    if (event === "notifications/cancelled") return true;
    // A pipe takes a notification whether or not the server lives.
    if (event.startsWith("notifications/") && isStdio(timed) && !this.shookHands) return true;
    if (row.outcome !== "error" || !this.opened || !row.debug?.session_id) return false;
    const ended = this.ended ?? NaN;
    return event === "tools/call" ? start < ended && ended <= end : this.#replaced || ended <= end;
  }

  #weighProcess(): void {
    const noise = this.heard.noise.find((line) => !isHalfMessage(line));
    if (this.#wentOn) {
      if (noise && !this.#toldNoise) this.#note(noiseFinding(noise));
      this.#toldNoise = noise !== undefined;
      return;
    }
    const failure = startFailure(this.#handshake, this.heard);
    if (!failure || this.problem?.id === "VERSION_REFUSED") return;
    this.#presumed ||= !this.problem;
    this.problem = failure;
    this.#startFailures.add(failure);
  }

  /** Takes over from an attempt that failed. */
  succeed(earlier: Connection): void {
    const { problem } = earlier;
    earlier.problem = undefined;
    earlier.#replaced = true;
    if (problem && !earlier.#presumed) this.#note(problem);
  }

  presume(problem: Finding): void {
    if (this.problem && !this.#presumed) return;
    this.problem = problem;
    this.#presumed = true;
  }

  #takeHandshake(timed: TimedRow, reply: JsonObject | undefined): void {
    const result = asObject(reply?.result);
    this.#handshake = timed;
    if (!isObject(reply?.result) && !worked(timed)) {
      const failure = refusalOf(timed) ?? handshakeFailure(timed);
      // A client tries discover first, and falls back on initialize.
      return timed.pending || timed.event === "server/discover" ? this.presume(failure) : this.#fail(failure);
    }
    // The specification has a client find the older SSE transport, whose receipts are 202, by a POST that fails.
    if (timed.row.response?.status === 202 && BEFORE_FALLBACK.includes(this.problem?.id)) {
      this.#presumed = true;
    }
    this.#work(timed);
    this.shookHands = true;
    this.ready ??= timed.end;
    const { tools, resources, prompts } = asObject(result.capabilities);
    this.lacksTools = !tools && Boolean(resources ?? prompts);
    this.name = asString(asObject(result.serverInfo).name);
    // Nothing else tells one stdio server from another.
    if (this.server === "stdio" && this.name) this.server = `${this.name} (stdio)`;
    const asked = asString(paramsOf(timed).protocolVersion);
    const given = asString(result.protocolVersion);
    if (asked === undefined || given === undefined || asked === given) return;
    const detail = `The client asked for ${cite(asked)}, the server offered ${
      cite(given)
    }, and the client went no further.`;
    this.presume({ id: "VERSION_REFUSED", detail, places: [timed.place] });
  }

  #takeStream(timed: TimedRow): void {
    const status = timed.row.response?.status ?? 0;
    if (status < 400 || status === 405 || this.listings.length > 0 || !this.opened) return;
    const detail = `The GET stream got HTTP ${status}, and the client went no further.`;
    this.presume({ id: "STREAM_REFUSAL_FATAL", detail, places: [...this.places.slice(0, 1), timed.place] });
  }

  #takeListing(timed: TimedRow, reply: JsonObject | undefined): void {
    const refusal = refusalOf(timed);
    if (refusal) return this.#fail(refusal);
    const earlier = this.listings.at(-1);
    const continues = earlier && (paramsOf(timed).cursor != null || earlier.start === timed.start);
    const listing: Listing = continues ? earlier : { places: [], start: timed.start, end: timed.end };
    if (!continues && this.listings.push(listing) > MAX_KEPT) this.listings.shift();
    if (listing.places.length < 100) listing.places.push(timed.place);
    listing.end = timed.end;
    listing.problem = readPage(listing, timed, reply);
    if (!timed.pending) this.#work(timed);
  }

  #failedNotice(timed: TimedRow): Finding | undefined {
    return timed.event === "notifications/initialized" ? handshakeFailure(timed) : undefined;
  }

  #fail(problem: Finding | undefined): void {
    if (!problem) return;
    // A retry that fails alike is further evidence.
    if (this.problem?.id === problem.id && !this.#presumed && !problem.login) {
      if (this.problem.places.length < MAX_KEPT) this.problem.places.push(...problem.places);
      return;
    }
    this.problem = problem;
    this.#presumed = false;
  }

  #work(timed: TimedRow): void {
    this.#wentOn ||= timed !== this.#handshake;
    if (!this.opened || timed.event === "initialize") this.places.push(timed.place);
    if (this.problem?.id === "STREAM_REFUSAL_FATAL" && timed.event.startsWith("notifications/")) return;
    if (this.problem && !this.#presumed) this.#note(this.problem);
    this.problem = undefined;
  }

  #note(problem: Finding): void {
    if (isOrdinaryLogin(problem)) return;
    if (this.overcome.push({ ...problem, coped: true }) > MAX_KEPT) this.overcome.shift();
  }
}
