import { asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { sleep } from "../../base/sleep.ts";
import { oneLine, quote } from "../../base/text.ts";
import { ConnectionError, ServerError } from "../client/errors.ts";
import { type Link, within } from "../client/link.ts";
import { innerResult } from "../client/sealed.ts";
import { isFinal, pollIntervalOf } from "./protocol.ts";

const DEFAULT_POLL_MS = 1000;
const MIN_POLL_MS = 25;
/** A server that has stopped answering must not hold up the end of a command. */
const CANCEL_MS = 1000;

interface Channel {
  link: Link;
  /** It speaks the extension, and not the tasks of 2025-11-25. */
  stateless: boolean;
  timeoutMs: number;
  closed: AbortSignal;
  request(method: string, params: JsonObject): Promise<unknown>;
  /** Works while the connection is closing too. */
  cancel(taskId: string): Promise<unknown>;
}

/** The tasks that one connection waits for. */
export class AwaitedTasks {
  readonly #open = new Set<string>();

  constructor(private readonly channel: Channel) {}

  /** What the call would have given without a task. `began` is when it was sent, by `performance.now()`. */
  async resultOf(handle: JsonObject & { taskId: string }, began: number): Promise<unknown> {
    const { link, timeoutMs } = this.channel;
    const { taskId } = handle;
    const deadline = began + timeoutMs;
    const giveUp = new AbortController();
    this.#open.add(taskId);
    try {
      const polled = this.#poll(handle, deadline, giveUp.signal).then((result) => ({ result }));
      const done = await within(Math.max(0, deadline - performance.now()), polled);
      if (done) return done.result;
      throw new ConnectionError(
        "timeout",
        `Timed out: ${link.label} did not finish the task ${quote(taskId)} within ${timeoutMs / 1000} s.`,
        undefined,
        link.silenceHint,
      );
    } finally {
      giveUp.abort();
      await this.#cancel(taskId);
    }
  }

  /** Undefined where there is nothing to wait for. */
  cancelAll(): Promise<unknown> | undefined {
    return this.#open.size > 0 ? Promise.all([...this.#open].map((id) => this.#cancel(id))) : undefined;
  }

  async #poll(
    handle: JsonObject & { taskId: string },
    deadline: number,
    giveUp: AbortSignal,
  ): Promise<unknown> {
    const { request, stateless, closed } = this.channel;
    const { taskId } = handle;
    let interval = pollIntervalOf(handle) ?? DEFAULT_POLL_MS;
    while (true) {
      const task = asObject(await request("tasks/get", { taskId }));
      const { status, inputRequests } = task;
      giveUp.throwIfAborted();
      if (isFinal(status)) {
        this.#open.delete(taskId);
        return await this.#ending(taskId, task);
      }
      if (status === "input_required") {
        // The client has nobody to put questions to. In 2025-11-25 it has to hear them to refuse them.
        if (stateless) return { resultType: status, inputRequests };
        const result = await request("tasks/result", { taskId });
        this.#open.delete(taskId);
        return result;
      }
      if (status !== "working") throw this.#unreadable(`a task whose status is ${quote(status)}`);
      interval = pollIntervalOf(task) ?? interval;
      // A long interval must not outlast the time that is left.
      const wait = Math.min(interval, (deadline - performance.now()) / 2);
      await sleep(Math.max(MIN_POLL_MS, wait), AbortSignal.any([giveUp, closed]));
    }
  }

  async #ending(taskId: string, task: JsonObject): Promise<unknown> {
    const { link, request, stateless } = this.channel;
    const { status, error } = task;
    const said = asString(task.statusMessage);
    if (status === "failed" && isObject(error)) throw new ServerError(link.label, "tools/call", error);
    if (status === "cancelled" || (stateless && status === "failed")) {
      const message = `The task ${status === "failed" ? "failed" : "was cancelled"}`;
      throw new ServerError(link.label, "tools/call", {
        message: said ? `${message}: ${oneLine(said, 500)}` : `${message}.`,
      });
    }
    if (!stateless) return await request("tasks/result", { taskId });
    if (!isObject(task.result)) throw this.#unreadable("a completed task that has no result");
    return innerResult(task);
  }

  #unreadable(what: string): ConnectionError {
    return new ConnectionError("reply", `${this.channel.link.label} answered tasks/get with ${what}.`);
  }

  async #cancel(taskId: string): Promise<void> {
    if (this.#open.delete(taskId)) await within(CANCEL_MS, this.channel.cancel(taskId).catch(() => {}));
  }
}
