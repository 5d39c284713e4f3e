import { asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { isFinal, pollIntervalOf, RELATED_TASK } from "./protocol.ts";

/** The requests that name a task in `params.taskId`. */
export const TASK_REQUESTS = ["tasks/get", "tasks/result", "tasks/cancel", "tasks/update"];
export const TASK_NOTIFICATIONS = ["notifications/tasks", "notifications/tasks/status"];

const IS_GONE =
  /\btask\b.{0,120}\b(?:not found|expired|does not exist)|\b(?:unknown|no such|invalid|expired) task/i;
const HAS_NO_RESULT = /\btask\b.{0,120}\b(?:cancell?ed|no result)/i;

type Ending = { result?: JsonObject; error?: JsonObject };

/** What captured messages show of one task, in either form. */
export class ObservedTask {
  status?: string;
  statusMessage?: string;
  pollMs?: number;
  ttlMs?: number;
  /** It has the form of the extension, whose polls carry the result. */
  isExtension = false;
  /** What the call would have given without a task. */
  ending?: Ending;
  /** The error with which the server denied having it. */
  gone?: string;
  /** The client asked to cancel it before it had ended. */
  cancelledByClient = false;
  /** Its status before that. */
  cancelledWhile?: string;

  /** The client has nothing more to wait for. */
  get isOver(): boolean {
    return this.ending !== undefined || this.gone !== undefined || this.cancelledByClient ||
      isFinal(this.status);
  }

  /** Takes the task as a handle, a poll or a notification shows it. */
  see(task: JsonObject): void {
    if (this.ending || (isFinal(this.status) && !isFinal(task.status))) return;
    const { status, result, error } = task;
    const ttl = task.ttlMs ?? task.ttl;
    this.status = asString(status) ?? this.status;
    this.statusMessage = asString(task.statusMessage);
    this.pollMs = pollIntervalOf(task) ?? this.pollMs;
    this.isExtension ||= "ttlMs" in task;
    if (typeof ttl === "number") this.ttlMs = ttl;
    if (status === "failed" && isObject(error)) this.ending = { error };
    else if ((status === "completed" || status === "failed") && isObject(result)) this.ending = { result };
  }

  /** Takes one of `TASK_REQUESTS`, with its reply where that is known. */
  take(method: string, { result, error }: Ending): void {
    if (this.ending) return;
    if (method === "tasks/cancel" && !this.isOver) {
      [this.cancelledByClient, this.cancelledWhile] = [true, this.status];
    }
    if (method !== "tasks/get" && method !== "tasks/result") return;
    if (result && method === "tasks/get") this.see(result);
    else if (result) this.ending = { result: withoutTaskId(result) };
    else if (error) this.#refused(method, error);
  }

  /** An error of `tasks/result` is the call's own, unless it is about the task. */
  #refused(method: string, error: JsonObject): void {
    const message = asString(error.message) ?? "";
    if (IS_GONE.test(message) && !(method === "tasks/result" && this.status === "failed")) {
      this.gone = message;
    } else if (method === "tasks/get") this.gone ??= error.code === -32602 ? message : undefined;
    else if (this.status === "cancelled") return;
    else if (!HAS_NO_RESULT.test(message)) this.ending = { error };
    else if (/cancel/i.test(message) && !isFinal(this.status)) this.status = "cancelled";
  }
}

function withoutTaskId({ _meta, ...result }: JsonObject): JsonObject {
  const { [RELATED_TASK]: _, ...meta } = asObject(_meta);
  return Object.keys(meta).length > 0 ? { ...result, _meta: meta } : result;
}
