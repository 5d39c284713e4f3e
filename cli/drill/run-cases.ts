import { join } from "node:path";
import pLimit from "p-limit";
import { hideSecrets } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { casesFor, type DrillCase } from "../../experiments/drill/cases.ts";
import { whyUnhealthy } from "../../experiments/drill/healthy.ts";
import { OUTCOMES } from "../../experiments/drill/outcome.ts";
import { type DrillRow, rowOf } from "../../experiments/drill/result.ts";
import type { DrillRun } from "../../experiments/drill/run.ts";
import { KNOWN_SECRETS } from "../command.ts";

import { attempt, type Program } from "./attempt.ts";

interface Plan {
  /** For the traces and the output. */
  folder: string;
  only?: string[];
  concurrency: number;
  repeat(name: string): string;
}

/** It names a trace, which is therefore kept. */
export class UnhealthyRun extends UserError {}

/** The healthy run, and then each case, with progress on stderr. */
export async function runCases(
  program: Program,
  { folder, only, concurrency, repeat }: Plan,
): Promise<DrillRow[]> {
  using _ = warningOnce();
  async function run(planted?: DrillCase): Promise<DrillRun & { trace: string }> {
    const name = join(folder, planted?.name ?? "healthy");
    const ran = await attempt(program, `${name}.jsonl`, planted);

    Deno.writeTextFileSync(`${name}.txt`, hideSecrets(`${ran.stdout}${ran.stderr}`, KNOWN_SECRETS));
    return { ...ran, trace: `${name}.jsonl` };
  }
  console.error("Running the program with nothing wrong.");
  const healthy = await run();
  const flaw = whyUnhealthy(healthy);
  if (flaw) {
    throw new UnhealthyRun(
      `Cannot drill: the program must first pass with nothing wrong. ${flaw}\nTrace: ${healthy.trace}`,
    );
  }
  const cases = casesFor(healthy).filter(({ name }) => only?.includes(name) ?? true);
  const idle = only?.find((name) => !cases.some((known) => known.name === name));
  if (idle) {
    throw new UserError(`${idle} cannot bite on this program's API and calls. Leave it out of --only.`);
  }

  const pace = `${Math.min(concurrency, cases.length)} at once, for up to ${program.limitMs / 1000} s each`;
  console.error(`It passes. Running ${plural(cases.length, "case")}, ${pace}.`);
  let done = 0;
  const limit = pLimit(concurrency);
  const rows = cases.map((planted) =>
    limit(async () => {
      const ran = await run(planted);
      const row = rowOf(planted, ran, healthy, { repeat: repeat(planted.name), trace: ran.trace });
      console.error(`[${++done}/${cases.length}] ${row.name}: ${OUTCOMES[row.outcome]}`);
      return row;
    })
  );
  // Every run has cleaned up before the failure of one is passed on.
  await Promise.allSettled(rows);
  return await Promise.all(rows);
}

/** Each run loads the mock files, and its proxy meets the same hosts. */
function warningOnce(): Disposable {
  const { error } = console;
  const seen = new Set<string>();
  console.error = (...parts): void => {
    if (!seen.has(parts.join())) error(...parts);
    seen.add(parts.join());
  };
  return { [Symbol.dispose]: () => void (console.error = error) };
}
