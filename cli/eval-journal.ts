import { accessSync, constants } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../base/errors.ts";
import { Journal } from "../experiments/eval/journal.ts";

/** The file that --resume names. Without one, a file named for the experiment, which the same command finds again. */
export function openJournal(named: string | undefined, id: string, trials: number): Journal {
  for (let count = 1;; count++) {
    const path = named ??
      join(writableFolder(), `eval-${id}-${trials}${count > 1 ? `-${count}` : ""}.unfinished.jsonl`);
    const journal = Journal.open(path, id);
    if (journal) return journal;
    if (named !== undefined) {
      throw new UserError(`Another run is writing ${path}. Wait for it, or give another file with --resume.`);
    }
  }
}

/** The files that no output may replace. A journal has the rows of --jsonl, so one file may be both. */
export function filesInUse(
  inputs: string[],
  flags: { resume?: string; jsonl?: string; log?: string },
): string[] {
  const { resume, jsonl, log } = flags;
  const same = (a?: string, b?: string): boolean =>
    a !== undefined && b !== undefined && resolve(a) === resolve(b);
  if (log !== undefined && [...inputs, resume].some((input) => same(input, log))) {
    throw new UserError(
      `Cannot write ${log}: it is also an input of this run. Give --log a file of its own.`,
    );
  }
  return [...inputs, log, same(resume, jsonl) ? undefined : resume].filter((path) => path !== undefined);
}

function writableFolder(): string {
  try {
    accessSync(".", constants.W_OK);
    return ".";
  } catch {
    return tmpdir();
  }
}
