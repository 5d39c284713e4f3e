import { asArray, asObject, asString, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import type { Row } from "../../trace/row.ts";

const MAX_NAMES = 100_000;

/** The tools that a trace lists or calls. An expectation of no call holds for any other name, by a slip too. */
export class KnownNames {
  readonly #names = new Set<string>();
  #sawListing = false;

  see({ event, tool, response }: Row): void {
    if (this.#names.size >= MAX_NAMES) return;
    if (event === "tools/call" && tool !== undefined) this.#names.add(tool);
    if (event !== "tools/list") return;
    for (const reply of messagesIn(response?.body)) {
      for (const listed of asArray(valueAt(reply, ["result", "tools"]))) {
        const name = asString(asObject(listed).name);
        if (name !== undefined) this.#names.add(name);
        this.#sawListing = true;
      }
    }
  }

  /** Undefined where the name is known, or the trace cannot tell. */
  doubtOn(tool: string): string | undefined {
    if (!this.#sawListing || this.#names.has(tool) || this.#names.size >= MAX_NAMES) return undefined;
    return `the trace lists no tool ${quote(tool)}.${didYouMean(tool, this.#names)}`;
  }
}
