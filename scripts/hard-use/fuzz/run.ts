import { fileURLToPath } from "node:url";
import { readLines } from "../../../base/lines.ts";
import { cleanEnv } from "../processes.ts";
import type { Plan, Progress } from "./worker.ts";

const WORKER = fileURLToPath(new URL("worker.ts", import.meta.url));

export interface Tally {
  cases: number;
  refused: number;
  slowestMs: number;
  slowest?: string;
  failures: string[];
}

/** Runs the plan, and returns each target's tally. A crash or a hang ends the run, as a failure of its case. */
export async function runFuzzer(plan: Plan, hangMs = 60_000): Promise<Map<string, Tally>> {
  // Changed input may name any host, file or program.
  const allowed = ["read", "env", "sys", "net=127.0.0.1", `write=${plan.folder}`];
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "--no-prompt", ...allowed.map((what) => `--allow-${what}`), WORKER, JSON.stringify(plan)],
    env: { ...cleanEnv(), TMPDIR: plan.folder },
    cwd: plan.folder,
    clearEnv: true,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const stderr = new Response(child.stderr).text();
  const tallies = new Map<string, Tally>();
  let current: { id: string; tally: Tally; at: number } | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let [hung, done] = [false, false];
  for await (const line of readLines(child.stdout, 2 ** 20)) {
    const progress: Progress = JSON.parse(line!);
    clearTimeout(timer);
    timer = setTimeout(() => (hung = true, child.kill("SIGKILL")), hangMs);
    if ("done" in progress) done = true;
    else if ("begins" in progress) {
      const tally = tallies.get(progress.target) ?? { cases: 0, refused: 0, slowestMs: 0, failures: [] };
      tallies.set(progress.target, tally);
      tally.cases++;
      current = { id: progress.begins, tally, at: performance.now() };
    } else {
      const { id, tally, at } = current!;
      const ms = Math.round(performance.now() - at);
      if (ms > tally.slowestMs) Object.assign(tally, { slowestMs: ms, slowest: id });
      if (progress.refused) tally.refused++;
      if (progress.failure) tally.failures.push(`${id}: ${progress.failure}`);
    }
  }
  clearTimeout(timer);
  const [{ code }, printed] = await Promise.all([child.status, stderr]);
  if (!current) throw new Error(`The fuzzer did not start: ${printed}`);
  if (!done) {
    const why = hung
      ? `no end in ${hangMs / 1000} s`
      : `the process exited with ${code}. ${printed.slice(-900)}`;
    current.tally.failures.push(`${current.id}: ${why}`);
  }
  return tallies;
}

export function failuresOf(tallies: Map<string, Tally>): string[] {
  return [...tallies.values()].flatMap(({ failures }) => failures);
}
