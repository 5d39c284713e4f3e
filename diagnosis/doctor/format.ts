import { oneLine, plural, quote } from "../../base/text.ts";
import { clientNamed } from "../../clients/clients.ts";
import type { DoctorFinding, Severity } from "./finding.ts";
import { providerSummary } from "./provider-summary.ts";
import type { Report } from "./report.ts";
import type { SetReport } from "./set.ts";

const MARKS: Record<Severity, string> = { error: "✗", warning: "!", note: "·" };
const SHOWN_OF_A_KIND = 3;
const REPEATED_SHOWN_OF_A_KIND = 10;

/** A report for a terminal: the providers that the tools work with, then findings of one kind together. */
export function formatReport(report: Report): string {
  return withFindings([providerSummary(report), heading(report)], report);
}

/** Each server's own report, and then what holds for them together. */
export function formatSetReport(set: SetReport): string {
  const own = set.servers.flatMap(({ name, report }) =>
    report ? `[${oneLine(name, 100)}]\n${formatReport(report)}` : []
  );
  const states = set.servers.map(({ name, disabled, report }) => {
    const state = report ? plural(report.tools ?? 0, "tool") : disabled ? "disabled" : "not checked";
    return `  ${disabled ? "·" : report?.ok ? "✓" : "✗"} ${oneLine(name, 100)}: ${state}`;
  });
  const together = [
    `${oneLine(set.file, 300)}: ${plural(set.servers.length, "server")}, which together offer ` +
    `${plural(set.tools, "tool")} of about ${set.tokens.total} tokens`,
    ...states,
  ];
  const findings = [...set.findings, ...set.servers.flatMap(({ report }) => report?.findings ?? [])];
  return [...own, withFindings([together], set, [...findings, ...set.notes])].join("\n\n");
}

function withFindings(
  head: string[][],
  report: Pick<Report, "ok" | "findings" | "notes">,
  counted = [...report.findings, ...report.notes],
): string {
  const counts = Object.keys(MARKS).flatMap((severity) => {
    const own = kindsOf(counted).filter(([first]) => first!.severity === severity);
    const places = own.flat().length;
    return places > 0
      ? plural(own.length, severity) + (places > own.length ? ` in ${places} places` : "")
      : [];
  });
  const summary = report.ok ? ["✓ No problems found", ...counts] : counts;
  const kinds = kindsOf([...report.findings, ...report.notes]);
  return [...head, ...kinds.map(formatKind), [`${summary.join(", ")}.`]]
    .filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

function kindsOf(findings: DoctorFinding[]): DoctorFinding[][] {
  return [
    ...Map.groupBy(findings, ({ severity, id, providers, fix }) => [severity, id, providers, fix].join())
      .values(),
  ];
}

function heading(report: Report): string[] {
  const { server, revisions, tools, pages, tokens, client, providers, findings } = report;
  const title = oneLine([server.name ?? "Unnamed server", server.version].filter(Boolean).join(" "), 100);
  const lines = [revisions.length > 0 ? `${title}, protocol ${revisions.join(" and ")}` : title];
  if (tools === null) return [...lines, "No tools were listed, so none was checked."];
  const once = findings.some(({ id }) => id === "tool_repeated" || id === "paging_broken")
    ? ""
    : ", each once";
  lines.push(plural(tools, "tool") + (pages && pages > 1 ? ` on ${pages} pages${once}` : ""));
  if (!tokens) return lines;
  const largest = tokens.largest.map(({ tool, tokens }) => `${oneLine(tool, 60)} ${tokens}`).join(", ");
  const through = client
    ? `through ${clientNamed(client.id, "doctor").product} as ${oneLine(quote(client.server_name), 90)}`
    : "as listed";
  return [
    lines[0]!,
    `${lines[1]}, about ${tokens.total} tokens (${tokens.method})`,
    `Largest: ${largest}`,
    `Checked for ${providers.join(", ")}, ${through}`,
  ];
}

/** Findings with one message have one cause, and the first stands for them all. */
function formatKind(findings: DoctorFinding[]): string[] {
  const { severity, id, providers, fix } = findings[0]!;
  const causes = [...Map.groupBy(findings, ({ message }) => message).values()]
    .sort((a, b) => b.length - a.length)
    .filter(({ length }, at) => at < (length > 1 ? REPEATED_SHOWN_OF_A_KIND : SHOWN_OF_A_KIND));
  const more = findings.length - causes.flat().length;
  const count = findings.length > 1 ? ` × ${findings.length}` : "";
  return [
    `${MARKS[severity]} ${severity} · ${id}${providers ? ` (${providers.join(", ")})` : ""}${count}`,
    ...causes.map(formatCause),
    ...more > 0 ? [`  and ${more} more, which --json lists`] : [],
    `  Fix: ${fix}`,
  ];
}

function formatCause(findings: DoctorFinding[]): string {
  const { source, path, tool, message } = findings[0]!;
  const place = [source !== path && source, path, tool && `(${tool})`].filter(Boolean).join(" ");
  const count = findings.length > 1 ? `${findings.length} times, as at ` : "";
  return `  ${count}${oneLine(place, 300)}: ${oneLine(message, 1000)}`;
}
