import { UserError } from "../../base/errors.ts";
import { asString, isObject, type JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { Round } from "../../wires/round.ts";
import { MAX_TOOL_NAME } from "../tool-name.ts";

/** A tool as an MCP server lists it. Only its name is known to be sound. */
export type ListedTool = JsonObject & { name: string };

export interface Offer {
  /** The `tools` of a request. Schemas are passed on untouched. */
  functions: { name: string; description?: string; parameters?: unknown }[];
  /** The server's name for each name that the model sees. */
  names: Map<string, string>;
  /** By the server's name, for the tools that have one. */
  outputSchemas: Map<string, JsonObject>;
}

/** Offers the tools in their order. Of several with one name, the first counts. */
export function offerTools(tools: readonly ListedTool[]): Offer {
  const originals = new Set(tools.map((tool) => tool.name));
  const waiting = new Set(originals);
  const offer: Offer = { functions: [], names: new Map(), outputSchemas: new Map() };
  let clashes = 1;
  for (const { name, description, inputSchema, outputSchema } of tools) {
    if (!waiting.delete(name)) continue;
    const stem = name.replace(/[^\w-]/gu, "_").slice(0, MAX_TOOL_NAME);
    let legal = stem;
    // A name that is legal as it stands is never given to another tool.
    while (legal !== name && (originals.has(legal) || offer.names.has(legal))) {
      const suffix = `_${++clashes}`;
      legal = stem.slice(0, MAX_TOOL_NAME - suffix.length) + suffix;
    }
    offer.names.set(legal, name);
    if (isObject(outputSchema)) offer.outputSchemas.set(name, outputSchema);
    offer.functions.push({
      name: legal,
      description: asString(description),
      parameters: inputSchema ?? undefined,
    });
  }
  return offer;
}

/** The `tool_choice` for auto, none, required, or the server's name of a tool. */
export function toolChoiceOf(choice: string | undefined, { names }: Offer): Round["toolChoice"] | undefined {
  if (choice === undefined || choice === "auto" || choice === "none") return choice;
  if (names.size === 0) {
    throw new UserError(`The tool choice is ${quote(choice)}, but there is no tool to offer.`);
  }
  if (choice === "required") return choice;
  const found = [...names].find(([, original]) => original === choice);
  if (found) return { name: found[0] };
  const hint = didYouMean(choice, [...names.values(), "auto", "none", "required"]);
  throw new UserError(
    `The tool choice ${quote(choice)} is not auto, none, required or an offered tool.${hint}`,
  );
}
