import { readDataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine, plural } from "../../base/text.ts";
import { keepCatalogsApart } from "../../experiments/eval/catalog/apart.ts";
import { replayTrace } from "../../experiments/eval/replay-trace.ts";
import { asRepeats, replayRun, type Run } from "../../experiments/eval/replay.ts";
import { checkSuite, type Suite } from "../../experiments/eval/suite.ts";
import { holdsFixtures, replayFixtures } from "../../experiments/replay/replay.ts";
import { lastOfEach } from "../../experiments/results/summarize.ts";
import { decoded, inputOf, peek } from "../../trace/read/input.ts";
import { mergeEntries, readInput, type TraceEntry } from "../../trace/read/read-trace.ts";
import type { ExitCode, Register } from "../command.ts";
import { addOutputFlags, openOutputs, type OutputFlags } from "./output.ts";
import { warn } from "../target.ts";

interface Flags extends OutputFlags {
  suite?: string;
}

type FileRun = Run & { file: string };

const SNIFF_BYTES = 2 ** 16;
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
  const outputs = await openOutputs(flags, [...files, flags.suite]);
  const isFixture = await Promise.all(files.map(holdsFixtures));
  const fixtures = await Array.fromAsync(replayFixtures(files.filter((_, index) => isFixture[index])));
  if (suite && fixtures.length > 0) {
    throw new UserError('A fixture is judged by its own "expected". Leave out --suite, or the fixtures.');
  }
  const runs: FileRun[] = [];
  const traces = files.filter((_, index) => !isFixture[index]).map((file) => rowsOf(file, runs, suite));
  const { trials: turns, strangers } = await replayTrace(mergeEntries(traces), suite, warn);
  // A trial that is in two files, such as a journal and the output of its run, was still made only once.
  const recorded = new Map(
    runs.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file)).flatMap(({ file, trials }) =>
      [...Map.groupBy(trials, ({ catalog }) => catalog?.id).values()].flatMap(lastOfEach).map((
        trial,
      ) => [trial.chat_id ?? trial, { trial, file }])
    ),
  );
  const trials = asRepeats([...keepCatalogsApart([...recorded.values()], warn), ...turns, ...fixtures]);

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
async function* rowsOf(file: string, runs: FileRun[], suite?: Suite): AsyncGenerator<TraceEntry> {
  const input = inputOf(file, { warn });
  const [head, bytes] = await peek(decoded(input.bytes()), ({ length }) => length >= SNIFF_BYTES);
  const text = head.toString("utf8", 0, SNIFF_BYTES);
  if (/"event"\s*:\s*"trial"/.test(text)) runs.push({ ...await replayRun(bytes, input.name, suite), file });
  else if (/^\s*\{\s*"(v|format)":[^]*"cells"\s*:\s*\[/.test(text)) {
    throw new UserError(
      `Cannot replay ${file}: it has the figures of a run, and not its trials. Give its --jsonl.`,
    );
  } else yield* readInput({ ...input, bytes: () => bytes }, warn);
}
