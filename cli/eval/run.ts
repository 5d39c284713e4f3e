import { rmSync } from "node:fs";
import { UserError } from "../../base/errors.ts";
import { sameFile } from "../../base/file-identity.ts";
import { oneLine, plural } from "../../base/text.ts";
import { WriteError } from "../../base/write-whole.ts";
import {
  type Experiment,
  fingerprintOf,
  type Job,
  jobsOf,
  placeOf,
} from "../../experiments/eval/experiment.ts";
import { Journal } from "../../experiments/eval/journal.ts";
import { mockModel } from "../../experiments/eval/lab.ts";
import { metOutage, runJobs, type RunOptions } from "../../experiments/eval/run.ts";
import { MAX_REPEATS } from "../../experiments/eval/suite-schema.ts";
import { type Trial, trialKey } from "../../experiments/results/trial.ts";
import { openLog } from "../chat/lab.ts";
import { type ExitCode, type Register, wholeNumber } from "../command.ts";
import { defaultPath, openJournal } from "./journal.ts";
import { openModels, UNNAMED } from "./models.ts";
import { addOutputFlags, openOutputs, type OutputFlags } from "./output.ts";
import { describePlan, printPlan } from "./plan.ts";
import { Progress } from "./progress.ts";
import { readSource } from "./source.ts";
import { addModelFlags, type ModelFlags } from "../model-flags.ts";
import { addEmbeddingsFlags, type EmbeddingsFlags } from "../search/meaning.ts";
import { untilStopped } from "../process.ts";

interface Flags extends EmbeddingsFlags, ModelFlags, OutputFlags {
  answers?: string;
  repeats?: number;
  seed?: string;
  limit?: number;
  concurrency: number;
  retries: number;
  resume?: string;
  log?: string;
  compact?: boolean;
  dryRun?: boolean;
}

export const registerRun: Register = (command, finish) => {
  command.argument("[file]", "a YAML or JSONC suite, or a BFCL question file (default: the built-in suite)")
    .option("--answers <file>", "BFCL's answers to those questions");
  addEmbeddingsFlags(addModelFlags(command))
    .option(
      "--repeats <count>",
      "try each case this often in each cell (default: the suite's, or 1)",
      wholeNumber(1, MAX_REPEATS),
    )
    .option("--seed <seed>", "draw other catalogs (default: the suite's, or 1)")
    .option("--limit <count>", "run only the first cases", wholeNumber(1, 1e6))
    .option("--concurrency <count>", "how many trials run at once", wholeNumber(1, 256), 4)
    .option("--retries <count>", "further attempts after a 429", wholeNumber(0, 100), 6)
    .option("--resume <file>", "keep each trial in this file, and go on from what it holds")
    .option("--log <file>", "append the trace of both wires to this file")
    .option("--compact", "write what long rows repeat only once in the log")
    .option("--dry-run", "check the suite, count the requests that are left, and send none");
  addOutputFlags(command).action(async (file: string | undefined, flags: Flags) =>
    finish(await run(file, flags))
  );
};

async function run(file: string | undefined, flags: Flags): Promise<ExitCode> {
  const source = await readSource(file, flags);
  using progress = new Progress();
  const onWait = (ms: number): void => progress.wait(ms);
  const lines = await openModels(flags, source.suite, { ...flags, onWait, mock: mockModel() });
  const experiment = source.experiment([...lines.keys()]);
  experiment.cases = experiment.cases.slice(0, flags.limit);
  experiment.repeats = flags.repeats ?? experiment.repeats;
  const jobs = jobsOf(experiment);
  if (flags.dryRun) {
    return printPlan(experiment, jobs, leftToRun(experiment, jobs, flags, progress), flags.json);
  }

  const { resume, jsonl } = flags;
  // A journal has the rows of --jsonl, so one file may be both.
  const isBoth = resume !== undefined && jsonl !== undefined && sameFile(resume, jsonl);
  using log = openLog(flags);
  const outputs = await openOutputs(flags, isBoth ? source.inputs : [...source.inputs, resume], log.path);
  const id = fingerprintOf(experiment);
  using journal = openJournal(resume, id, jobs.length);
  const beyond = journal.trials.size - jobs.filter((job) => trialOf(job, journal)).length;
  if (beyond > 0 && isBoth) {
    throw new UserError(
      `--jsonl would drop ${plural(beyond, "trial")} from ${journal.path}. Give it a file of its own.`,
    );
  }
  const gaveUp = await runRest(experiment, journal, progress, { lines, concurrency: flags.concurrency, log });

  const trials = jobs.flatMap((job) => trialOf(job, journal) ?? []);
  const missing = jobs.length - trials.length;
  const open = missing + trials.filter(metOutage).length;
  let keep = open > 0 && trials.some(isAnswered);
  if (keep) {
    progress.say(`The same command runs the ${plural(open, "trial")} left. ${journal.path} has the rest.`);
  }
  try {
    const about = { id, seed: experiment.seed, repeats: experiment.repeats };
    const code = trials.length > 0
      ? await outputs.write(trials, { title: experiment.name, missing, run: about })
      : 0;
    if (missing === 0 && !gaveUp) return code;
    throw new UserError(
      `Stopped after ${missing > 0 ? trials.length : jobs.length - open} of ${plural(jobs.length, "trial")}.`,
    );
  } catch (error) {
    keep ||= !(error instanceof UserError) || error instanceof WriteError;
    throw error;
  } finally {
    // A finished run must not stand in for the next one.
    if (!keep && resume === undefined) rmSync(journal.path, { force: true });
  }
}

function leftToRun(experiment: Experiment, jobs: Job[], { resume }: Flags, progress: Progress): Job[] {
  if (experiment.cells.some(({ model }) => UNNAMED.test(model.name))) {
    progress.say(
      "This counts the whole run. To leave out finished trials, a dry run needs the model's name (--model-name).",
    );
    return jobs;
  }
  const id = fingerprintOf(experiment);
  const trials = Journal.peek(resume ?? defaultPath(id, jobs.length), id);
  return jobs.filter((job) => !isAnswered(trialOf(job, { trials })));
}

/**
 * Runs the trials for which the journal has no answer, until they are done or the process is told to stop.
 * True where a model was given up.
 */
async function runRest(
  experiment: Experiment,
  journal: Journal,
  progress: Progress,
  options: Omit<RunOptions, "signal" | "onTrial">,
): Promise<boolean> {
  const jobs = jobsOf(experiment);
  const todo = jobs.filter((job) => !isAnswered(trialOf(job, journal)));
  const done = jobs.length - todo.length;
  if (done > 0) progress.say(`Resuming from ${journal.path}, which has ${plural(done, "trial")}.`);
  progress.say(describePlan(experiment, todo));
  const stop = new AbortController();
  untilStopped().then(() => {
    progress.say("Finishing the trials that are under way. Press Ctrl-C again to drop them.");
    stop.abort();
  });
  progress.start(jobs.length, done);
  const givenUp = await runJobs(todo, {
    ...options,
    signal: stop.signal,
    onTrial(trial): void {
      journal.add(trial);
      progress.add(trial);
    },
  });
  progress.end();
  for (const [{ label }, error] of givenUp) progress.say(`Gave up on ${label}: ${oneLine(error, 1000)}`);
  return givenUp.size > 0;
}

function trialOf(job: Job, journal: Pick<Journal, "trials">): Trial | undefined {
  return journal.trials.get(trialKey(placeOf(job)));
}

function isAnswered(trial: Trial | undefined): boolean {
  return trial !== undefined && trial.outcome !== "endpoint_error";
}
