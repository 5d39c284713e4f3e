import type { JsonObject } from "../base/json.ts";
import { quote } from "../base/text.ts";
import { type Path, schemaNodes } from "../schema/nodes.ts";

const KEY = "x-mcp-header";
/** RFC 9110's token. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: unknown[] = ["string", "integer", "boolean"];

/** Each `x-mcp-header` for which a 2026-07-28 client over HTTP must not call the tool. */
export function* invalidHeaderAnnotations(
  inputSchema: JsonObject,
): Generator<{ path: Path; problem: string }> {
  const taken = new Set<string>();
  // The official client does not look inside `dependencies`.
  for (const { schema, path } of schemaNodes(inputSchema, (key) => key !== "dependencies")) {
    const problem = KEY in schema && problemOf(schema, path, taken);
    if (problem) yield { path: [...path, KEY], problem };
  }
}

function problemOf({ [KEY]: header, type }: JsonObject, path: Path, taken: Set<string>): string | undefined {
  if (path.length === 0 || path.some((key, at) => at % 2 === 0 && key !== "properties")) {
    return `${KEY} is not on a property that is reached through "properties" alone`;
  }
  if (typeof header !== "string" || !HEADER_NAME.test(header)) {
    return `${KEY} is ${quote(header)}, which is no HTTP header name`;
  }
  if (taken.has(header.toLowerCase())) return `${KEY} ${quote(header)} is used twice, whatever the case`;
  taken.add(header.toLowerCase());
  if (HEADER_TYPES.includes(type)) return undefined;
  return `${KEY} is on a property ${type === undefined ? "without a type" : `of type ${quote(type)}`}`;
}
