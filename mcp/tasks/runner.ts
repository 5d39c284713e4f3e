import type { JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import { CODE, invalidParams, optionalObject, RpcError } from "../jsonrpc.ts";
import { callTool, resolveChat } from "../methods/tools.ts";
import { isStateless } from "../revisions.ts";
import { declaresExtension, taskSupportOf } from "./protocol.ts";
import { handleOf, requireExtension } from "./shapes.ts";
import type { TaskStore } from "./store.ts";
import { TaskCall } from "./task-call.ts";

const MAX_RUNNING = 1000;

/** Decides which calls become tasks, and holds those whose handlers run on this instance. */
export class TaskRunner {
  readonly #running = new Set<TaskCall>();

  constructor(readonly store: TaskStore) {}

  async call(call: Call): Promise<JsonObject> {
    const { params, revision } = call;
    const tool = call.served.tools.get(params.name as string);
    if (!tool) return await callTool(call);
    call.chat ??= await resolveChat(call);
    const [name, support] = [quote(tool.definition.name), taskSupportOf(tool.definition)];
    if (isStateless(revision)) {
      if (support === "required") requireExtension(call, `The tool ${name} runs only as a task, so it`);
      return await (support && declaresExtension(call.capabilities) ? this.#start(call) : callTool(call));
    }
    if (revision === "2025-11-25" && params.task != null) {
      if (support) return await this.#start(call, askedTtl(params));
      throw new RpcError(
        CODE.methodNotFound,
        `The tool ${name} cannot run as a task. Call it without "task".`,
      );
    }
    if (support !== "required") return await callTool(call);
    throw new RpcError(
      CODE.methodNotFound,
      `The tool ${name} runs only as a task. Call it with "task": {} under revision 2025-11-25.`,
    );
  }

  /** Cancels the tasks of a session that has ended, which nobody can read any more. */
  abandon(channel: string): void {
    for (const running of this.#running) {
      if (running.link.channel === channel) running.stop({ status: "cancelled" });
    }
  }

  /** Other instances would otherwise report these as working until they expire. */
  async close(): Promise<void> {
    const error = { code: CODE.internal, message: "The server shut down before the task ended." };
    const ending = { status: "failed", statusMessage: error.message, error } as const;
    await Promise.all([...this.#running].map((running) => running.stop(ending)));
  }

  async #start(call: Call, ttlMs?: number): Promise<JsonObject> {
    call.signal.throwIfAborted();
    if (this.#running.size >= MAX_RUNNING) {
      throw new RpcError(
        CODE.internal,
        `${MAX_RUNNING} tasks are running, which is the limit. Try again later.`,
      );
    }
    const running = new TaskCall(call, this.store, ttlMs);
    this.#running.add(running);
    running.ended.then(() => this.#running.delete(running));
    return handleOf(call, await running.run());
  }
}

function askedTtl(params: JsonObject): number | undefined {
  const { ttl } = optionalObject(params, "task");
  if (ttl == null) return;
  if (typeof ttl === "number" && ttl > 0) return Math.ceil(ttl);
  throw invalidParams(`"task.ttl" must be a positive number of milliseconds, but it is ${quote(ttl)}.`);
}
