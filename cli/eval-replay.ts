import { readDataFile } from "../base/data-file.ts";
import { UserError } from "../base/errors.ts";
import { oneLine, plural } from "../base/text.ts";
import { replayTrace } from "../experiments/eval/replay-trace.ts";
import { asRepeats, replayRow } from "../experiments/eval/replay.ts";
import { checkSuite, type Suite } from "../experiments/eval/suite.ts";
import { holdsFixtures, replayFixtures } from "../experiments/replay/replay.ts";
import { lastOfEach } from "../experiments/results/summarize.ts";
import type { Trial } from "../experiments/results/trial.ts";
import { inputOf } from "../trace/read/input.ts";
import { mergeEntries, readInput, type TraceEntry } from "../trace/read/read-trace.ts";
import type { ExitCode, Register } from "./command.ts";
import { addOutputFlags, openOutputs, type OutputFlags } from "./eval-output.ts";
import { warn } from "./target.ts";

interface Flags extends OutputFlags {
  suite?: string;
}

/** The trials of one file of `eval run`, and how many of them changed their outcome. */
interface Run {
  trials: Trial[];
  changed: number;
}

const MAX_FAILURES_SHOWN = 50;

export const registerReplay: Register = (command, finish) => {
  command
    .argument(
      "<file...>",
      "the --jsonl of a run, a trace or HAR file, or a Python lab's fixture or folder of them",
    )
    .option("--suite <file>", "judge runs and traces by the expectations in this suite");
  addOutputFlags(command).action(async (files: string[], flags: Flags) => finish(await replay(files, flags)));
};

async function replay(given: string[], flags: Flags): Promise<ExitCode> {
  const files = [...new Set(given)];
  const suite = flags.suite === undefined ? undefined : checkSuite(await readDataFile(flags.suite));
  const outputs = await openOutputs(flags, flags.suite === undefined ? files : [...files, flags.suite]);
  const isFixture = await Promise.all(files.map(holdsFixtures));
  const fixtures = await Array.fromAsync(replayFixtures(files.filter((_, index) => isFixture[index])));
  if (suite && fixtures.length > 0) {
    throw new UserError('A fixture is judged by its own "expected". Leave out --suite, or the fixtures.');
  }
  const runs: Run[] = [];
  const traces = files.filter((_, index) => !isFixture[index]).map((file) => rowsOf(file, runs, suite));
  const { trials: turns, strangers } = await replayTrace(mergeEntries(traces), suite);
  // A trial that is in two files, such as a journal and the output of its run, was still made only once.
  const recorded = new Map(
    runs.flatMap((run) => lastOfEach(run.trials)).map((one) => [one.chat_id ?? one, one]),
  );
  const trials = asRepeats([...recorded.values(), ...turns, ...fixtures]);

  if (strangers > 0) warn(`Left out ${plural(strangers, "turn")} whose prompt is not in the suite.`);
  if (trials.length === 0) {
    throw new UserError(
      `There is nothing to judge in ${files.join(", ")}. Give the output of "eval run --jsonl".`,
    );
  }
  const changed = runs.reduce((sum, run) => sum + run.changed, 0);
  if (changed > 0) console.error(`The outcome of ${plural(changed, "trial")} is not the recorded one.`);
  const findings = [
    ...turns.filter(({ outcome }) => outcome === "fail"),
    ...fixtures.filter((one) => !one.as_expected),
  ];
  for (const { case: id, stage, detail } of findings.slice(0, MAX_FAILURES_SHOWN)) {
    console.error("%s", oneLine(`✗ ${oneLine(id, 60)}: ${stage ? `${stage}: ` : ""}${detail}`, 500));
  }
  const run = fixtures.length > 0 ? { fixtures: fixtures.map(({ audit }) => audit) } : {};
  const code = await outputs.write(trials, { title: `Replay of ${oneLine(files.join(", "), 200)}`, run });
  return findings.length > 0 && flags.minPass === undefined && flags.baseline === undefined ? 1 : code;
}

/** The rows of a trace. A file of trials gives none, and adds a run instead. */
async function* rowsOf(file: string, runs: Run[], suite?: Suite): AsyncGenerator<TraceEntry> {
  const cases = suite && new Map(suite.cases.map((one) => [one.id, one]));
  const run: Run = { trials: [], changed: 0 };
  runs.push(run);
  let isRun = false;
  // After the first trial, a line that is none is an error. To skip it would change the figures.
  const claim = (line: string, position: number): { line: string; place: string } | undefined => {
    isRun ||= /"event"\s*:\s*"trial"/.test(line);
    return isRun && !/^\s*(#|\/\/|$)/.test(line) ? { line, place: `${file}:${position}:1` } : undefined;
  };
  for await (const entry of readInput(inputOf(file, { warn }), warn, claim)) {
    if ("row" in entry) yield entry;
    else {
      const { trial, changed } = await replayRow(entry.line, entry.place, cases);
      run.trials.push(trial);
      run.changed += Number(changed);
    }
  }
}
