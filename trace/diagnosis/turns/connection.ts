import { LRUCache } from "lru-cache";
import { asObject, asString, isObject, type JsonObject } from "../../../base/json.ts";
import { plural } from "../../../base/text.ts";
import { cite, type Finding, type Place } from "../finding.ts";
import type { ListedTool } from "../signs/names.ts";
import { handshakeFailure, refusalOf } from "./refusals.ts";
import { lacksBody, paramsOf, serverOf, type Step } from "./step.ts";

/** One walk through a server's tool list. */
export interface Listing {
  /** Absent where the capture does not hold them. */
  tools?: readonly ListedTool[];
  places: Place[];
  start: number;
  end: number;
  problem?: Finding;
}

const MAX_KEPT = 8;

/** Equal lists become one object, so that their schemas are compiled and their names paired only once. */
const knownLists = new LRUCache<string, ListedTool[]>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: (_, text) => text.length + 1000,
});

/** What one client and one server have between them: a session, or an attempt at one. */
export class Connection {
  readonly server: string;
  readonly row: Pick<Step["row"], "scope" | "chat_id">;
  readonly start: number;
  chat?: string;
  client?: string;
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
  /** When the client ended it. */
  ended?: number;
  /** A turn has relied on it. */
  used = false;
  /** The problem is only what silence would mean, so whatever works next clears it without a trace. */
  #presumed = false;

  constructor(first: Step) {
    this.server = serverOf(first.row);
    this.row = { scope: first.row.scope, chat_id: first.chat };
    this.start = this.last = first.start;
  }

  get opened(): boolean {
    return this.places.length > 0;
  }

  /** What would keep a turn from having this server's tools. */
  get trouble(): Finding | undefined {
    return this.problem ?? this.listings.at(-1)?.problem;
  }

  take(step: Step, reply: JsonObject | undefined): void {
    const { row, event } = step;
    this.last = Math.max(this.last, step.end);
    if (event === "session/end") this.ended = step.start;
    else if (row.request?.method === "GET") this.#takeStream(step);
    else if (event === "initialize" || event === "server/discover") this.#takeHandshake(step, reply);
    else if (event === "tools/list") this.#takeListing(step, reply);
    else if (row.outcome === "error") this.#fail(refusalOf(step) ?? this.#failedNotice(step));
    else if (!step.pending && event.includes("/")) this.#work(step);
  }

  /** Takes over from an attempt that failed. */
  succeed(earlier: Connection): void {
    const { problem } = earlier;
    earlier.problem = undefined;
    if (problem && !earlier.#presumed) this.#note(problem);
  }

  presume(problem: Finding): void {
    if (this.problem && !this.#presumed) return;
    this.problem = problem;
    this.#presumed = true;
  }

  #takeHandshake(step: Step, reply: JsonObject | undefined): void {
    const result = asObject(reply?.result);
    if (!isObject(reply?.result) && !worked(step)) {
      const failure = refusalOf(step) ?? handshakeFailure(step);
      // A client tries discover first, and falls back on initialize.
      return step.pending || step.event === "server/discover" ? this.presume(failure) : this.#fail(failure);
    }
    this.#work(step);
    this.shookHands = true;
    const asked = asString(paramsOf(step).protocolVersion);
    const given = asString(result.protocolVersion);
    if (asked === undefined || given === undefined || asked === given) return;
    const detail = `The client asked for ${cite(asked)}, the server offered ${
      cite(given)
    }, and the client went no further.`;
    this.presume({ id: "VERSION_REFUSED", detail, places: [step.place] });
  }

  #takeStream(step: Step): void {
    const status = step.row.response?.status ?? 0;
    if (status < 400 || status === 405 || this.listings.length > 0 || !this.opened) return;
    const detail = `The GET stream got HTTP ${status}, and the client went no further.`;
    this.presume({ id: "STREAM_REFUSAL_FATAL", detail, places: [...this.places.slice(0, 1), step.place] });
  }

  #takeListing(step: Step, reply: JsonObject | undefined): void {
    const refusal = refusalOf(step);
    if (refusal) return this.#fail(refusal);
    const earlier = this.listings.at(-1);
    const continues = earlier && (paramsOf(step).cursor != null || earlier.start === step.start);
    const listing: Listing = continues ? earlier : { places: [], start: step.start, end: step.end };
    if (!continues && this.listings.push(listing) > MAX_KEPT) this.listings.shift();
    if (listing.places.length < 100) listing.places.push(step.place);
    listing.end = step.end;
    listing.problem = readPage(listing, step, reply);
    if (!step.pending) this.#work(step);
  }

  #failedNotice(step: Step): Finding | undefined {
    return step.event === "notifications/initialized" ? handshakeFailure(step) : undefined;
  }

  #fail(problem: Finding | undefined): void {
    if (!problem) return;
    // A retry that fails alike is further evidence.
    if (this.problem?.id === problem.id && !this.#presumed) {
      if (this.problem.places.length < MAX_KEPT) this.problem.places.push(...problem.places);
      return;
    }
    this.problem = problem;
    this.#presumed = false;
  }

  #work(step: Step): void {
    if (!this.opened || step.event === "initialize") this.places.push(step.place);
    if (this.problem?.id === "STREAM_REFUSAL_FATAL" && step.event.startsWith("notifications/")) return;
    if (this.problem && !this.#presumed) this.#note(this.problem);
    this.problem = undefined;
  }

  #note(problem: Finding): void {
    if (this.overcome.push({ ...problem, coped: true }) > MAX_KEPT) this.overcome.shift();
  }
}

/** Also true where the reply is on another stream, or was not kept. */
function worked(step: Step): boolean {
  const { outcome, response, request } = step.row;
  return !step.pending &&
    (outcome !== "error" || response?.status === 202 || (request !== undefined && lacksBody(step)));
}

/** Adds a page to a listing, and returns what is wrong with the listing so far. */
function readPage(listing: Listing, step: Step, reply: JsonObject | undefined): Finding | undefined {
  const { places } = listing;
  const { tools, nextCursor } = asObject(reply?.result);
  if (!Array.isArray(tools)) {
    if (!reply && worked(step)) return;
    const why = step.pending
      ? "has had no answer"
      : reply?.result
      ? "gave no list of tools"
      : `failed: ${cite(step.row.error)}`;
    return { id: "LIST_FAILED", detail: `tools/list ${why}.`, places };
  }
  const page = toolsIn(tools);
  const all = listing.tools = listing.tools ? [...listing.tools, ...page] : page;
  if (asString(nextCursor)) {
    const detail = `The server had more than ${
      plural(all.length, "tool")
    }, and the client never sent back the cursor ${cite(asString(nextCursor), 40)}.`;
    return { id: "PAGE_IGNORED", detail, places };
  }
  if (all.length > 0) return;
  const anonymous = step.row.request?.headers && !step.row.request.headers.authorization;
  return {
    id: "EMPTY_TOOL_LIST",
    detail: `The server listed no tools${anonymous ? " to a request with no Authorization" : ""}.`,
    places,
  };
}

function toolsIn(tools: unknown[]): ListedTool[] {
  const text = JSON.stringify(tools);
  const known = knownLists.get(text) ??
    tools.filter((tool): tool is ListedTool => typeof asObject(tool).name === "string");
  knownLists.set(text, known);
  return known;
}
