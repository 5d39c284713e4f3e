import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { checkWritable } from "../../base/write-whole.ts";
import { Journal } from "../../experiments/eval/journal.ts";

/** The file that --resume names. Without one, a file named for the experiment, which the same command finds again. */
export function openJournal(named: string | undefined, id: string, trials: number): Journal {
  for (let count = 1;; count++) {
    const path = named ?? defaultPath(id, trials, count);
    const journal = Journal.open(path, id);
    if (journal) return journal;
    if (named !== undefined) {
      throw new UserError(`Another run is writing ${path}. Wait for it, or give another file with --resume.`);
    }
  }
}

export function defaultPath(id: string, trials: number, count = 1): string {
  return join(writableFolder(), `eval-${id}-${trials}${count > 1 ? `-${count}` : ""}.unfinished.jsonl`);
}

function writableFolder(): string {
  try {
    checkWritable(".");
    return ".";
  } catch {
    return tmpdir();
  }
}
