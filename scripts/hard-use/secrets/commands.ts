import { labCommand } from "../../lab-command.ts";
import { pooled } from "../pooled.ts";
import { runLab } from "../processes.ts";
import { HEADERS, type Outputs, rawHar, rawLog, SECRETS } from "./planted.ts";

const ENV = {
  OPENAI_API_KEY: SECRETS.apiKey,
  TYPESAFE_API_KEY: SECRETS.apiKey,
  LAB_TOKEN: SECRETS.labToken,
  MCP_SESSION_SECRET: SECRETS.sessionSecret,
  DEPLOY_TOKEN: SECRETS.variable,
};
const HEADER_FLAGS = Object.entries(HEADERS).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
const PROMPT = "Find municipalities named Yokohama";

/** Gives the secrets to every command, in runs that work and in runs that fail. They write in `out`. */
export async function throughCommands(
  upstream: string,
  inputs: string,
  out: string,
  outputs: Outputs,
): Promise<void> {
  const [har, log] = [`${inputs}/raw.har`, `${inputs}/raw.jsonl`];
  await Deno.writeTextFile(har, rawHar("hermes-text"));
  await Deno.writeTextFile(log, rawLog());
  const withUser = (url: string): string => url.replace("://", `://user:${SECRETS.urlPassword}@`);
  const key = `?api_key=${SECRETS.urlKey}`;
  const database = `lab:${SECRETS.databasePassword}@${new URL(upstream).host}/lab`;
  const commands = [upstream, `${upstream}/scope/refuse`].flatMap((base, n) => {
    const [mcp, model] = [`${base}/mcp${key}`, ["--model", `${base}/v1`]];
    const files = (...kinds: string[]): string[] =>
      kinds.flatMap((kind) => [`--${kind}`, `${out}/eval${n}.${kind}`]);
    return [
      ["list", withUser(mcp)],
      ["call", mcp, "find_municipalities", "query=a", ...HEADER_FLAGS],
      ["doctor", mcp, "--json", ...HEADER_FLAGS],
      ["record", mcp, "--catalog-only", "--out", `${out}/catalog${n}.yaml`, ...HEADER_FLAGS],
      ["chat", PROMPT, "--mcp", mcp, ...model, "--json", "--log", `${out}/chat${n}.jsonl`, ...HEADER_FLAGS],
      ["chat", PROMPT, "--json", "--model", withUser(`${base}/v1${key}`)],
      ["eval", "run", "--limit", "2", "--json", ...model, ...files("jsonl", "csv", "html", "log", "resume")],
      ["judge", "run", "--json", ...model, "--model-name", "lab-model", "--log", `${out}/judge${n}.jsonl`],
      ["judge", "run", "--json", "--typesafe", base, "--log", `${out}/typesafe${n}.jsonl`],
      ["why", har, "--retest", "--repeats", "1", "--json", ...model],
      ["why", withUser(base) + key],
    ];
  });
  commands.push(
    ["trace", "ls", har, log, "--json"],
    ["trace", "timeline", har, log, "--json"],
    ["why", har, log, "--json"],
    ["record", log],
    ["record", har],
    ["report", har, log, "--include-logs", "--out", `${out}/site`],
    [
      "record",
      "--catalog-only",
      "--out",
      `${out}/stdio.yaml`,
      "--",
      ...labCommand("--stdio", "--token", SECRETS.labToken),
    ],
    ["list", "--", ...labCommand("--token", SECRETS.labToken, "--no-such-flag")],
    ["serve", "--port", "0", "--database", `postgres://${database}`],
    ["serve", "--port", "0", "--database", `mysql://${database}`],
    ["serve", "--port", "0", "--strategy", "llm", "--model", withUser(`${upstream}:x/v1${key}`)],
    ["serve", "--port", "0", "--base-url", withUser(`${upstream}:x${key}`)],
    ["serve", "--help"],
    ["tap", "--mcp", withUser(`${upstream}/mcp${key}`)],
    // Slips in a URL.
    ["list", withUser(`${upstream}:x/mcp${key}`)],
    ["list", `${new URL(upstream).host}/mcp${key}`],
    ["search", "a", withUser(`${upstream}/nothing${key}`)],
  );
  await pooled(commands, async (args) => {
    const { code, stdout, stderr } = await runLab(args, { env: ENV });
    if (code > 2 || (stderr.includes("Add --help") && !args.includes("--"))) {
      throw new Error(`${args.join(" ")} ended with ${code}: ${stderr}`);
    }
    outputs.add(args.join(" ").slice(0, 90), stdout + stderr);
  });
}
