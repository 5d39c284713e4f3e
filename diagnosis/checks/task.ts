import { asObject, asString } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { TASKS_EXTENSION, taskSupportOf } from "../../mcp/tasks/protocol.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { cite, type Finding } from "../finding.ts";
import { isFailure } from "../signs/failures.ts";
import type { ListedTool } from "../signs/names.ts";
import { refusalOf } from "../turns/refusals.ts";
import { paramsOf, secondsOf } from "../turns/timed-row.ts";
import { placesOf, type Sent, type Turn } from "../turns/turn.ts";
import { coverageIn } from "./deliver.ts";
import type { TrackedCall } from "./tracked-call.ts";

const SAYS_TASK_NEEDED = /requires? task|task\b.{0,40}\brequired|only as a task/i;

/** Why a call that became a task gave no result. Undefined where it ended as a plain call would. */
export function taskFailure(sent: Sent): Finding | undefined {
  const { task, row } = sent;
  if (!task || task.ending?.result) return;
  const { status, last, polls, gone, ending } = task;
  const found = (id: AntipatternId, what: string, fix?: string): Finding => ({
    id,
    detail: `${row.tool} ran as a task, ${what}`,
    places: placesOf(sent),
    ...fix && { fix },
  });
  const reason = asString(ending?.error?.message) ?? task.statusMessage;
  const said = reason ? `: ${cite(reason, 300)}.` : ".";
  const after = `after ${secondsOf(sent)}`;
  if ((task.cancelledWhile ?? status) === "input_required" && !ending && !gone) {
    return found("INPUT_NOT_GIVEN", "which asked for input, and the client gave none.");
  }
  if (task.cancelledByClient) {
    const fix = "Unless a person stopped it, raise the client's timeout above the time that the task needs.";
    return found("TASK_CANCELLED", `and the client cancelled it ${after}.`, fix);
  }
  if (status === "cancelled") return found("TASK_CANCELLED", `and the server cancelled it${said}`);
  if (ending || status === "failed") return found("TASK_FAILED", `which failed${said}`);
  if (gone !== undefined) {
    const isDue = sent.end - sent.start >= (task.ttlMs ?? Infinity) || /expire/i.test(gone);
    const kept = task.ttlMs === undefined ? "" : ` It was to be kept for ${task.ttlMs / 1000} s.`;
    const fix = isDue
      ? undefined
      : "Keep tasks in a store that all the server's instances share and that outlasts a restart, and poll with the session and credentials of the call.";
    return found("TASK_EXPIRED", `and ${after} the server did not have it: ${cite(gone)}.${kept}`, fix);
  }
  if (!last) return found("TASK_NOT_POLLED", "and the client never asked for its status or result.");
  const refusal = last.row.outcome === "error" ? refusalOf(last) : undefined;
  if (refusal) return refusal;
  if (last.row.outcome === "error" && last.row.cut !== "client_closed" && last.row.cut !== "cancelled") {
    const id = (last.row.response?.status ?? 200) > 400
      ? "SERVER_HTTP_ERROR"
      : last.row.cut
      ? "REPLY_BROKEN"
      : "MCP_ERROR";
    const fix =
      `Find in the server's log why ${last.event} failed, and have the client poll again after an error.`;
    return found(id, `and the client's last ${last.event} failed: ${cite(last.row.error)}.`, fix);
  }
  if (status === "completed" && last.event !== "tasks/result") {
    return task.isExtension
      ? found(
        "RESULT_MALFORMED",
        "which completed with no result.",
        'Put the result in the "result" of tasks/get.',
      )
      : found("TASK_NOT_POLLED", "which completed, and the client never sent tasks/result.");
  }
  const waited = polls > 0 ? `at the last of ${plural(polls, "poll")}, ${after}` : "when the capture ended";
  return found("TOOL_TIMEOUT", `which had given no result ${waited}.`);
}

/** The server refused a plain call of a tool that runs only as a task. */
export function taskRequired(sent: Sent, listed: ListedTool | undefined): Finding | undefined {
  const { row, reply, place, task } = sent;
  if (task || !reply || paramsOf(sent).task !== undefined) return;
  const { code, data } = asObject(reply.error);
  const isRefused = code === -32021
    ? JSON.stringify(data ?? "").includes(TASKS_EXTENSION)
    : taskSupportOf(listed) === "required" && (code === -32601 || SAYS_TASK_NEEDED.test(row.error ?? ""));
  if (!isRefused) return;
  const detail = `${row.tool} runs only as a task, and the client made a plain call: ${
    cite(row.error, 300)
  }.`;
  return { id: "TASK_REQUIRED", detail, places: [place] };
}

/** The model was told of the task in place of its result. That is sound where the result follows later in the turn. */
export function handleAsResult(
  { steps }: Turn,
  { sent, message, next, result }: TrackedCall,
): Finding | undefined {
  const task = sent?.task;
  if (!task || !message || !next) return;
  const holdsResult = (text: string): boolean => result !== undefined && coverageIn(result, text) === "whole";
  const hadEnded = task.isOver && !(sent.end > next.exchange.start);
  if (hadEnded && (!result || holdsResult(message.text))) return;
  const coped = result?.isError !== true &&
    steps.slice(steps.indexOf(next) + 1).some(({ exchange }) =>
      exchange.round.messages.some(({ role, text }) => role !== "assistant" && holdsResult(text))
    );
  // A client's own error may name the task too.
  const isError = isFailure(message) || /\btime[ds]? ?out/i.test(message.text);
  const isHandle = message.text.includes(task.taskId) && (!isError || /["']task_?id["']/i.test(message.text));
  if (!isHandle && !coped) return;
  const detail = `${sent.row.tool} ran as a task, and in place of its result the model got ${
    cite(message.text, 120)
  }.`;
  return { id: "TASK_HANDLE_AS_RESULT", detail, places: [sent.place, next.exchange.place], coped };
}
