import { asObject, formatPath, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { isStateless } from "../../mcp/revisions.ts";
import { type Path, schemaNodes } from "../../schema/nodes.ts";
import { type DoctorFinding, found } from "./finding.ts";
import type { Patient } from "./server.ts";
import { entriesOf } from "./tools.ts";

const KEY = "x-mcp-header";
/** RFC 9110's token. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: unknown[] = ["string", "integer", "boolean"];

/** Each `x-mcp-header` for which a 2026-07-28 client over HTTP must drop the tool. */
export function* checkHeaderAnnotations(patient: Patient): Generator<DoctorFinding> {
  const { revisions, overStdio, statelessTools, tools } = patient;
  // A mock file has no revisions, and is served in all of them.
  const dropped = !overStdio && (revisions.length === 0 || revisions.some(isStateless));
  const outcome = dropped
    ? "2026-07-28 clients drop the tool."
    : "Clients will drop the tool once it is served over HTTP in 2026-07-28.";
  for (const { index, name, tool } of entriesOf(statelessTools ?? tools ?? [])) {
    const taken = new Set<string>();
    // The official client does not look inside `dependencies`.
    for (const { schema, path } of schemaNodes(asObject(tool.inputSchema), (key) => key !== "dependencies")) {
      const problem = KEY in schema && problemOf(schema, path, taken);
      if (!problem) continue;
      const place = formatPath(["tools", index, "inputSchema", ...path, KEY]);
      const severity = dropped ? "error" : "warning";
      yield found("header_annotation_invalid", place, `${problem}. ${outcome}`, { tool: name, severity });
    }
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
