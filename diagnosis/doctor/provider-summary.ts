import { plural } from "../../base/text.ts";
import type { Provider } from "../../wires/providers/providers.ts";
import type { DoctorFinding } from "./finding.ts";
import type { Report } from "./report.ts";

/** Which providers take the tools, a line for each answer. Nothing is said of tools that were not seen. */
export function providerSummary({ providers, findings, notes, tools, tokens }: Report): string[] {
  if (!tools || !tokens) return [];
  const works: string[] = [];
  const others: string[] = [];
  for (const provider of providers) {
    const own = against(provider, findings);
    const errors = own.filter(({ severity }) => severity === "error");
    if (errors.length > 0) others.push(`✗ Refused by ${provider}, for ${share(errors, tools)}`);
    else if (own.length > 0) {
      others.push(`! Depends on the client with ${provider}, for ${share(own, tools)}`);
    } else works.push(against(provider, notes).length > 0 ? `${provider} (see its note)` : provider);
  }
  if (works.length === 0) return others;
  // An error that names no provider, such as a schema that does not compile, may stop any of them.
  const isBlocked = findings.some(({ severity, providers }) => severity === "error" && !providers);
  const lead = isBlocked ? "! Once the errors below are fixed, works with" : "✓ Works with";
  return [`${lead} ${works.join(", ")}`, ...others];
}

function against(provider: Provider, findings: DoctorFinding[]): DoctorFinding[] {
  return findings.filter(({ providers }) => providers?.includes(provider));
}

function share(findings: DoctorFinding[], tools: number): string {
  const named = new Set(findings.map(({ tool }) => tool));
  return named.has(undefined) ? "the number of tools" : `${named.size} of ${plural(tools, "tool")}`;
}
