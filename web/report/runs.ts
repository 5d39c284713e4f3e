import { basename } from "node:path";
import { UserError } from "../../base/errors.ts";
import { asObject, tryParse } from "../../base/json.ts";
import { readResults } from "../../experiments/results/read.ts";
import type { Summary } from "../../experiments/results/summary.ts";
import { diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import type { Diagnosis, Stage } from "../../diagnosis/diagnosis.ts";
import { decoded, inputOf } from "../../trace/read/input.ts";
import { readTrace, readTraces } from "../../trace/read/read-trace.ts";

/** Only counts and the lab's own words, since a prompt, a result or a verdict's detail may be private. */
export interface TraceRun {
  kind: "trace";
  name: string;
  turns: number;
  verdicts: Record<Diagnosis["verdict"], number>;
  failures: { stage: Stage; antipattern_id: string; count: number }[];
}

export interface EvalRun {
  kind: "eval";
  name: string;
  results: Summary;
}

export type Run = TraceRun | EvalRun;

/** A run and the files that it was read from. */
export interface GivenRun {
  run: Run;
  paths: string[];
}

type Warn = (message: string) => void;

const SNIFF_LENGTH = 2 ** 16;
const SUMMARY_START = /^\s*"cells"\s*:|^\s*\{\s*"v":\s*1,\s*"title"/m;

/** Each file is a run, except that logs which each lack a wire are read together, as `why` reads them. */
export async function readRuns(paths: string[], warn: Warn): Promise<GivenRun[]> {
  const contents = new Map<string, string>();
  for (const path of paths) contents.set(path, await contentOf(path));
  const parts = paths.filter((path) => !["results", "whole"].includes(contents.get(path)!));
  const joined = new Set(parts.map((path) => contents.get(path))).size > 1 ? parts : [];
  const runs: GivenRun[] = [];
  for (const path of paths) {
    if (joined.indexOf(path) > 0) continue;
    const group = joined.includes(path) ? joined : [path];
    const name = group.map((one) => basename(one)).join(" + ");
    const run = contents.get(path) === "results"
      ? await evalRun(name, path)
      : await traceRun(name, group, warn);
    runs.push({ run, paths: group });
  }
  return runs;
}

async function traceRun(name: string, paths: string[], warn: Warn): Promise<TraceRun> {
  const verdicts = { PASS: 0, ANTIPATTERN: 0, INCONCLUSIVE: 0 };
  const failures: TraceRun["failures"] = [];
  let turns = 0;
  for await (const { diagnosis } of diagnoseEntries(readTraces(paths, { warn }))) {
    const { verdict, stage, antipattern_id } = diagnosis;
    turns++;
    verdicts[verdict]++;
    if (stage && antipattern_id) addFailure(failures, { stage, antipattern_id, count: 1 });
  }
  if (turns === 0) warn(`${paths.join(", ")} holds no turn: no handshake, tool call or request to a model.`);
  return { kind: "trace", name, turns, verdicts, failures };
}

/** Keeps the commonest first. */
export function addFailure(failures: TraceRun["failures"], added: TraceRun["failures"][number]): void {
  const known = failures.find((one) =>
    one.stage === added.stage && one.antipattern_id === added.antipattern_id
  );
  if (known) known.count += added.count;
  else failures.push({ ...added });
  failures.sort((a, b) => b.count - a.count);
}

/**
 * A case with no id is named by its prompt, so cases are numbered. An example's detail quotes the model, `run` may
 * name a private endpoint, and the title of a replay holds paths. Flipped cases quote prompts and descriptions.
 */
async function evalRun(name: string, path: string): Promise<EvalRun> {
  const summary = await readResults(path);
  const numbers = new Map<string, string>();
  const numbered = (id: string): string =>
    numbers.get(id) ?? numbers.set(id, `case ${numbers.size + 1}`).get(id)!;
  for (const cell of summary.cells) {
    cell.by_case = cell.by_case.map(({ case: id, outcomes }) => ({ case: numbered(id), outcomes }));
  }
  for (const one of [...summary.comparisons, ...summary.gates.flatMap(({ changes = [] }) => changes)]) {
    delete one.flips;
  }
  delete summary.catalogs;
  for (const failure of [summary, ...summary.cells].flatMap(({ failures }) => failures)) {
    failure.example = { case: numbered(failure.example.case), detail: null };
  }
  const title = /[/\\]/.test(summary.title) ? name : summary.title;
  return { kind: "eval", name, results: { ...summary, title, run: {} } };
}

/** "results" of `eval`, a "whole" capture, or the one wire that a log has. */
async function contentOf(path: string): Promise<string> {
  const info = await Deno.stat(path).catch(() => undefined);
  const isStream = info ? !info.isFile && !info.isDirectory : /^(-$|https?:\/\/)/i.test(path);
  if (isStream) throw new UserError("A run must be a file. Save the stream or the lab's trace to one first.");
  const head = await headOf(path);
  const hasTrial = head.split(/\r\n?|\n/).some((line) => asObject(tryParse(line.trim())).event === "trial");
  if (hasTrial || SUMMARY_START.test(head) || head.startsWith('{"v":1,"event":"trial"')) return "results";
  if (/\.har$/i.test(path)) return "whole";
  const wires = new Set<string>();
  for await (const { row } of readTrace(path, { warn: () => {} })) {
    if (row.wire && wires.add(row.wire).size > 1) return "whole";
  }
  return [...wires].join();
}

async function headOf(path: string): Promise<string> {
  const decoder = new TextDecoder();
  let head = "";
  for await (const chunk of decoded(inputOf(path, {}).bytes())) {
    head += decoder.decode(chunk, { stream: true });
    if (head.length >= SNIFF_LENGTH) break;
  }
  return head;
}
