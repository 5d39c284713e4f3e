import { LRUCache } from "lru-cache";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { ObservedTask, TASK_REQUESTS } from "../../mcp/tasks/observed.ts";
import { handleIn } from "../../mcp/tasks/protocol.ts";
import { outcomeOf, resultText } from "../../trace/mcp-messages.ts";
import { announcedTasks } from "../../trace/task-calls.ts";
import { lacksBody, paramsOf, serverOf, type TimedRow } from "./timed-row.ts";
import type { Sent } from "./turn.ts";

const MAX_TASKS = 2000;
const MAX_UNANSWERED = 8;
/** A server's advice to poll more rarely than this keeps no turn open for longer. */
const MAX_POLL_MS = 10 * 60_000;

/** A task, and the rows that followed it. */
export class FollowedTask extends ObservedTask {
  polls = 0;
  /** The latest request about it, up to the one that ended it. */
  last?: TimedRow;
  /** Its end may be in a body that the capture does not hold. */
  unseen = false;
  sent?: Sent;
  /** Requests whose replies may still come on another stream. */
  readonly unanswered: TimedRow[] = [];

  constructor(readonly taskId: string) {
    super();
  }
}

/** Makes one call of a task: its `Sent` gets the final reply, and lasts until that came. */
export class Tasks {
  readonly #known = new LRUCache<string, FollowedTask>({ max: MAX_TASKS * 2 });

  constructor(private readonly replyTo: (timed: TimedRow) => JsonObject | undefined) {}

  /** Takes any MCP row but a call. */
  take(timed: TimedRow): void {
    const { event, pending } = timed;
    if (TASK_REQUESTS.includes(event)) {
      const task = this.#named(timed, paramsOf(timed).taskId);
      if (!task || task.ending) return;
      if (!pending && (event === "tasks/get" || event === "tasks/result")) task.polls++;
      if (!task.cancelledByClient && !task.gone) task.last = timed;
      task.unseen ||= !pending && lacksBody(timed);
      const reply = this.replyTo(timed);
      task.take(event, outcomeOf(timed.row.response?.status, reply));
      if (!reply && task.unanswered.push(timed) > MAX_UNANSWERED) task.unanswered.shift();
      return this.#apply(task);
    }
    const listened = event === "subscriptions/listen" ? asObject(paramsOf(timed).notifications).taskIds : [];
    for (const task of asArray(listened).flatMap((id) => this.#named(timed, id) ?? [])) {
      task.unseen = pending || lacksBody(timed);
    }
    for (const announced of announcedTasks(timed.row)) {
      const task = this.#named(timed, announced.taskId);
      task?.see(announced);
      if (task) this.#apply(task);
    }
  }

  /** Gives a call its reply, as far as the rows so far show it. It may be asked again. */
  settle(sent: Sent): void {
    if (!sent.task) {
      sent.reply ??= this.replyTo(sent);
      const handle = handleIn(sent.reply?.result);
      if (!handle) return;
      sent.task = this.#named(sent, handle.taskId, true)!;
      sent.task.sent = sent;
      if (sent.task.status === undefined) sent.task.see(handle);
    }
    const { task } = sent;
    for (const timed of [...task.unanswered]) {
      const reply = this.replyTo(timed);
      if (!reply) continue;
      task.unanswered.splice(task.unanswered.indexOf(timed), 1);
      task.take(timed.event, outcomeOf(timed.row.response?.status, reply));
    }
    this.#apply(task);
  }

  #apply({ sent, ending, last, status, gone }: FollowedTask): void {
    if (!sent) return;
    sent.reply = ending;
    sent.pending = !ending && last?.pending === true;
    if (last && last.end > sent.end) sent.end = last.end;
    const error = ending?.result?.isError === true
      ? resultText(ending.result)
      : asString(ending?.error?.message);
    if (error !== undefined || gone !== undefined || status === "failed" || status === "cancelled") {
      sent.row = { ...sent.row, outcome: "error", error };
    }
  }

  /** Two sessions may use the same id, and a client may come back for its task in a new session. */
  #named({ row }: TimedRow, taskId: unknown, isNew = false): FollowedTask | undefined {
    if (typeof taskId !== "string") return;
    const onServer = JSON.stringify([row.scope, serverOf(row), taskId]);
    const inSession = `${onServer} ${row.debug?.session_id}`;
    const known = this.#known.get(inSession) ?? this.#known.get(onServer);
    if (known && !(isNew && known.sent)) return known;
    const task = new FollowedTask(taskId);
    this.#known.set(inSession, task).set(onServer, task);
    return task;
  }
}

/** From when the client's silence about a call counts. It was told to wait between polls. */
export function quietSince({ end, task }: Sent): number {
  return task && !task.isOver ? end + Math.min(task.pollMs ?? 0, MAX_POLL_MS) : end;
}
