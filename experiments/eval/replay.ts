import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { asObject, DEFAULT_MAX_DEPTH, formatPath, nestsDeeperThan, tryParse } from "../../base/json.ts";
import { readLines } from "../../base/lines.ts";
import { quote } from "../../base/text.ts";
import { makeTrial, type Trial, trialKey, trialSchema } from "../results/trial.ts";
import { BFCL_RECORD, scoreBfclTrial } from "./bfcl.ts";
import { expectationOf } from "./cross.ts";
import { EVIDENCE, EXPECTATION } from "./evidence.ts";
import { MAX_ROW_BYTES } from "./journal.ts";
import { score } from "./score.ts";
import type { SuiteCase } from "./suite-schema.ts";
import type { Suite } from "./suite.ts";

/** Of a row, only what was observed is read. Its outcome and measures are not. */
const RECORDED = z.object({
  ...trialSchema.pick({
    v: true,
    case: true,
    repeat: true,
    cell: true,
    input_tokens: true,
    output_tokens: true,
    latency_ms: true,
    catalog: true,
  }).shape,
  ...EXPECTATION.shape,
  chat_id: z.string().optional(),
  run: z.string().optional(),
  evidence: EVIDENCE,
  bfcl: BFCL_RECORD.optional(),
});

export interface Run {
  trials: Trial[];
  /** How many have another outcome than the recorded one. */
  changed: number;
}

const NO_ROW = /^\s*(#|\/\/|$)/;

/**
 * Judges the rows of `eval run` anew, by the expectations that they carry or by those of a suite. A line that is no
 * trial is an error, since to skip it would change the figures.
 */
export async function replayRun(bytes: AsyncIterable<Uint8Array>, name: string, suite?: Suite): Promise<Run> {
  const cases = suite && new Map(suite.cases.map((one) => [one.id, one]));
  const run: Run = { trials: [], changed: 0 };
  let position = 0;
  for await (const line of readLines(bytes, MAX_ROW_BYTES)) {
    position++;
    if (line !== null && NO_ROW.test(line)) continue;
    const { trial, changed } = await replayRow(line ?? "", `${name}:${position}:1`, cases);
    run.trials.push(trial);
    run.changed += Number(changed);
  }
  return run;
}

async function replayRow(
  line: string,
  place: string,
  cases?: ReadonlyMap<string, SuiteCase>,
): Promise<{ trial: Trial; changed: boolean }> {
  const refusal = (problem: string): Error => new UserError(`Cannot load ${place}: ${problem}`);
  const row = nestsDeeperThan(line, 2 * DEFAULT_MAX_DEPTH) ? undefined : tryParse(line.trim());
  if (row === undefined) throw refusal("this line is not a row of JSON. If it was cut short, delete it.");
  const { data, error } = RECORDED.safeParse(row);
  if (error) {
    const { path, message } = error.issues[0]!;
    throw refusal(`${formatPath(path) || "the row"}: ${message}. Give the output of "eval run --jsonl".`);
  }
  const one = cases?.get(data.case);
  if (cases && one?.prompt !== data.evidence.prompt) {
    const how = one ? "has another prompt in the suite" : "is not in the suite";
    throw refusal(`the case ${quote(data.case)} ${how}. Only expectations can change in a replay.`);
  }
  const renamed = new Map(Object.entries(data.catalog?.renamed ?? {}));
  const expectation = one ? expectationOf(one, renamed) : data;
  const scored = data.bfcl
    ? await scoreBfclTrial(data.evidence, data.bfcl, data.expected)
    : { ...await score(data.evidence, expectation), allow: expectation.allow };
  return { trial: makeTrial({ ...data, ...scored }), changed: scored.outcome !== asObject(row).outcome };
}

/** Puts recordings together. The tries of a case in a cell become its repeats. */
export function asRepeats(trials: readonly Trial[]): Trial[] {
  const counts = new Map<string, number>();
  return trials.map((trial) => {
    const key = trialKey({ ...trial, repeat: 0 });
    const repeat = counts.get(key) ?? 0;
    counts.set(key, repeat + 1);
    return { ...trial, repeat };
  });
}
