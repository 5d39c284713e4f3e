import { LRUCache } from "lru-cache";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { cite, type Finding, type Place } from "../finding.ts";
import type { ListedTool } from "../signs/names.ts";
import { lacksBody, type TimedRow, waitedFor } from "./timed-row.ts";

/** One walk through a server's tool list. */
export interface Listing {
  /** Absent where the capture does not hold them. */
  tools?: readonly ListedTool[];
  places: Place[];
  start: number;
  end: number;
  problem?: Finding;
}

/** Equal lists become one object, so that their schemas are compiled and their names paired only once. */
const knownLists = new LRUCache<string, ListedTool[]>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: (_, text) => text.length + 1000,
});
const readLists = new WeakMap<unknown[], ListedTool[]>();

/** Also true where the reply is on another stream, or was not kept. */
export function worked(timed: TimedRow): boolean {
  const { outcome, response, request } = timed.row;
  return !timed.pending &&
    (outcome !== "error" || response?.status === 202 || (request !== undefined && lacksBody(timed)));
}

/** Adds a page to a listing, and returns what is wrong with the listing so far. */
export function readPage(
  listing: Listing,
  timed: TimedRow,
  reply: JsonObject | undefined,
): Finding | undefined {
  const { places } = listing;
  const { tools, nextCursor } = asObject(reply?.result);
  if (!Array.isArray(tools)) {
    if (!reply && worked(timed)) return;
    const why = timed.pending
      ? "has had no answer"
      : reply?.result
      ? "gave no list of tools"
      : `failed: ${cite(timed.row.error)}`;
    return { id: "LIST_FAILED", detail: `tools/list ${why}.`, places, waited: waitedFor(timed) };
  }
  const page = readLists.get(tools) ?? toolsIn(tools);
  readLists.set(tools, page);
  const all = listing.tools = listing.tools ? [...listing.tools, ...page] : page;
  if (asString(nextCursor)) {
    const detail = `The server had more than ${
      plural(all.length, "tool")
    }, and the client never sent back the cursor ${cite(asString(nextCursor), 40)}.`;
    return { id: "PAGE_IGNORED", detail, places };
  }
  if (all.length > 0) return;
  const anonymous = timed.row.request?.headers && !timed.row.request.headers.authorization;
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
