import { plural, quote } from "../../base/text.ts";
import type { Client } from "../../clients/client.ts";
import type { ServerOutcome } from "../../clients/settings/servers.ts";
import { checkTools } from "../../wires/providers/check.ts";
import type { Provider } from "../../wires/providers/providers.ts";
import { describeMixUp, mixUps } from "./descriptions.ts";
import { type DoctorFinding, found } from "./finding.ts";
import { LARGE_TOKENS, type Report } from "./report.ts";
import { estimateTokens, TOKEN_METHOD } from "./tokens.ts";
import { entriesOf } from "./tools.ts";

/** The document of `doctor --json` for a client's config file. docs/doctor.md describes each field. */
export interface SetReport {
  v: 1;
  ok: boolean;
  file: string;
  client: string | null;
  servers: { name: string; source: string; disabled: boolean; report: Report | null }[];
  tools: number;
  tokens: { total: number; method: string };
  findings: DoctorFinding[];
  notes: DoctorFinding[];
}

type Examined = ServerOutcome<{ tools: unknown[]; report: Report }>;

interface SetTool {
  server: Examined["server"];
  listed: string;
  definition: { name: string; description: unknown; parameters: unknown };
}

/** What shows only when a client has all these servers at once. */
export function reportOnSet(
  file: string,
  outcomes: Examined[],
  client: Client | undefined,
  providers: readonly Provider[],
): SetReport {
  const tools = outcomes.flatMap(({ server, value }) =>
    entriesOf(value?.tools ?? []).filter(({ name }) => server.offers(name)).map(({ name, tool }) => {
      const { description, inputSchema: parameters } = tool;
      const definition = { name: client?.toolName(server.name, name) ?? name, description, parameters };
      return { server, listed: name, definition };
    })
  );
  const total = tools.length &&
    estimateTokens(tools.map((tool) => ({ type: "function", function: tool.definition })));
  const all = [
    ...outcomes.flatMap(checkReached),
    ...checkClashes(tools, client),
    ...checkDescriptions(tools),
    ...checkCount(tools, providers),
  ];
  if (total > LARGE_TOKENS) {
    const message = `Together, ${
      plural(tools.length, "tool")
    } take about ${total} tokens where all are offered.`;
    all.push(found("catalog_large", "tools", message));
  }
  const findings = all.filter(({ severity }) => severity !== "note");
  return {
    v: 1,
    ok: findings.length === 0 && outcomes.every(({ value }) => value?.report.ok ?? true),
    file,
    client: client?.id ?? null,
    servers: outcomes.map(({ server: { name, source, disabled }, value }) => (
      { name, source, disabled, report: value?.report ?? null }
    )),
    tools: tools.length,
    tokens: { total, method: TOKEN_METHOD },
    findings,
    notes: all.filter(({ severity }) => severity === "note"),
  };
}

function checkReached({ server, error }: Examined): DoctorFinding[] {
  if (error === undefined) return [];
  const [, source = server.source, message = error] = /^(.*?:\d+:\d+): (.*)$/s.exec(error) ?? [];
  return [found(server.target ? "server_unreachable" : "entry_unusable", server.name, message, { source })];
}

function* checkClashes(tools: SetTool[], client?: Client): Generator<DoctorFinding> {
  const clash = (group: SetTool[], problem: string, more?: Partial<DoctorFinding>): DoctorFinding => {
    const { server: { name, source }, listed } = group.at(-1)!;
    return found("name_clash", name, `${serversOf(group).join(" and ")} ${problem}`, {
      tool: listed,
      source,
      ...more,
    });
  };
  const shared = (key: (tool: SetTool) => string): [string, SetTool[]][] =>
    [...Map.groupBy(tools, key)].filter(([, group]) => serversOf(group).length > 1);
  const offeredTwice = new Map(shared(({ definition }) => definition.name));
  for (const [name, group] of offeredTwice) {
    yield clash(group, `each have a tool that is offered as ${quote(name)}, unless the client renames one.`);
  }
  for (const [name, group] of shared(({ listed }) => listed)) {
    if (offeredTwice.has(group[0]!.definition.name)) continue;
    const apart = `${client?.product} adds the server's name, and a model may still take one for the other.`;
    yield clash(group, `each list ${quote(name)}. ${apart}`, { severity: "note" });
  }
}

/** Each server's own report has those within it, and a shared name is told as a clash. */
function checkDescriptions(tools: SetTool[]): DoctorFinding[] {
  const described = tools.map(({ server, listed, definition }) => ({ ...definition, name: listed, server }));
  return mixUps(described).flatMap(({ tool, others, kind }) => {
    const foreign = others.filter(({ server }) => server !== tool.server);
    if (foreign.length === 0) return [];
    const named = foreign.map((other) => ({ ...other, name: `${other.server.name}'s ${other.name}` }));
    const message = describeMixUp({ tool, others: named, kind });
    return found("descriptions_alike", tool.server.name, message, {
      tool: tool.name,
      source: tool.server.source,
    });
  });
}

function serversOf(tools: SetTool[]): string[] {
  return [...new Set(tools.map(({ server }) => server.name))];
}

/** A warning, since a client may offer its tools a few at a time. */
function checkCount(tools: SetTool[], providers: readonly Provider[]): DoctorFinding[] {
  const offered = tools.map(({ definition: { name } }) => ({ name }));
  return providers.flatMap((provider) => [...checkTools(provider, offered)])
    .filter(({ tool }) => tool === undefined)
    .map(({ rule, message, fix, provider }) => (
      {
        severity: "warning",
        id: rule,
        path: "tools",
        message: `Together: ${message}.`,
        fix,
        providers: [provider],
      }
    ));
}
