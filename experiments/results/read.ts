import type { z } from "zod";
import { parseDataFile, readTextFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, formatPath, tryParse } from "../../base/json.ts";
import { basename } from "node:path";
import { summarize } from "./summarize.ts";
import { type Summary, summarySchema } from "./summary.ts";
import { type Trial, trialSchema } from "./trial.ts";

const MAX_BYTES = 256 * 2 ** 20;
const WANTED = 'Give the output of "eval run --json" or "--jsonl".';

/** Reads what `eval` wrote with `--json` or with `--jsonl`. The content says which it is. */
export async function readResults(path: string): Promise<Summary> {
  const text = await readTextFile(path, MAX_BYTES);
  const first = /^[ \t]*(?!#|\/\/)\S.*/m.exec(text)?.[0] ?? "";
  const row = tryParse(first);
  if (row !== undefined && !("cells" in asObject(row))) {
    return summarize(parseTrials(text, path), { title: basename(path) });
  }
  if (/^\s*[\w<"]/.test(text)) throw new UserError(`Cannot load ${path}:1:1: it is not JSON. ${WANTED}`);
  const file = parseDataFile(text, path);
  if (!("cells" in asObject(file.value))) throw file.error([], `it has no "cells". ${WANTED}`);
  const { data, error } = summarySchema.safeParse(file.value);
  if (error) throw file.error(error.issues[0]!.path, problemOf(error));
  return data;
}

/** Rows of other events, such as the head of a journal, are passed over. */
function parseTrials(text: string, path: string): Trial[] {
  const trials: Trial[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|\/\/|$)/.test(line)) continue;
    const place = `Cannot load ${path}:${index + 1}:1`;
    const row = tryParse(line.trim());
    if (row === undefined) {
      throw new UserError(`${place}: this line is not JSON. If it was cut short, delete it.`);
    }
    if (asObject(row).event !== "trial" && !("repeat" in asObject(row))) continue;
    const { data, error } = trialSchema.safeParse(row);
    if (error) throw new UserError(`${place}: ${problemOf(error)}`);
    trials.push(data);
  }
  if (trials.length === 0) throw new UserError(`Cannot load ${path}:1:1: it holds no trial. ${WANTED}`);
  return trials;
}

function problemOf({ issues }: z.ZodError): string {
  const { path, message } = issues[0]!;
  return path[0] === "v"
    ? `"v" is not 1, the only format that this version reads. ${WANTED}`
    : `${formatPath(path)}: ${message}. ${WANTED}`;
}
