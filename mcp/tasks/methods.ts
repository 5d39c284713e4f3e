// The server's methods for tasks. A server whose tools and callers use none does not load this file.
import { reasonOf } from "../../base/errors.ts";
import { asArray, asObject, type JsonObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import { CODE, invalidParams, optionalObject, requireString, RpcError } from "../jsonrpc.ts";
import { answerProblem } from "../questions.ts";
import { isStateless, META } from "../revisions.ts";
import { isFinal, RELATED_TASK } from "./protocol.ts";
import { TaskRunner } from "./runner.ts";
import { requireExtension, showTask } from "./shapes.ts";
import { type StoredTask, TaskStore } from "./store.ts";

const PAGE_SIZE = 100;
const MAX_LISTENED = 100;

export function callToolOrTask(call: Call): Promise<JsonObject> {
  return runnerOf(call).call(call);
}

export async function getTask(call: Call): Promise<JsonObject> {
  return showTask(call, await namedTask(call));
}

export async function cancelTask(call: Call): Promise<JsonObject> {
  const before = await namedTask(call);
  const statusMessage = "The client cancelled the task.";
  const task = await runnerOf(call).store.change(before, () => ({ status: "cancelled", statusMessage }));
  if (isStateless(call.revision)) return {};
  if (!isFinal(before.status) && task.status === "cancelled") return showTask(call, task);
  throw invalidParams(`Cannot cancel the task: its status is ${task.status} already.`);
}

/** Answers to questions that are not open are ignored, as the extension asks. */
export async function updateTask(call: Call): Promise<JsonObject> {
  const task = await namedTask(call);
  const responses = optionalObject(call.params, "inputResponses");
  const answers: StoredTask["answers"] = {};
  for (const [key, question] of Object.entries(task.questions)) {
    const result = valueAt(responses, [key]);
    if (result === undefined) continue;
    const problem = answerProblem(question, result);
    if (problem) {
      throw invalidParams(`inputResponses.${key} is not a result of ${question.method}: it ${problem}.`);
    }
    answers[key] = { result: asObject(result) };
  }
  await keepAnswers(call, task, answers);
  return {};
}

/** Waits for the task's end. Meanwhile it carries the task's questions to the client. */
export async function taskResult(call: Call): Promise<JsonObject> {
  const { taskId } = await namedTask(call);
  const asked = new Set<string>();
  for await (const task of runnerOf(call).store.watch(call, taskId, call.signal)) {
    const { status, statusMessage = "", result, error } = task;
    if (error) throw new RpcError(error.code, error.message, 200, error.data);
    if (result) return relatedTo(task, result);
    if (status === "cancelled") {
      throw invalidParams(`The task was cancelled, and has no result. ${statusMessage}`.trim());
    }
    for (const [key, { method, params = {} }] of Object.entries(task.questions)) {
      if (asked.size === asked.add(key).size) continue;
      call.ask({ result: { method, params: relatedTo(task, params) } })
        .catch((error) =>
          call.over ? undefined : { error: { code: CODE.internal, message: reasonOf(error) } }
        )
        .then((answer) => answer && keepAnswers(call, task, { [key]: answer }))
        .catch((error) => call.abort(RpcError.from(error).replyTo(call.request.id)));
    }
  }
  throw call.signal.reason;
}

/** The cursor is the id of the last task shown, so that a page does not shift when earlier tasks expire. */
export async function listTasks(call: Call): Promise<JsonObject> {
  requireTasks(call);
  const { store } = runnerOf(call);
  const { cursor } = call.params;
  const all = await store.list(call);
  const start = all.indexOf(cursor as string) + 1;
  if (cursor && start === 0) {
    throw invalidParams(`Invalid cursor ${quote(cursor)}. List the tasks from the start.`);
  }
  const ids = all.slice(start, start + (call.server.settings.pageSize ?? PAGE_SIZE));
  const tasks = await ownTasks(call, ids);
  return {
    tasks: tasks.map((task) => showTask(call, task)),
    nextCursor: start + ids.length < all.length ? ids.at(-1) : undefined,
  };
}

/** `subscriptions/listen` with `taskIds`. Each task is sent as it stands, and then at each change. */
export async function listenToTasks(call: Call): Promise<JsonObject> {
  requireExtension(call, "Listening to tasks");
  const asked = asArray(valueAt(call.params, ["notifications", "taskIds"])).filter((id) =>
    typeof id === "string"
  );
  if (asked.length > MAX_LISTENED) {
    throw invalidParams(`"taskIds" is over the limit of ${MAX_LISTENED} tasks.`);
  }
  const taskIds = (await ownTasks(call, [...new Set(asked)])).map(({ taskId }) => taskId);
  const listening = call.server.changes.listen(call, { taskIds });
  // A task that has expired sends nothing more.
  for (const taskId of taskIds) announce(call, taskId).catch(() => {});
  return await listening;
}

async function announce(call: Call, taskId: string): Promise<void> {
  let last: string | undefined;
  for await (const task of runnerOf(call).store.watch(call, taskId, call.signal)) {
    const params = { _meta: { [META.subscription]: call.request.id }, ...showTask(call, task) };
    if (last !== (last = JSON.stringify(params))) call.notify("notifications/tasks", params);
    if (isFinal(task.status) || call.over) return;
  }
}

function runnerOf({ server }: Call): TaskRunner {
  return server.tasks ??= new TaskRunner(new TaskStore(server.state, server.now));
}

/** A task outlasts a reload that takes its tool away. */
function requireTasks({ served, server, request, revision }: Call): void {
  if (served.hasTasks || server.tasks) return;
  const message = `Method not found: ${quote(request.method)}. No tool of this server runs as a task.`;
  throw new RpcError(CODE.methodNotFound, message, isStateless(revision) ? 404 : 200);
}

function namedTask(call: Call): Promise<StoredTask> {
  requireTasks(call);
  requireExtension(call, call.request.method);
  return runnerOf(call).store.find(call, requireString(call.params, "taskId"));
}

async function ownTasks(call: Call, ids: string[]): Promise<StoredTask[]> {
  const found = ids.map((id) =>
    runnerOf(call).store.find(call, id).catch((error) =>
      error instanceof RpcError ? [] : Promise.reject(error)
    )
  );
  return (await Promise.all(found)).flat();
}

function keepAnswers(call: Call, known: StoredTask, given: StoredTask["answers"]): Promise<StoredTask> {
  return runnerOf(call).store.change(known, (task) => {
    const open = Object.entries(task.questions).filter(([key]) => !Object.hasOwn(given, key));
    return {
      status: open.length > 0 ? "input_required" : "working",
      questions: Object.fromEntries(open),
      answers: { ...given, ...task.answers },
    };
  });
}

function relatedTo({ taskId }: StoredTask, fields: JsonObject): JsonObject {
  return { ...fields, _meta: { ...asObject(fields._meta), [RELATED_TASK]: { taskId } } };
}
