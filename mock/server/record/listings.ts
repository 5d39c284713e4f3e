import { asArray, asString, isObject, type JsonObject } from "../../../base/json.ts";
import { LIST_METHODS, type ListName } from "../../../mcp/client/pages.ts";

export const IDENTITY: Record<ListName, string> = {
  tools: "name",
  prompts: "name",
  resources: "uri",
  resourceTemplates: "uriTemplate",
};

export const INFERRED = "Inferred from recorded calls.";

export const LIST_NAMES = Object.keys(LIST_METHODS) as ListName[];

/** Every entry of every page that was listed. Where one was listed again, the later definition counts. */
export class Listings {
  readonly #lists = new Map(LIST_NAMES.map((name) => [name, new Map<string, JsonObject>()]));

  of(name: ListName): Map<string, JsonObject> {
    return this.#lists.get(name)!;
  }

  /** Returns the entries that are new or changed. */
  add(name: ListName, page: JsonObject): JsonObject[] {
    const list = this.of(name);
    return asArray(page[name]).filter(isObject).filter((entry) => {
      const id = asString(entry[IDENTITY[name]]);
      if (id === undefined || JSON.stringify(list.get(id)) === JSON.stringify(entry)) return false;
      list.set(id, entry);
      return true;
    });
  }
}

/** A definition for a tool that was never listed. It names the arguments seen, and refuses nothing. */
export function inferredTool(name: string, argumentNames: Iterable<string>): JsonObject {
  const properties = Object.fromEntries(Array.from(argumentNames, (argument) => [argument, {}]));
  return { name, description: INFERRED, inputSchema: { type: "object", properties } };
}
