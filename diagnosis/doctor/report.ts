import { plural } from "../../base/text.ts";
import type { Provider } from "../../wires/providers/providers.ts";
import { type DoctorFinding, found } from "./finding.ts";
import { checkHeaderAnnotations } from "./header-annotations.ts";
import type { Patient } from "./server.ts";
import { estimateTokens, TOKEN_METHOD } from "./tokens.ts";
import { type Audience, checkCatalog, entriesOf, offeredName, providersOf } from "./tools.ts";

/** The document of `doctor --json`. docs/doctor.md describes each field. */
export interface Report {
  ok: boolean;
  server: { name: string | null; version: string | null };
  revisions: string[];
  client: { id: string; server_name: string } | null;
  providers: readonly Provider[];
  tools: number | null;
  pages: number | null;
  tokens: { total: number; method: string; largest: { tool: string; tokens: number }[] } | null;
  findings: DoctorFinding[];
  notes: DoctorFinding[];
}

/** The default context of some local model servers. */
export const LARGE_TOKENS = 4096;

/** Checks a patient's tools, and sums all up. */
export async function reportOn(patient: Patient, audience: Audience): Promise<Report> {
  const { tools } = patient;
  const entries = entriesOf(tools ?? []);
  const offered = entries.map(({ name, tool: { description, inputSchema: parameters } }) => (
    { type: "function", function: { name: offeredName(name, audience), description, parameters } }
  ));
  const total = estimateTokens(offered);
  const largest = entries.map(({ name }, at) => ({ tool: name, tokens: estimateTokens(offered[at]) }))
    .sort((a, b) => b.tokens - a.tokens).slice(0, 3);
  const all = [
    ...patient.findings,
    ...checkHeaderAnnotations(patient),
    ...await checkCatalog(entries, audience),
  ].map((finding) => dated(finding, audience));
  if (tools?.length === 0) all.push(found("no_tools", "tools", "The list of tools is empty."));
  if (total > LARGE_TOKENS) {
    const message = `${plural(entries.length, "tool")} take about ${total} tokens of every request.`;
    all.push(
      found("catalog_large", "tools", `${message} A local model server may cut that short in silence.`),
    );
  }
  // Both eras, and every page, can show the same fault.
  const unique = [
    ...new Map(all.map((finding) => [finding.id + finding.path + finding.message, finding])).values(),
  ];
  const { error = [], warning = [], note = [] } = Object.groupBy(unique, ({ severity }) => severity);
  return {
    ok: error.length + warning.length === 0,
    server: { name: patient.name ?? null, version: patient.version ?? null },
    revisions: patient.revisions,
    client: audience.client ? { id: audience.client.id, server_name: audience.serverName } : null,
    providers: providersOf(audience),
    tools: tools?.length ?? null,
    pages: patient.pages || null,
    tokens: entries.length > 0 ? { total, method: TOKEN_METHOD, largest } : null,
    findings: [...error, ...warning],
    notes: note,
  };
}

/** What the client's present release gets past is no error, and still matters to those who run an older one. */
function dated(finding: DoctorFinding, { client }: Audience): DoctorFinding {
  const release = client?.doctor.mendedIn?.[finding.id];
  if (!release) return finding;
  return {
    ...finding,
    severity: "warning",
    message: `${finding.message} That holds only for ${client.product} before ${release}.`,
  };
}
