import { asObject, formatPath } from "../../base/json.ts";
import { invalidHeaderAnnotations } from "../../mcp/header-annotations.ts";
import { isStateless } from "../../mcp/revisions.ts";
import { type DoctorFinding, found } from "./finding.ts";
import type { Patient } from "./server.ts";
import { entriesOf } from "./tools.ts";

/** Each `x-mcp-header` for which a 2026-07-28 client over HTTP must drop the tool. */
export function* checkHeaderAnnotations(patient: Patient): Generator<DoctorFinding> {
  const { revisions, overStdio, statelessTools, tools } = patient;
  // A mock file has no revisions, and is served in all of them.
  const dropped = !overStdio && (revisions.length === 0 || revisions.some(isStateless));
  const outcome = dropped
    ? "2026-07-28 clients drop the tool."
    : "Clients will drop the tool once it is served over HTTP in 2026-07-28.";
  for (const { index, name, tool } of entriesOf(statelessTools ?? tools ?? [])) {
    for (const { path, problem } of invalidHeaderAnnotations(asObject(tool.inputSchema))) {
      const place = formatPath(["tools", index, "inputSchema", ...path]);
      const severity = dropped ? "error" : "warning";
      yield found("header_annotation_invalid", place, `${problem}. ${outcome}`, { tool: name, severity });
    }
  }
}
