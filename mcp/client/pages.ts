import { asObject, type JsonObject } from "../../base/json.ts";
import { formatBytes, plural, quote } from "../../base/text.ts";
import { ServerError } from "./errors.ts";
import { MAX_REPLY_BYTES } from "./link.ts";

export interface Listing {
  /** The entries of every page as sent, which need not be valid or even objects. */
  items: unknown[];
  /** Why the list may lack entries. */
  incomplete?: string;
}

export const LIST_METHODS = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
} as const;
export type ListName = keyof typeof LIST_METHODS;

const MAX_PAGES = 1000;

export async function readPages(
  name: ListName,
  request: (method: string, params?: JsonObject) => Promise<unknown>,
): Promise<Listing> {
  const method = LIST_METHODS[name];
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  const contents = new Set<string>();
  const done = (why?: string): Listing => ({
    items: pages.flat(),
    ...why && { incomplete: `${method} ${why}. Stopped after ${plural(pages.length, "page")}.` },
  });
  let size = 0;
  let cursor: unknown;
  while (pages.length < MAX_PAGES) {
    // An empty cursor is a cursor by the specification, but many servers mean "no more" by it.
    const mayBeEnd = cursor === "";
    let result: unknown;
    try {
      result = await request(method, cursor === undefined ? undefined : { cursor });
    } catch (error) {
      if (cursor === undefined || !(error instanceof ServerError)) throw error;
      return done(
        mayBeEnd ? undefined : `refused its own cursor ${quote(cursor)} (${quote(error.error, 200)})`,
      );
    }
    const { [name]: page, nextCursor } = asObject(result);
    // Go writes an empty list as null.
    if (page !== null && !Array.isArray(page)) {
      return done(`gave no "${name}" array but ${quote(result, 200)}`);
    }
    const content = JSON.stringify(page ?? []);
    if (contents.has(content) && content !== "[]") {
      return done(mayBeEnd ? undefined : `repeated an earlier page for the cursor ${quote(cursor)}`);
    }
    contents.add(content);
    pages.push(page ?? []);
    if (nextCursor == null || (mayBeEnd && nextCursor === "")) return done();
    if (cursors.has(JSON.stringify(nextCursor))) return done(`repeated the cursor ${quote(nextCursor)}`);
    cursors.add(JSON.stringify(nextCursor));
    size += content.length + JSON.stringify(nextCursor).length;
    if (size > MAX_REPLY_BYTES) return done(`passed the limit of ${formatBytes(MAX_REPLY_BYTES)}`);
    cursor = nextCursor;
  }
  return done("still had a next cursor at the page limit");
}
