import type { JsonObject } from "../../base/json.ts";
import { didYouMean, plural, quote } from "../../base/text.ts";
import { describeDifference, type Difference, differences } from "../server/match.ts";
import type { SeenCall } from "./calls.ts";

/** Which calls are meant. */
export interface Wanted {
  tool: string;
  arguments?: JsonObject;
  exact?: boolean;
}

const MAX_SHOWN = 5;
const MAX_OTHER_TOOLS = 100;

/** Looks for calls, and keeps enough of what it saw to say why it found none. */
export class Search {
  readonly found: Sample = new Sample();
  #nearest?: { call: SeenCall; differences: Difference[] };
  readonly #otherTools = new Set<string>();

  constructor(readonly wanted: Wanted) {}

  /** Whether this is such a call. */
  see(call: SeenCall): boolean {
    const { tool, arguments: pattern = {}, exact } = this.wanted;
    if (call.continues) return false;
    if (call.tool !== tool) {
      if (this.#otherTools.size < MAX_OTHER_TOOLS) this.#otherTools.add(call.tool.slice(0, 200));
      return false;
    }
    const found = differences(pattern, call.arguments, exact);
    if (found.length === 0) this.found.add(showCall(call));
    else if (found.length < (this.#nearest?.differences.length ?? Infinity)) {
      this.#nearest = { call, differences: found };
    }
    return found.length === 0;
  }

  /** What came closest, among the calls that did not match. */
  nearest(): string[] {
    if (this.#nearest) {
      const { call, differences } = this.#nearest;
      const lines = new Sample();
      for (const difference of differences) lines.add(describeDifference(difference));
      return [`Nearest: ${showCall(call)}`, ...lines.indented()];
    }
    if (this.found.count > 0) return [];
    const others = [...this.#otherTools];
    if (others.length === 0) return ["No tool was called."];
    const shown = others.slice(0, 10).join(", ") + (others.length > 10 ? ", …" : "");
    return [`The tools that were called: ${shown}.${didYouMean(this.wanted.tool, others)}`];
  }
}

/** Counts lines, and keeps the first few. */
export class Sample {
  count = 0;
  readonly #lines: string[] = [];

  add(line: string): void {
    if (++this.count <= MAX_SHOWN) this.#lines.push(line);
  }

  indented(): string[] {
    const more = this.count - this.#lines.length;
    return [...this.#lines, ...more > 0 ? [`and ${more} more`] : []].map((line) => `  ${line}`);
  }
}

export function showCall({ tool, arguments: args, place }: SeenCall): string {
  return `${tool.slice(0, 200)} ${quote(args, 200)} (${place})`;
}

export function showWanted({ tool, arguments: pattern, exact }: Wanted): string {
  return pattern ? `${tool} with ${exact ? "exactly " : ""}${quote(pattern, 200)}` : tool;
}

export function showFound({ found }: Search): string[] {
  return [`Found ${plural(found.count, "such call")}${found.count > 0 ? ":" : "."}`, ...found.indented()];
}
