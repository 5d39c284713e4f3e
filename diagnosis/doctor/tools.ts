import {
  asArray,
  asObject,
  asString,
  formatPath,
  isObject,
  type JsonObject,
  spelled,
} from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { checkerFor } from "../../schema/validate.ts";
import { plainSchema } from "../../schema/plain.ts";
import type { ClientWith } from "../../clients/client.ts";
import { type Provider, PROVIDER_NAMES } from "../../wires/providers/providers.ts";
import { checkTools } from "../../wires/providers/check.ts";
import { type Path, schemaNodes } from "../../schema/nodes.ts";
import { describeMixUp, mixUps } from "./descriptions.ts";
import { type DoctorFinding, found, type Severity } from "./finding.ts";

/** Who is to get the tools. */
export interface Audience {
  client?: ClientWith<"doctor">;
  /** What the client's settings call the server. */
  serverName: string;
  /** Without it: all that the client can use. */
  providers?: Provider[];
}

/** A listed tool that has a name. */
export interface CheckedTool {
  index: number;
  name: string;
  tool: JsonObject;
}

/** Nearly every generated schema has these, so most clients that speak to Gemini strip them. */
const USUALLY_STRIPPED =
  /^unknown name "(?:\$schema|additionalProperties)"(?:, "(?:\$schema|additionalProperties)")?$/;

export function entriesOf(items: readonly unknown[]): CheckedTool[] {
  return items.map(asObject).flatMap((tool, index) =>
    typeof tool.name === "string" ? [{ index, name: tool.name, tool }] : []
  );
}

export function offeredName(name: string, { client, serverName }: Audience): string {
  return client?.toolName(serverName, name) ?? name;
}

export function providersOf({ providers, client }: Omit<Audience, "serverName">): readonly Provider[] {
  return providers ?? client?.doctor.providers ?? PROVIDER_NAMES;
}

/** What is wrong with the tools themselves, and what providers would refuse once the client has changed them. */
export async function checkCatalog(entries: CheckedTool[], audience: Audience): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[][] = [];
  const first = new Map<string, number>();
  for (const entry of entries) {
    const own = [...checkLabels(entry, first.get(entry.name), audience.client), ...await checkSchemas(entry)];
    findings.push(own.map((finding) => ({ ...finding, tool: entry.name })));
    if (!first.has(entry.name)) first.set(entry.name, entry.index);
  }
  return [...findings.flat(), ...checkDescriptions(entries), ...checkProviders(entries, audience)];
}

function checkDescriptions(entries: CheckedTool[]): DoctorFinding[] {
  return mixUps(entries.map((entry) => ({ ...entry, description: entry.tool.description }))).map((mixUp) =>
    found("descriptions_alike", pathIn(mixUp.tool, ["description"]), describeMixUp(mixUp), {
      tool: mixUp.tool.name,
    })
  );
}

function* checkLabels(
  entry: CheckedTool,
  earlier: number | undefined,
  client?: ClientWith<"doctor">,
): Generator<DoctorFinding> {
  const { name, tool } = entry;
  if (earlier !== undefined) {
    yield found("tool_repeated", pathIn(entry, ["name"]), `It is listed already, as tools[${earlier}].`);
  }
  if (client?.doctor.legalName && !client.doctor.legalName.test(name)) {
    const message = `${client.product} refuses all of a server's tools for one name that does not match ` +
      `${client.doctor.legalName.source}.`;
    yield found("name_refused", pathIn(entry, ["name"]), message);
  }
  if (asObject(tool.execution).taskSupport === "required") {
    const message =
      "The tool runs only as a task, so a client that makes plain calls offers it and cannot call it.";
    yield found("task_required", pathIn(entry, ["execution", "taskSupport"]), message);
  }
  if (!asString(tool.description)?.trim()) {
    yield found("description_missing", pathIn(entry, ["description"]), "The tool has no description.");
  }
}

async function checkSchemas(entry: CheckedTool): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[][] = [];
  for (const key of ["inputSchema", "outputSchema"]) {
    const schema = entry.tool[key];
    if (!isObject(schema)) continue;
    // What is compiled lives as long as its schema does, and a copy is dropped at once.
    const { broken } = await checkerFor({ ...schema });
    const flaws = [...plainSchema(schema).flaws, ...broken ? [{ path: [], problem: broken }] : []];
    findings.push(
      flaws.map(({ path, problem }) =>
        found("schema_invalid", pathIn(entry, [key, ...path]), `The schema does not compile: ${problem}.`)
      ),
    );
  }
  return [...findings.flat(), ...undefinedRequired(entry)];
}

function* undefinedRequired(entry: CheckedTool): Generator<DoctorFinding> {
  for (const { schema, path } of schemaNodes(asObject(entry.tool.inputSchema))) {
    // A branch may require what its parent defines, and a parent what its branches do.
    const isCombined = ["allOf", "anyOf", "oneOf", "$ref", "patternProperties"].some((key) =>
      key in schema
    ) ||
      (typeof path.at(-1) === "number" && /Of$/.test(String(path.at(-2))));
    if (isCombined || !isObject(schema.properties)) continue;
    const missing = asArray(schema.required).find((name) =>
      !Object.hasOwn(asObject(schema.properties), spelled(name))
    );
    if (missing === undefined) continue;
    const message = `${quote(missing)} is required, and is not among the properties.`;
    yield found("required_undefined", pathIn(entry, ["inputSchema", ...path, "required"]), message);
  }
}

/** One finding for a fault that several providers refuse alike. */
function checkProviders(entries: CheckedTool[], audience: Audience): DoctorFinding[] {
  const findings = new Map<string, DoctorFinding>();
  for (const provider of providersOf(audience)) {
    const offered = entries.map(({ name, tool: { inputSchema } }) => ({
      name: offeredName(name, audience),
      parameters: isObject(inputSchema)
        ? audience.client?.doctor.schemaFor?.(inputSchema, provider) ?? inputSchema
        : undefined,
    }));
    for (const { rule, tool, path: [field, ...rest], message, fix } of checkTools(provider, offered)) {
      // These are faults by MCP's own rules, and are reported as such.
      if (rule === "name_repeated" || rule === "invalid_schema") continue;
      const entry = tool === undefined ? undefined : entries[tool]!;
      const path = entry ? pathIn(entry, [field === "name" ? field : "inputSchema", ...rest]) : "tools";
      const renamed = field === "name" && offered[tool!]!.name !== entry!.name;
      const lead = renamed ? `As ${quote(offered[tool!]!.name, 200)}: ` : "";
      const finding = findings.get(path + message) ?? {
        severity: provider === "gemini" && field === "parameters"
          ? geminiSeverity(message, audience)
          : "error",
        id: rule,
        path,
        message: `${lead}${message}.`,
        fix,
        tool: entry?.name,
      };
      findings.set(path + message, { ...finding, providers: [...finding.providers ?? [], provider] });
    }
  }
  return [...findings.values()];
}

/** Gemini's narrow schemas bind only clients that pass them on as `parameters`, unless the user asks about it. */
function geminiSeverity(message: string, { providers }: Audience): Severity {
  if (providers) return "error";
  return USUALLY_STRIPPED.test(message) ? "note" : "warning";
}

function pathIn({ index }: CheckedTool, path: Path): string {
  return formatPath(["tools", index, ...path]);
}
