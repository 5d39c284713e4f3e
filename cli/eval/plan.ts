import { plural } from "../../base/text.ts";
import { type Experiment, type Job, requestsOf } from "../../experiments/eval/experiment.ts";
import { type ExitCode, printJson } from "../command.ts";
import { printLine } from "../process.ts";

export function printPlan(experiment: Experiment, jobs: Job[], todo: Job[], json?: boolean): ExitCode {
  const counts = {
    trials: jobs.length,
    left: todo.length,
    requests: requestsOf(todo, "usual"),
    max_requests: requestsOf(todo, "most"),
  };
  if (json) printJson({ ...counts, cells: experiment.cells.map(({ factors }) => factors) });
  else printLine(describePlan(experiment, todo));
  return 0;
}

export function describePlan({ cells, cases, repeats }: Experiment, todo: Job[]): string {
  const product = [plural(cells.length, "cell"), plural(cases.length, "case"), plural(repeats, "repeat")];
  const [usual, most] = [requestsOf(todo, "usual"), requestsOf(todo, "most")];
  const requests = usual === most
    ? plural(most, "request")
    : `About ${plural(usual, "request")} (at most ${most})`;
  const all = cells.length * cases.length * repeats;
  const left = todo.length < all ? `, ${todo.length} left to run` : "";
  return `${product.join(" × ")} = ${plural(all, "trial")}${left}. ${requests} to send.`;
}
