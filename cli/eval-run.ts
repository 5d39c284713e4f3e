import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { UserError } from "../base/errors.ts";
import { oneLine, plural } from "../base/text.ts";
import {
  type Experiment,
  fingerprintOf,
  type Job,
  jobsOf,
  placeOf,
  requestsOf,
} from "../experiments/eval/experiment.ts";
import { Journal } from "../experiments/eval/journal.ts";
import { mockModel } from "../experiments/eval/lab.ts";
import { isWorthRetrying, runJobs } from "../experiments/eval/run.ts";
import { MAX_REPEATS } from "../experiments/eval/suite-schema.ts";
import { type Trial, trialKey } from "../experiments/results/trial.ts";
import { openLog } from "./chat-lab.ts";
import { type ExitCode, printJson, type Register } from "./command.ts";
import { openModels } from "./eval-models.ts";
import { addOutputFlags, openOutputs, type OutputFlags } from "./eval-output.ts";
import { Progress } from "./eval-progress.ts";
import { readSource } from "./eval-source.ts";
import { addModelFlags, type ModelFlags } from "./model-flags.ts";
import { untilStopped } from "./process.ts";

interface Flags extends ModelFlags, OutputFlags {
  answers?: string;
  repeats?: number;
  seed?: string;
  limit?: number;
  concurrency: number;
  retries: number;
  resume?: string;
  log?: string;
  dryRun?: boolean;
}

export const registerRun: Register = (command, finish) => {
  command.argument("[file]", "a YAML or JSONC suite, or a BFCL question file (default: the built-in suite)")
    .option("--answers <file>", "BFCL's answers to those questions");
  addModelFlags(command)
    .option(
      "--repeats <count>",
      "try each case this often in each cell (default: the suite's, or 1)",
      whole(1, MAX_REPEATS),
    )
    .option("--seed <seed>", "draw other catalogs (default: the suite's, or 1)")
    .option("--limit <count>", "run only the first cases", whole(1, 1e6))
    .option("--concurrency <count>", "how many trials run at once", whole(1, 256), 4)
    .option("--retries <count>", "further attempts after a 429", whole(0, 100), 6)
    .option("--resume <file>", "keep each trial in this file, and go on from what it holds")
    .option("--log <file>", "append the trace of both wires to this file")
    .option("--dry-run", "check the suite, count the requests, and send none");
  addOutputFlags(command).action(async (file: string | undefined, flags: Flags) =>
    finish(await run(file, flags))
  );
};

async function run(file: string | undefined, flags: Flags): Promise<ExitCode> {
  const source = await readSource(file, flags);
  using progress = new Progress();
  const stop = new AbortController();
  const pacing = { signal: stop.signal, onWait: (ms: number) => progress.wait(ms) };
  const lines = await openModels(flags, source.suite, {
    ...flags,
    ...pacing,
    mock: mockModel(source.script),
  });
  const experiment = source.experiment([...lines.keys()]);
  experiment.cases = experiment.cases.slice(0, flags.limit);
  experiment.repeats = flags.repeats ?? experiment.repeats;
  const jobs = jobsOf(experiment);
  if (flags.dryRun) return printPlan(experiment, jobs, flags.json);

  const id = fingerprintOf(experiment);
  const path = flags.resume ?? `eval-${id}.unfinished.jsonl`;
  // A journal has the rows of --jsonl, so one file may be both.
  const inputs = [...source.inputs, ...flags.jsonl && resolve(flags.jsonl) === resolve(path) ? [] : [path]];
  if (flags.log !== undefined && [...inputs, path].some((input) => resolve(input) === resolve(flags.log!))) {
    throw new UserError(
      `Cannot write ${flags.log}: it is also an input of this run. Give --log a file of its own.`,
    );
  }
  using log = openLog(flags);
  const outputs = await openOutputs(flags, log.path === undefined ? inputs : [...inputs, log.path]);
  using journal = Journal.open(path, id);
  const trialOf = (job: Job): Trial | undefined => journal.trials.get(trialKey(placeOf(job)));
  const left = (): Job[] => jobs.filter((job) => !trialOf(job) || isWorthRetrying(trialOf(job)!));
  const todo = left();
  progress.say(describePlan(experiment, todo));
  if (todo.length < jobs.length) {
    progress.say(`Resuming from ${path}, which has ${jobs.length - todo.length} of them.`);
  }

  untilStopped().then(() => {
    progress.say("Finishing the trials that are under way. Press Ctrl-C again to drop them.");
    stop.abort();
  });
  progress.start(jobs.length, jobs.length - todo.length);
  const givenUp = await runJobs(todo, {
    lines,
    concurrency: flags.concurrency,
    signal: stop.signal,
    log,
    onTrial(trial): void {
      journal.add(trial);
      progress.add(trial);
    },
  });
  progress.end();

  const trials = jobs.flatMap((job) => trialOf(job) ?? []);
  const missing = jobs.length - trials.length;
  const open = left().length;
  // Where the endpoint never answered, there is nothing to go on from.
  const worthKeeping = open > 0 && open < jobs.length;
  const again =
    `Run the same command again for the ${open} that got no reply or did not start. ${path} has the rest.`;
  for (const [{ label }, error] of givenUp) progress.say(`Gave up on ${label}: ${oneLine(error, 1000)}`);
  if (worthKeeping) progress.say(again);
  if (open === jobs.length && flags.resume === undefined) Deno.removeSync(path);
  const info = {
    title: experiment.name,
    missing,
    run: { id, seed: experiment.seed, repeats: experiment.repeats },
  };
  const code = trials.length > 0 ? await outputs.write(trials, info) : 0;
  if (missing > 0) throw new UserError(`Stopped after ${trials.length} of ${plural(jobs.length, "trial")}.`);
  if (open === 0 && flags.resume === undefined) Deno.removeSync(path);
  return code;
}

function printPlan(experiment: Experiment, jobs: Job[], json?: boolean): ExitCode {
  const counts = {
    trials: jobs.length,
    requests: requestsOf(jobs, "usual"),
    max_requests: requestsOf(jobs, "most"),
  };
  if (json) printJson({ ...counts, cells: experiment.cells.map(({ factors }) => factors) });
  else console.log("%s", describePlan(experiment, jobs));
  return 0;
}

function describePlan({ cells, cases, repeats }: Experiment, todo: Job[]): string {
  const product = [plural(cells.length, "cell"), plural(cases.length, "case"), plural(repeats, "repeat")];
  const [usual, most] = [requestsOf(todo, "usual"), requestsOf(todo, "most")];
  const requests = usual === most
    ? plural(most, "request")
    : `About ${plural(usual, "request")} (at most ${most})`;
  return `${product.join(" × ")} = ${
    plural(cells.length * cases.length * repeats, "trial")
  }. ${requests} to send.`;
}

function whole(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}
