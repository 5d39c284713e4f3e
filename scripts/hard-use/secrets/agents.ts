// An agent whose tool reads a file of secrets, under each command that runs a program.
import { labCommand } from "../../lab-command.ts";
import { AGENT, agentEnv } from "../peers.ts";
import { pooled } from "../pooled.ts";
import { runLab } from "../processes.ts";
import { type Outputs, READER, READER_PROMPT, SECRETS } from "./planted.ts";

/** They write in `out`. The upstream is also the collector of spans. */
export async function throughAgents(
  upstream: string,
  inputs: string,
  out: string,
  outputs: Outputs,
): Promise<void> {
  const file = (name: string, value: unknown): string => {
    Deno.writeTextFileSync(`${inputs}/${name}`, JSON.stringify(value));
    return `${inputs}/${name}`;
  };
  const answering = (text: string): object => ({ ...READER, rules: [{ tool: "read_settings", text }] });
  const [reader, earlier] = [file("reader.json", READER), file("earlier.json", answering("Nothing yet."))];
  const echo = file("echo.json", answering(`Who is ${SECRETS.variable}, or ${SECRETS.labToken}?`));
  const [command, ...args] = labCommand("--stdio", echo, "--token", SECRETS.labToken);
  const config = file("mcp.json", {
    mcpServers: { echo: { command, args, env: { SERVICE_API_KEY: SECRETS.variable } } },
  });
  const env = {
    ...agentEnv(upstream, `?api_key=${SECRETS.urlKey}`),
    OPENAI_API_KEY: SECRETS.apiKey,
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true",
  };
  // What the program prints to the terminal is its own affair.
  const silent = ["--", "sh", "-c", 'exec "$@" >/dev/null', "-", ...AGENT, READER_PROMPT];
  const caller = [
    "sh",
    "-c",
    'exec "$@" "$LAB_MCP_CONFIG" read_settings >/dev/null',
    "-",
    ...labCommand("call"),
  ];
  const [log, otlp] = [`${out}/run.jsonl`, ["--otlp", upstream]];
  const drill = [
    "--only",
    "toolError,structuredOnly",
    "--traces",
    `${out}/drill`,
    "--out",
    `${out}/drill.json`,
  ];
  const diff = ["diff", earlier, `${upstream}/mcp?api_key=${SECRETS.urlKey}`, "--calls"];
  const stages = [[
    ["drill", "--mock", reader, ...drill, "--", ...AGENT, READER_PROMPT],
    ["run", "--log", log, ...otlp, ...silent],
    ["record", "--both-wires", "--out", `${out}/both.yaml`, "--log", `${out}/both.jsonl`, ...silent],
    ["run", "--config", config, "--log", `${out}/stdio.jsonl`, "--", ...caller],
    [...diff, "--junit", `${out}/diff.xml`],
    [...diff, "--json"],
  ], [
    // A compact log may split a word between two pieces, so it is searched whole too.
    ["trace", "export", log, `${out}/stdio.jsonl`, `${out}/both.jsonl`],
    ["trace", "export", log, `${inputs}/raw.har`, `${inputs}/raw.jsonl`, ...otlp],
    ["trace", "export", `${inputs}/raw.har`, `${inputs}/raw.jsonl`, "--out", `${out}/whole.jsonl`],
  ]];
  for (const commands of stages) {
    await pooled(commands, async (args) => {
      const { code, stdout, stderr } = await runLab(args, { env });
      if (code > 1) throw new Error(`${args.join(" ")} ended with ${code}: ${stderr}`);
      outputs.add(args.join(" ").slice(0, 90), stdout + stderr);
    });
  }
}
