import { sleep } from "../../base/sleep.ts";
import { tryParse } from "../../base/json.ts";
import { readTrace } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import { callOnce, prepare, type Workload } from "../bench/load.ts";
import { fileAt } from "../bench/long-session/content.ts";
import { ROOT } from "./fuzz/seeds.ts";
import { HANG_MS, type Options, type Server, startServer } from "./processes.ts";

export const KINDS = ["lab", "tap"] as const;

export const LOGS = [["lab"], ["tap"], ["lab", "--compact"]] as const;
export const AGENT = [Deno.execPath(), "run", "-A", "--no-config", `${ROOT}examples/agent-ci/agent.mjs`];

/** Without these, the agent would ask hosts that are not the test's own. */
export function agentEnv(origin: string, query = ""): Record<string, string> {
  return { OPENAI_BASE_URL: `${origin}/v1`, HELPDESK_URL: `${origin}/mcp${query}` };
}

/** A lab, or a tap in front of one. `labFlags` go to the lab either way, and the rest to whichever is in front. */
export async function startFront(
  kind: typeof KINDS[number],
  flags: string[],
  labFlags: string[] = [],
  options?: Options,
): Promise<Server> {
  if (kind === "lab") return await startServer(["serve", "--quiet", ...labFlags, ...flags], options);
  await using started = new AsyncDisposableStack();
  const lab = started.use(await startServer(["serve", "--quiet", ...labFlags]));
  const upstreams = ["--mcp", `${lab.url}/mcp`, "--model", `${lab.url}/v1`];
  const tap = started.use(await startServer(["tap", "--quiet", ...upstreams, ...flags], options));
  const both = started.move();
  return { ...tap, [Symbol.asyncDispose]: () => both.disposeAsync() };
}

/** `run`, around a program that tells where the proxy is, and waits. */
export async function startRun(
  flags: string[],
  options?: Options,
): Promise<Server & { client(): Deno.HttpClient }> {
  const script = `trap "exit 0" TERM; cp "$DENO_CERT" run.pem; echo "{\\"url\\":\\"$HTTP_PROXY\\"}"
    while [ -e /proc/$PPID ]; do sleep 0.2; done`;
  const run = await startServer(["run", ...flags, "--", "sh", "-c", script, "-"], options);
  const caCerts = [await Deno.readTextFile("run.pem")];
  return { ...run, client: () => Deno.createHttpClient({ proxy: { url: run.url }, caCerts }) };
}

/** The call, made long enough for a compact line. */
export function padded(work: Workload, seed: string): Workload {
  const _meta = JSON.stringify({ note: fileAt(seed, 2500).replace(/[^ -~]/g, "") });
  return { ...work, body: work.body.replace('"params":{', () => `"params":{"_meta":${_meta},`) };
}

/** Whether a new client gets through a handshake and a call. */
export function serves({ port }: Server): Promise<boolean> {
  return inTime(prepare(port).then(callOnce)).then(() => true, () => false);
}

export async function inTime<T>(work: Promise<T>): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error(`It hung for ${HANG_MS / 1000} s.`)), HANG_MS);
  return await Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

/** False where it has not come true in half a minute. */
export async function comesTrue(check: () => boolean): Promise<boolean> {
  for (let tries = 0; tries < 300 && !check(); tries++) await sleep(100);
  return check();
}

/** Read apart from the lab's own reader, which would skip what is torn. */
export function readLog(path: string): { rows: Row[]; torn: number } {
  const lines = Deno.readTextFileSync(path).split("\n").filter(Boolean);
  const rows = lines.flatMap((line) => tryParse(line) as Row ?? []);
  return { rows, torn: lines.length - rows.length };
}

/** Whole rows, of a compact log too. */
export async function readRows(path: string): Promise<Row[]> {
  return await Array.fromAsync(readTrace(path, { warn() {} }), ({ row }) => row);
}

export function answeredCalls(rows: Row[]): Row[] {
  return rows.filter(({ event, outcome }) => event === "tools/call" && outcome === "success");
}
