import { mintId } from "../../base/ids.ts";
import type { JsonObject } from "../../base/json.ts";
import { ChatClient } from "../../mock/chat/client.ts";
import { ModelError } from "../../wires/client/errors.ts";
import type { Model } from "../../wires/client/model.ts";
import { IN_PROCESS_URL } from "../../mock/chat/send.ts";
import { Tape, type TapeOptions } from "../../mock/chat/tape.ts";
import { withSearch } from "../../tools/search/catalog.ts";
import type { ModelCall } from "../bfcl/score.ts";
import { makeTrial, type Trial } from "../results/trial.ts";
import { catalogRecord } from "./catalog/record.ts";
import { watchMadeUp } from "./catalog/stand-ins.ts";
import type { Evidence } from "./evidence.ts";
import { type Job, placeOf } from "./experiment.ts";
import { openServer, TRIAL_SCRIPT } from "./lab.ts";
import { brokenIn, keptAnswer, madeCalls } from "./observe.ts";
import type { Pacer } from "./retry.ts";

/** The means to reach a model. */
export interface Line {
  model: Model;
  pacer: Pacer;
}

export type EvalTrial = Trial & { evidence: Evidence };

/**
 * Runs one trial: a new server with the trial's catalog, a new client, one turn, and the judgment. `stop` ends it only
 * while it waits for its first reply to be allowed, so that no answered request has to be made again.
 */
export async function attempt(
  job: Job,
  line: Line,
  stop: AbortSignal,
  log?: TapeOptions,
): Promise<EvalTrial> {
  const { cell, task, repeat } = job;
  const source = task.catalog?.(cell);
  const { tools, markMadeUp } = watchMadeUp(await task.tools(cell, repeat));
  const chatId = mintId("chat_");
  const catalog = cell.search ? withSearch({ tools }, { ...task.search, only: true }) : { tools };
  await using server = openServer(catalog, cell.strict, chatId);
  const target = { url: new URL("/mcp", IN_PROCESS_URL) };
  await using client = await ChatClient.connect(target, { ...log, fetch: server.fetch, chatId });
  const model = new PacedModel(line, stop);
  const turn = await TRIAL_SCRIPT.run(source?.script, () =>
    client.turn({
      prompt: task.prompt,
      history: task.history,
      system: cell.system,
      model,
      stream: cell.model.params.stream === true,
      params: paramsFor(cell.model.params, repeat),
      maxRounds: task.rounds.most + Number(cell.search),
    }));
  const { failure, roundOfCall } = model;
  const calls = turn.calls.map((call, index) => ({ ...call, round: roundOfCall[index] }));
  const evidence: Evidence = {
    prompt: task.prompt,
    answer: keptAnswer(turn.answer),
    calls: madeCalls(calls, client.tools, cell.search ? tools : undefined).map(markMadeUp),
    strict: cell.strict,
    broken: await brokenIn(turn.rows),
    failure: failure && { message: failure.message, status: failure.status },
  };
  const scored = await task.score(evidence, model.written ?? [], cell);
  const trial = makeTrial({
    ...placeOf(job),
    ...scored,
    catalog: source && catalogRecord(source, scored, job.first),
    input_tokens: turn.usage?.input ?? null,
    output_tokens: turn.usage?.output ?? null,
    latency_ms: turn.rounds > 0 ? Math.round(model.ms * 10) / 10 : null,
    chat_id: chatId,
  });
  return { ...trial, evidence };
}

/** With one seed, the repeats would be copies of each other. */
function paramsFor(params: JsonObject, repeat: number): JsonObject {
  return typeof params.seed === "number" ? { ...params, seed: params.seed + repeat } : params;
}

/** A model for one trial. It retries, and times only the attempts that were answered. */
class PacedModel implements Model {
  readonly name: string;
  readonly label: string;
  ms = 0;
  failure?: ModelError;
  written?: ModelCall[];
  /** For each call so far, the number of its reply. */
  readonly roundOfCall: number[] = [];
  #rounds = 0;

  constructor(private readonly line: Line, private readonly stop: AbortSignal) {
    ({ name: this.name, label: this.label } = line.model);
  }

  async complete(...[body, options]: Parameters<Model["complete"]>): ReturnType<Model["complete"]> {
    const once = async (): ReturnType<Model["complete"]> => {
      const started = performance.now();
      const reply = await this.line.model.complete(body, options);
      this.ms += performance.now() - started;
      this.written ??= reply.calls.map((call) => ({ name: call.name ?? "", arguments: call.arguments }));
      this.roundOfCall.push(...reply.calls.map(() => this.#rounds));
      this.#rounds++;
      return reply;
    };
    // A server that cannot parse a call answers 500. A retry would give the model a second chance.
    const mayRetry = async ({ status }: ModelError): Promise<boolean> => {
      if (status !== 500 || !(options?.watcher instanceof Tape)) return true;
      await options.watcher.settle();
      return (await brokenIn(options.watcher.rows))?.antipattern_id !== "TOOL_PARSER_ERROR";
    };
    try {
      return await this.line.pacer.send(once, { mayRetry, signal: this.written ? undefined : this.stop });
    } catch (error) {
      if (error instanceof ModelError) this.failure = error;
      throw error;
    }
  }
}
