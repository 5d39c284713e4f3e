// What both forms of tasks share: that of 2025-11-25, and the extension of the stateless revisions.
import { asArray, asObject, asString, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { isStateless } from "../revisions.ts";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
export const RELATED_TASK = "io.modelcontextprotocol/related-task";
/** How either side declares the extension. */
export const WITH_EXTENSION = { extensions: { [TASKS_EXTENSION]: {} } };

export type TaskStatus = "working" | "input_required" | "completed" | "failed" | "cancelled";

export function isFinal(status: unknown): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/** Undefined for a tool that never runs as a task. */
export function taskSupportOf(definition: unknown): "optional" | "required" | undefined {
  const support = asObject(asObject(definition).execution).taskSupport;
  return support === "optional" || support === "required" ? support : undefined;
}

/** What a server with tasks adds to its capabilities. */
export function taskCapabilities(revision: string): JsonObject {
  if (isStateless(revision)) return WITH_EXTENSION;
  return revision === "2025-11-25"
    ? { tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } }
    : {};
}

export function declaresExtension(capabilities: JsonObject): boolean {
  return isObject(valueAt(capabilities, ["extensions", TASKS_EXTENSION]));
}

/** The task that a `tools/call` gave in place of its result. */
export function handleIn(result: unknown): JsonObject & { taskId: string } | undefined {
  if (!isObject(result) || (result.resultType !== "task" && asArray(result.content).length > 0)) return;
  const task = result.resultType === "task" && "taskId" in result ? result : result.task;
  if (!isObject(task) || !asString(task.taskId) || !asString(task.status)) return;
  return task as JsonObject & { taskId: string };
}

export function pollIntervalOf({ pollIntervalMs, pollInterval }: JsonObject): number | undefined {
  const ms = pollIntervalMs ?? pollInterval;
  return typeof ms === "number" ? ms : undefined;
}
