import { makeTrial } from "../../experiments/results/trial.ts";
import { ROOT, runCli } from "./process.ts";

export const CASES = `${ROOT}fixtures/cases`;

/** The JSONL of an experiment in which `model` fails more as the catalog grows. Each failure says `detail`. */
export function trialLines({ model = "small", detail = "It called another tool." } = {}) {
  const lines = [];
  for (const name of ["large", model]) {
    for (const tools of [5, 50]) {
      for (let n = 0; n < 20; n++) {
        const fails = n < (name === model ? 2 + tools / 5 : 1);
        const outcome = fails ? { outcome: "fail", stage: "choose", detail } : { outcome: "pass" };
        lines.push(
          JSON.stringify(makeTrial({ case: `c${n}`, repeat: 0, cell: { model: name, tools }, ...outcome })),
        );
      }
    }
  }
  return `${lines.join("\n")}\n`;
}

/** Runs `report` in a folder, into its `site`. The variables of a CI run do not reach it. */
export async function report(dir, args = [], env = {}) {
  const unset = ["SHA", "HEAD_REF", "REF_NAME", "REPOSITORY", "SERVER_URL"].map((
    name,
  ) => [`GITHUB_${name}`, ""]);
  const options = { cwd: dir.path, env: { ...Object.fromEntries(unset), ...env } };
  const ran = await runCli(["report", "--out", "site", "--json", ...args], options);
  return { ...ran, summary: ran.code === 0 ? JSON.parse(ran.stdout) : undefined };
}
