import { sleep } from "../../../base/sleep.ts";
import { quote } from "../../../base/text.ts";
import type { CallContext, ToolDefinition } from "../../../mcp/catalog.ts";
import { asObject } from "../../../base/json.ts";
import { taskSupportOf } from "../../../mcp/tasks/protocol.ts";
import type { Rule } from "./schema.ts";

/** Hands out the task, where the call is one, and takes the rule's time. A plain call waits just as long. */
export async function playTask({ task: script = {} }: Rule, { task, signal }: CallContext): Promise<void> {
  const { ms = 0, cancelled, ...options } = script;
  await task?.start(options);
  if (ms > 0) await sleep(ms, signal);
  if (cancelled === undefined) return;
  await task?.cancel(cancelled);
  throw new Error(cancelled);
}

/** A tool that a rule runs as a task has to say so, or no client would ask for one. */
export function withTaskSupport(
  definition: ToolDefinition,
  rules: readonly Rule[] | undefined,
  warn: (message: string) => void,
): ToolDefinition {
  if (!rules?.some((rule) => rule.task)) return definition;
  const execution = { taskSupport: "optional", ...asObject(definition.execution) };
  if (!taskSupportOf({ execution })) {
    warn(
      `The taskSupport of ${quote(definition.name)} is ${
        quote(execution.taskSupport)
      }, so the "task" of its rules only delays the answer.`,
    );
  }
  return { ...definition, execution };
}
