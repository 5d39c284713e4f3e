import type { Workload } from "./load.ts";
import { PEERS } from "./servers.ts";

export interface WrkResult {
  calls: number;
  seconds: number;
  p99Ms: number;
}

const CONNECTIONS = 32;

/** A core for the server and one for `wrk`. It throws where a program or a core is missing. */
export async function twoCores(): Promise<[server: number, load: number]> {
  await output("wrk", ["--version"]);
  const list = (await output("taskset", ["--cpu-list", "--pid", `${Deno.pid}`])).split(":").at(-1)!;
  const cores = list.match(/\d+/g)?.map(Number) ?? [];
  if (cores.length < 2) throw new Error("The section `calls` needs two cores, and this process has one.");
  return [cores[0]!, cores.at(-1)!];
}

/**
 * Keeps one call in flight on each connection. Every status is checked, and with `readReplies` every body too,
 * which is slow enough to hold back the fastest server.
 */
export async function wrk(
  { port, headers, body }: Workload,
  { core, seconds, readReplies = false }: { core: number; seconds: number; readReplies?: boolean },
): Promise<WrkResult> {
  const text = await output("taskset", [
    ...`--cpu-list ${core} wrk --threads 1 --connections ${CONNECTIONS} --duration ${seconds}`.split(" "),
    ...Object.entries(headers).flatMap(([name, value]) => ["--header", `${name}: ${value}`]),
    ...["--timeout", "10", "--script", `${PEERS}calls.lua`, `http://127.0.0.1:${port}/mcp`],
    ...["--", body, `${Date.now()}`, ...readReplies ? ["Kanagawa"] : []],
  ]);
  const { failed = 1, ...result } = JSON.parse(/^\{.*/m.exec(text)?.[0] ?? "{}");
  if (failed > 0 || !result.calls) throw new Error(`Calls to port ${port} failed:\n${text}`);
  return result;
}

async function output(program: string, args: string[]): Promise<string> {
  try {
    const { stdout, stderr } = await new Deno.Command(program, { args }).output();
    return new TextDecoder().decode(stderr) + new TextDecoder().decode(stdout);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Error(
      `The section \`calls\` needs ${program}, which is not on the PATH. On Debian: apt install wrk util-linux`,
    );
  }
}
