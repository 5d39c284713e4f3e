// Runs the Python MCP clients against the lab, over HTTP and stdio. Exits 1 if any of them fails.
import assert from "node:assert/strict";
import { reasonOf } from "../../base/errors.ts";
import { asString, tryParse, valueAt } from "../../base/json.ts";
import { startLab } from "../../mod.ts";
import { labCommand } from "../lab-command.ts";
import { checkCommandLine, checkLibrary } from "./checks.ts";
import { checkLogin } from "./oauth.ts";
import { environmentWith } from "./python.ts";

const [MCP_1, MCP_2, FASTMCP] = ["mcp==1.27.2", "mcp==2.4.1", "fastmcp==4.2.10"];

/** `kind` names a client of probe.py. Without one, the client is the `fastmcp` command. */
interface Client {
  requirement: string;
  label: string;
  kind?: string;
  revision: string;
}

const CLIENTS: Client[] = [
  { requirement: MCP_1, label: "ClientSession", kind: "mcp1", revision: "2025-11-25" },
  { requirement: MCP_2, label: "Client", kind: "mcp2", revision: "2026-07-28" },
  { requirement: MCP_2, label: "Client, legacy", kind: "mcp2-legacy", revision: "2025-11-25" },
  { requirement: FASTMCP, label: "Client", kind: "fastmcp", revision: "2026-07-28" },
  { requirement: FASTMCP, label: "list, call", revision: "2026-07-28" },
];

for (const client of CLIENTS) {
  for (const transport of ["http", "stdio"] as const) {
    const name = `${client.requirement.padEnd(16)} ${client.label.padEnd(15)} ${transport.padEnd(6)}`;
    await report(name, `${name} ${client.revision}`, () => check(client, transport));
  }
}

for (const requirement of [MCP_1, MCP_2]) {
  const name = `${requirement.padEnd(16)} OAuth`;
  await report(name, name, async () => await checkLogin(await environmentWith(requirement)));
}

async function report(name: string, passed: string, attempt: () => Promise<void>): Promise<void> {
  try {
    await attempt();
    console.log(`ok    ${passed}`);
  } catch (error) {
    console.log(`FAIL  ${name}\n${reasonOf(error)}`);
    Deno.exitCode = 1;
  }
}

async function check({ requirement, kind, revision }: Client, transport: "http" | "stdio"): Promise<void> {
  const bin = await environmentWith(requirement);
  const log = await Deno.makeTempFile({ suffix: ".jsonl" });
  const tools = ["real-estate", "qa"] as const;
  try {
    await using lab = transport === "http" ? await startLab({ tools: [...tools], log }) : undefined;
    const target = lab ? [lab.mcpUrl] : labCommand(
      "serve",
      "--stdio",
      "--quiet",
      "--tools",
      tools.join(),
      "--log",
      log,
    );
    await (kind ? checkLibrary(bin, kind, target, revision) : checkCommandLine(bin, target));
    assert.deepEqual(revisionsIn(await Deno.readTextFile(log)), [revision]);
  } finally {
    await Deno.remove(log);
  }
}

/** The revisions that were spoken, by the lab's own trace. The `fastmcp` command does not print them. */
function revisionsIn(trace: string): string[] {
  const revisions = trace.split("\n").map(tryParse).flatMap((row) => {
    const event = valueAt(row, ["event"]);
    if (event !== "initialize" && event !== "tools/call") return [];
    const params = valueAt(tryParse(asString(valueAt(row, ["request", "body"])) ?? ""), ["params"]);
    const path = event === "initialize"
      ? ["protocolVersion"]
      : ["_meta", "io.modelcontextprotocol/protocolVersion"];
    return asString(valueAt(params, path)) ?? [];
  });
  return [...new Set(revisions)];
}
