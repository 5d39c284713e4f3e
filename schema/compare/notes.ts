import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { branchesOf } from "../branches.ts";

/** What a schema says of a place without constraining it. */
export interface Notes {
  description: string;
  default?: unknown;
}

const MAX_PLACES = 5000;

/** By path, as in `.edits[].oldText`. A definition is entered once on each way down. */
export function notesIn(root: JsonObject): Map<string, Notes> {
  const notes = new Map<string, Notes>();
  const places = [{ path: "", schemas: [root] as unknown[], above: new Set<JsonObject>() }];
  for (const { path, schemas, above } of places) {
    const branches = branchesOf({ anyOf: schemas }, root).slice(1);
    const texts = branches.map(({ description }) => description).filter((text) => typeof text === "string");
    notes.set(path, {
      description: [...new Set(texts)].sort().join("\n"),
      // Pydantic gives each optional field the default null.
      default: branches.find((branch) => "default" in branch)?.default ?? undefined,
    });
    const fresh = branches.filter((branch) => !above.has(branch));
    const children = fresh.flatMap(({ properties, items, prefixItems }) => [
      ...Object.entries(asObject(properties)).map(([name, schema]) => ({ step: `.${name}`, schema })),
      ...[items ?? [], asArray(prefixItems)].flat().map((schema) => ({ step: "[]", schema })),
    ]);
    const inside = above.union(new Set(fresh));
    for (const [step, own] of Map.groupBy(children, ({ step }) => step)) {
      if (places.length >= MAX_PLACES) break;
      places.push({ path: path + step, schemas: own.map(({ schema }) => schema), above: inside });
    }
  }
  return notes;
}
