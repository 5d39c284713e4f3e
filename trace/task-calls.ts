import { asObject, asString, type JsonObject } from "../base/json.ts";
import { ObservedTask, TASK_NOTIFICATIONS, TASK_REQUESTS } from "../mcp/tasks/observed.ts";
import { messagesIn, outcomeOf } from "./mcp-messages.ts";
import type { Row } from "./row.ts";

const MAX_OPEN = 10_000;

/** The tasks that a row announces to the client, on a stream or as a line of stdio. */
export function announcedTasks({ request, response }: Row): JsonObject[] {
  return [request?.body, response?.body].filter((body) => body?.includes('"notifications/tasks')).flatMap(
    messagesIn,
  )
    .filter(({ method }) => TASK_NOTIFICATIONS.includes(method as string)).map(({ params }) =>
      asObject(params)
    );
}

export function mayBeAboutTask(row: Row): boolean {
  return TASK_REQUESTS.includes(row.event) || announcedTasks(row).length > 0;
}

/** Calls that became tasks, until later rows show how each one ended. */
export class TaskCalls<Call> {
  readonly #open = new Map<string, { call: Call; task: ObservedTask }>();

  /** Those that have no result or error so far. */
  get open(): { call: Call; task: ObservedTask }[] {
    return [...this.#open.values()];
  }

  begin(handle: JsonObject & { taskId: string }, call: Call): void {
    const task = new ObservedTask();
    task.see(handle);
    this.#open.set(handle.taskId, { call, task });
    if (this.#open.size > MAX_OPEN) this.#open.delete(this.#open.keys().next().value!);
  }

  /** The calls that this row has news of. */
  take(row: Row): { call: Call; task: ObservedTask }[] {
    if (this.#open.size === 0) return [];
    const ids = announcedTasks(row).map((task) => {
      this.#open.get(task.taskId as string)?.task.see(task);
      return asString(task.taskId);
    });
    const request = TASK_REQUESTS.includes(row.event) && messagesIn(row.request?.body)[0];
    if (request) {
      const taskId = asString(asObject(request.params).taskId) ?? "";
      const reply = messagesIn(row.response?.body).find(({ id, method }) => id === request.id && !method);
      this.#open.get(taskId)?.task.take(row.event, outcomeOf(row.response?.status, reply));
      ids.push(taskId);
    }
    return [...new Set(ids)].flatMap((id = "") => {
      const known = this.#open.get(id);
      if (known?.task.ending) this.#open.delete(id);
      return known ?? [];
    });
  }
}
