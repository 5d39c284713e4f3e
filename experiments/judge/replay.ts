import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parseJsonOrYaml, readTextFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type Kind, KINDS, type Question, questionProblem } from "../../mock/judge/question.ts";
import { readTrace } from "../../trace/read/read-trace.ts";
import { JUDGE_ANSWER, type Row } from "../../trace/row.ts";
import { type Judged, MAX_ITEMS, readTruth } from "./judged.ts";
import { questionFrom, readPythonFixture } from "./python.ts";

const FIXTURE = /\.(jsonc?|ya?ml)$/i;
const TRACE_START = /^\s*\{"v":/;

/** The answers in traces, in the Python lab's fixtures, and in folders of either. */
export async function readRecorded(paths: string[], warn: (message: string) => void): Promise<Judged[]> {
  const all: Judged[] = [];
  for (const path of new Set(paths)) {
    const before = all.length;
    for (const file of filesOf(path)) {
      for await (const judged of answersIn(file, warn)) {
        if (all.push(judged) > MAX_ITEMS) throw new UserError(`A replay takes at most ${MAX_ITEMS} answers.`);
      }
    }
    if (all.length === before) {
      throw new UserError(`${path} holds no recorded answer. "judge run --log FILE" records some.`);
    }
  }
  return all;
}

function filesOf(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => FIXTURE.test(name) || name.endsWith(".jsonl"));
  return names.filter((name) => !name.startsWith(".")).sort().map((name) => join(path, name));
}

async function* answersIn(path: string, warn: (message: string) => void): AsyncGenerator<Judged> {
  const text = FIXTURE.test(path) ? await readTextFile(path) : undefined;
  if (text !== undefined && !TRACE_START.test(text)) {
    return yield readPythonFixture(await parseJsonOrYaml(text, path), basename(path).replace(FIXTURE, ""));
  }
  for await (const { row, source, position } of readTrace(path, { warn })) {
    if (row.event === JUDGE_ANSWER) yield judgedOf(row, `${source}:${position}`);
  }
}

/** A run is scored from its rows too, so that a replay gives the same figures. */
export function judgedOf(row: Row, place: string): Judged {
  const { backend = "unknown", model, kind, answer, ground_truth: label } = row;
  function refuse(problem: string): never {
    throw new UserError(`Cannot read ${place}: ${problem}.`);
  }
  const problem = row.question === undefined ? undefined : questionProblem(row.question);
  if (problem) refuse(`${["question", ...problem.path].join(".")}: ${problem.message}`);
  const type = (asObject(row.question).type ?? kind) as Kind;
  if (!KINDS.includes(type)) refuse(`kind is ${quote(kind)}: expected noul, choice or score`);
  const question = row.question as Question | undefined ?? questionFrom(type, undefined, answer, label);
  const read = label == null ? { truth: undefined } : readTruth(question, label);
  if ("wanted" in read) refuse(`ground_truth is ${quote(label)}: expected ${read.wanted}`);
  const failure = answer === undefined ? row.error ?? "No answer was recorded." : undefined;
  const names = { id: row.case ?? place, name: row.name ?? type, backend, model };
  return { ...names, question, truth: read.truth, answer, failure };
}
