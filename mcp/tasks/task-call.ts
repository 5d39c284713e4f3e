import { asArray, asObject, asString, type JsonObject, spelled } from "../../base/json.ts";
import { sleep } from "../../base/sleep.ts";
import { clip, formatBytes, quote } from "../../base/text.ts";
import { Call } from "../call.ts";
import type { Question, TaskControl, TaskOptions } from "../catalog.ts";
import { CODE, RpcError, type RpcReply } from "../jsonrpc.ts";
import { callTool } from "../methods/tools.ts";
import { missingCapabilities } from "../questions.ts";
import { isStateless } from "../revisions.ts";
import { isFinal } from "./protocol.ts";
import type { StoredTask, TaskStore } from "./store.ts";

/** Results share the store with sessions and scenarios, which one task must not push out. */
const MAX_RESULT_LENGTH = 4 * 2 ** 20;

/** A tool call that outlives its request. Until the task has started, it acts through that request. */
export class TaskCall extends Call {
  override readonly notes: JsonObject;
  readonly task: TaskControl = {
    start: async (options) => void await this.#start(options),
    cancel: (statusMessage) => this.stop({ status: "cancelled", statusMessage }),
  };
  readonly #started = Promise.withResolvers<StoredTask>();
  #stored?: Promise<StoredTask>;
  #asked = 0;

  constructor(
    private readonly outer: Call,
    private readonly store: TaskStore,
    private readonly ttlMs?: number,
  ) {
    super(outer.server, outer.request, outer.peer, outer.link);
    this.notes = outer.notes;
    this.served = outer.served;
    this.chat = outer.chat;
  }

  /** Resolves once the task is in the store. The handler goes on. */
  run(): Promise<StoredTask> {
    this.outer.signal.addEventListener("abort", () => this.stop({ status: "cancelled" }));
    callTool(this).then(
      (result) => this.#finish({ result }),
      (error) => this.#stored ? this.#finish(RpcError.from(error).replyTo(null)) : Promise.reject(error),
    ).catch(this.#started.reject).finally(() => this.end(undefined));
    return this.#started.promise;
  }

  /** Ends the task while its handler is still at work. */
  async stop(ending: Partial<StoredTask>): Promise<void> {
    const stored = this.#stored;
    this.abort();
    // Where the store fails, the task expires as it stands.
    await stored?.then((task) => this.store.change(task, () => ending)).catch(() => {});
  }

  override notify(method: string, params: JsonObject): void {
    this.outer.notify(method, params);
  }

  override disconnect(): void {
    if (!this.outer.over) this.outer.disconnect();
  }

  override async ask<Key extends string>(questions: Record<Key, Question>): Promise<Record<Key, JsonObject>> {
    if (!this.#stored) return await this.outer.ask(questions);
    const entries = Object.entries<Question>(questions);
    const missing = missingCapabilities(this.capabilities, entries);
    if (missing) throw new Error(`This needs the client capabilities ${quote(missing, 200)}.`);
    // A key is never used twice in one task.
    const keyed = entries.map(([name, question]) => ({ name, question, key: `${name}-${++this.#asked}` }));
    const open = Object.fromEntries(keyed.map(({ key, question }) => [key, question]));
    const { taskId } = await this.store.change(await this.#stored, (task) => {
      const questions = { ...task.questions, ...open };
      return { status: Object.keys(questions).length > 0 ? "input_required" : "working", questions };
    });
    for await (const { answers } of this.store.watch(this, taskId, this.signal)) {
      const error = keyed.map(({ key }) => answers[key]?.error).find(Boolean);
      if (error) throw new Error(spelled(error.message));
      if (keyed.some(({ key }) => !answers[key])) continue;
      return Object.fromEntries(keyed.map(({ name, key }) => [name, answers[key]!.result])) as Record<
        Key,
        JsonObject
      >;
    }
    throw this.signal.reason;
  }

  #start(options: TaskOptions = {}): Promise<StoredTask> {
    this.signal.throwIfAborted();
    if (this.#stored) return this.#stored;
    this.#stored = this.store.create(this, { ...options, ttlMs: options.ttlMs ?? this.ttlMs });
    this.#started.resolve(this.#stored);
    this.#stored.then((task) => this.#untilEnded(task)).catch(() => {}).finally(() => this.abort());
    return this.#stored;
  }

  /** Any instance may cancel the task. A store that fails for a moment does not end it. */
  async #untilEnded(task: StoredTask): Promise<void> {
    const watching = new AbortController();
    this.ended.then(() => watching.abort());
    try {
      for await (const { status } of this.store.watch(this, task.taskId, watching.signal)) {
        if (isFinal(status)) return;
      }
    } catch (error) {
      if (error instanceof RpcError) return;
      await sleep(task.ttlMs, watching.signal);
    }
  }

  async #finish({ result, error }: Pick<RpcReply, "result" | "error">): Promise<void> {
    const task = await this.#start();
    if (JSON.stringify([result, error]).length > MAX_RESULT_LENGTH) {
      const message = `The task's result is over the limit of ${formatBytes(MAX_RESULT_LENGTH)}.`;
      [result, error] = [undefined, { code: CODE.internal, message }];
    }
    const isStatelessCall = isStateless(this.revision);
    // In the extension, a tool's own error is a result like any other.
    const failed = error !== undefined || (result?.isError === true && !isStatelessCall);
    const reason = error?.message ?? asString(asObject(asArray(result?.content)[0]).text);
    await this.store.change(task, () => ({
      status: failed ? "failed" : "completed",
      statusMessage: failed && reason ? clip(reason, 500) : undefined,
      result: result && isStatelessCall ? { resultType: "complete", ...result } : result,
      error,
      answers: {},
    }));
  }
}
