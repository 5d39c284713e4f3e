import { oneLine, plural, quote } from "../../../base/text.ts";
import { CLIENTS } from "../clients.ts";
import type { Finding, Severity } from "./finding.ts";
import type { Report } from "./report.ts";

const MARKS: Record<Severity, string> = { error: "✗", warning: "!", note: "·" };
const SHOWN_OF_A_KIND = 3;

/** A report for a terminal, with findings of one kind together. */
export function formatReport(report: Report): string {
  const all = [...report.findings, ...report.notes];
  const kinds = Map.groupBy(all, ({ severity, id, providers, fix }) => [severity, id, providers, fix].join());
  const counts = Object.keys(MARKS).flatMap((severity) => {
    const count = all.filter((finding) => finding.severity === severity).length;
    return count > 0 ? plural(count, severity) : [];
  });
  const summary = report.ok ? ["✓ No problems found", ...counts] : counts;
  return [heading(report), ...Array.from(kinds.values(), formatKind), [`${summary.join(", ")}.`]]
    .map((lines) => lines.join("\n")).join("\n\n");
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
    ? `through ${CLIENTS[client.id].product} as ${oneLine(quote(client.server_name), 90)}`
    : "as listed";
  return [
    lines[0]!,
    `${lines[1]}, about ${tokens.total} tokens (${tokens.method})`,
    `Largest: ${largest}`,
    `Checked for ${providers.join(", ")}, ${through}`,
  ];
}

function formatKind(findings: Finding[]): string[] {
  const { severity, id, providers, fix } = findings[0]!;
  const more = findings.length - SHOWN_OF_A_KIND;
  const count = findings.length > 1 ? ` × ${findings.length}` : "";
  return [
    `${MARKS[severity]} ${severity} · ${id}${providers ? ` (${providers.join(", ")})` : ""}${count}`,
    ...findings.slice(0, SHOWN_OF_A_KIND).map(({ source, path, tool, message }) => {
      const place = [source !== path && source, path, tool && `(${tool})`].filter(Boolean).join(" ");
      return `  ${oneLine(place, 300)}: ${oneLine(message, 1000)}`;
    }),
    ...more > 0 ? [`  and ${more} more, which --json lists`] : [],
    `  Fix: ${fix}`,
  ];
}
