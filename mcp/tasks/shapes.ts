// A stored task on the wire, in the form of the caller's revision.
import type { JsonObject } from "../../base/json.ts";
import type { Call } from "../call.ts";
import { CODE, RpcError } from "../jsonrpc.ts";
import { isStateless } from "../revisions.ts";
import { declaresExtension, TASKS_EXTENSION, WITH_EXTENSION } from "./protocol.ts";
import type { StoredTask } from "./store.ts";

/** What `tools/call` answers with. */
export function handleOf(call: Call, task: StoredTask): JsonObject {
  const shown = showTask(call, task);
  return isStateless(call.revision) ? { resultType: "task", ...shown } : { task: shown };
}

export function showTask({ revision }: Call, task: StoredTask): JsonObject {
  const { taskId, status, statusMessage, ttlMs, pollMs, result, error } = task;
  const common = {
    taskId,
    status,
    statusMessage,
    createdAt: new Date(task.createdAt).toISOString(),
    lastUpdatedAt: new Date(task.updatedAt).toISOString(),
  };
  if (!isStateless(revision)) return { ...common, ttl: ttlMs, pollInterval: pollMs };
  const inputRequests = status === "input_required" ? task.questions : undefined;
  return { ...common, ttlMs, pollIntervalMs: pollMs, inputRequests, result, error };
}

export function requireExtension({ revision, capabilities }: Call, what: string): void {
  if (!isStateless(revision) || declaresExtension(capabilities)) return;
  const message = `${what} needs a client that declares the extension ${TASKS_EXTENSION}.`;
  throw new RpcError(CODE.missingCapability, message, 400, { requiredCapabilities: WITH_EXTENSION });
}
