// The one resolver, for OpenAPI too. `@apidevtools/json-schema-ref-parser` fails a whole document on one broken
// reference, and rewrites a `$ref` that is only example data.
import { fragmentKeys } from "../base/json-pointer.ts";
import { isObject, type JsonObject, valueAt } from "../base/json.ts";
import type { Path } from "./nodes.ts";

const names = new WeakMap<JsonObject, Map<string, Path>>();

/** What a `$ref` points at in its own document. Nothing is fetched. */
export function refTarget(root: unknown, ref: unknown): unknown {
  const path = refPath(root, ref);
  return path && valueAt(root, path);
}

/** Where a `$ref` that stands at `from` leads: by a JSON Pointer, an anchor or an `$id`. */
export function refPath(root: unknown, ref: unknown, from: Path = []): Path | undefined {
  if (typeof ref !== "string" || !isObject(root)) return undefined;
  const [id = "", fragment = ""] = ref.split(/#(.*)/s);
  if (fragment !== "" && !fragment.startsWith("/")) return pathNamed(root, `#${fragment}`);
  const pointer = fragmentKeys(fragment);
  const base = id === "" ? enclosingResource(root, from) : pathNamed(root, lastSegment(id));
  if (!base) return undefined;
  // Generators often put an `$id` on a part and still point from the top.
  return id === "" && valueAt(root, [...base, ...pointer]) === undefined ? pointer : [...base, ...pointer];
}

function pathNamed(root: JsonObject, name: string): Path | undefined {
  if (!names.has(root)) names.set(root, namedSchemas(root));
  return names.get(root)!.get(name);
}

function enclosingResource(root: JsonObject, path: Path): Path {
  for (let length = path.length; length > 0; length--) {
    const id = valueAt(root, [...path.slice(0, length), "$id"]);
    if (typeof id === "string" && !id.startsWith("#")) return path.slice(0, length);
  }
  return [];
}

/** Where each `$id` and anchor is. An id counts by its last segment, so that relative ones need no resolving. */
function namedSchemas(value: unknown, path: Path = [], found = new Map<string, Path>()): Map<string, Path> {
  if (typeof value !== "object" || value === null) return found;
  for (const [key, item] of Object.entries(value)) {
    if (typeof item !== "string") namedSchemas(item, [...path, key], found);
    else if (key === "$id") found.set(item.startsWith("#") ? item : lastSegment(item), path);
    else if (key === "$anchor" || key === "$dynamicAnchor") found.set(`#${item}`, path);
  }
  return found;
}

function lastSegment(id: string): string {
  return id.replace(/#$/, "").split("/").at(-1)!;
}
