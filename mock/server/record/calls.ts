import { createHash } from "node:crypto";
import { type JsonObject, sortedJson, valueAt } from "../../../base/json.ts";
import { withoutDefaults } from "../../../schema/defaults.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { argumentsPattern, rpcErrorOf } from "./patterns.ts";
import type { Reply } from "./replies.ts";
import { actsElsewhere, type Effect, effectOf, mayAffect, type Subject } from "./writes.ts";

/** A tool and its arguments. */
interface Question {
  tool: string;
  pattern: JsonObject;
  digest: string;
  effect: Effect;
  /** It has a redacted argument, so it matches more than the call that was made. */
  loose: boolean;
  runs: Run[];
  /** The writes since its last answer that may have outdated it. */
  outdatedBy: Run[];
}

/** Equal answers in a row. Each call that may have written is a run of its own. */
interface Run extends Subject {
  question: Question;
  answer: JsonObject;
  text: string;
  times: number;
  /** How many writes the server had seen at its last call. */
  writesBefore: number;
  /** The writes that made the answer what it is, since the run before. */
  causes: Run[];
  flag: string;
  /** The same object while nothing in it changes, which saves rendering it again. */
  rule?: [key: string, rule: JsonObject];
}

/** On each side of an answer. Without a limit, a file would grow with the square of its writes. */
const MAX_FLAGS = 20;

/** Recorded tool calls, as rules. */
export class Calls {
  count = 0;
  readonly #questions = new Map<string, Question>();
  readonly #writes: Run[] = [];

  /** True where the call needed a further rule. `definition` is the tool's, where it was listed. */
  add(tool: string, args: JsonObject, { result, error }: Reply, definition?: JsonObject): boolean {
    this.count++;
    const question = this.#questionOf(tool, args, definition);
    const answer = result ? { result } : { rpcError: rpcErrorOf(error!) };
    const last = question.runs.at(-1);
    const run: Run = {
      ...{ tool, args, result, question, answer, text: sortedJson(answer), times: 1, causes: [] },
      writesBefore: this.#writes.length,
      flag: [tool, question.digest, ...last ? [question.runs.length + 1] : []].join("-"),
    };
    run.causes = this.#causesOf(run, last);
    question.outdatedBy = [];
    const isNew = last?.text !== run.text || run.causes.length > 0;
    const isRetry = !isNew && last === this.#writes.at(-1) &&
      valueAt(definition, ["annotations", "idempotentHint"]) === true;
    const writes = question.effect !== "reads" && succeeded(run) && !isRetry;
    if (isNew || writes) question.runs.push(run);
    else Object.assign(last, { times: last.times + 1, writesBefore: run.writesBefore });
    if (writes) this.#addWrite(run);
    return isNew;
  }

  /** The first match wins, so a loose rule must not stand before one that it would hide. */
  rules(keep: (tool: string) => boolean): JsonObject[] {
    const questions = [...this.#questions.values()].filter(({ tool }) => keep(tool));
    const awaited = new Set(
      questions.flatMap(({ runs, outdatedBy }) => [...runs.flatMap(({ causes }) => causes), ...outdatedBy]),
    );
    return questions.sort((a, b) => Number(a.loose) - Number(b.loose))
      .flatMap((question) => rulesOf(question, awaited));
  }

  #causesOf(run: Run, last: Run | undefined): Run[] {
    const { question } = run;
    if (last?.text === run.text) {
      // One write left the answer as it was. Of several, one may have undone another.
      return question.outdatedBy.length > 1 ? question.outdatedBy : [];
    }
    // That a write's answer changes when it is repeated needs no other cause.
    if (question.effect === "writes" && (!last || succeeded(last))) return [];
    const since = this.#writes.slice(last?.writesBefore).filter((write) => write.question !== question);
    const sure = since.filter((write) => write.question.effect === "writes");
    if (!last) {
      return sure.reverse().values().filter((write) => mayAffect(write, run)).take(MAX_FLAGS).toArray()
        .reverse();
    }
    const near = (writes: Run[]): Run[] => writes.filter((write) => !actsElsewhere(write, run));
    return [near(sure), near(since), sure, since].find((writes) => writes.length > 0) ?? [];
  }

  #addWrite(write: Run): void {
    this.#writes.push(write);
    if (write.question.effect !== "writes") return;
    for (const { effect, runs, outdatedBy } of this.#questions.values()) {
      if (effect === "writes" || outdatedBy.length >= MAX_FLAGS) continue;
      const followsTool = runs.at(-1)!.causes.some((cause) => cause.tool === write.tool);
      if (followsTool ? !actsElsewhere(write, runs.at(-1)!) : mayAffect(write, runs.at(-1)!)) {
        outdatedBy.push(write);
      }
    }
  }

  #questionOf(tool: string, args: JsonObject, definition?: JsonObject): Question {
    const key = sortedJson([tool, withoutDefaults(args, definition?.inputSchema)]);
    if (!this.#questions.has(key)) {
      this.#questions.set(key, {
        tool,
        pattern: argumentsPattern(args),
        digest: createHash("sha256").update(key).digest("hex").slice(0, 6),
        effect: effectOf({ tool, args }, definition),
        loose: key.includes(REDACTED),
        runs: [],
        outdatedBy: [],
      });
    }
    return this.#questions.get(key)!;
  }
}

function succeeded({ result }: Run): boolean {
  return result !== undefined && result.isError !== true;
}

/** An answer holds once the writes before it have been made, and until one is made that came after it. */
function rulesOf({ tool, pattern, runs, outdatedBy }: Question, awaited: ReadonlySet<Run>): JsonObject[] {
  const flags = [...runs.flatMap(({ causes }) => causes), ...outdatedBy].map(({ flag }) => flag);
  let [made, repeats] = [0, 0];
  return runs.flatMap((run, i) => {
    const next = runs[i + 1];
    made += run.causes.length;
    repeats += run.times;
    const isLast = !next || next.causes.length > 0;
    if (!isLast && next.text === run.text && !awaited.has(run) && !awaited.has(next)) return [];
    const conditions = Object.entries({
      // Only the last answer between two writes is never used up.
      times: isLast ? undefined : repeats,
      requires: flags.slice(Math.max(0, made - MAX_FLAGS), made),
      unless: flags.slice(made, made + MAX_FLAGS),
      sets: awaited.has(run) ? run.flag : undefined,
    }).filter(([, value]) => Array.isArray(value) ? value.length > 0 : value !== undefined);
    repeats = 0;
    const key = JSON.stringify(conditions);
    if (run.rule?.[0] !== key) {
      run.rule = [key, {
        tool,
        arguments: pattern,
        exact: true,
        ...Object.fromEntries(conditions),
        ...run.answer,
      }];
    }
    return [run.rule[1]];
  });
}
