import { UserError } from "../base/errors.ts";
import { parseDataFile } from "../base/data-file.ts";
import { notingDigits, withDigits } from "../base/exact-json.ts";
import { asString, formatPath } from "../base/json.ts";
import { didYouMean, quote } from "../base/text.ts";
import { ARGUMENTS_PATTERN, matches } from "../mock/server/match.ts";
import type { Rows } from "../store/store.ts";
import type { Row } from "../trace/row.ts";
import type { ObservedTask } from "../mcp/tasks/observed.ts";
import { handleIn } from "../mcp/tasks/protocol.ts";
import { isEmptyPayload, messagesIn, payloadOf, resultText } from "../trace/mcp-messages.ts";
import { TaskCalls } from "../trace/task-calls.ts";
import type { CallFilter, LabCall } from "../node/scope.js";

const FIELDS = [
  "at",
  "tool",
  "arguments",
  "outcome",
  "result",
  "error",
  "duration_ms",
  "rule",
  "miss",
  "near_miss",
  "fault",
  "chat_id",
] satisfies (keyof LabCall & keyof Row)[];

type Test = (row: Row) => boolean;

const FILTERS: Record<Exclude<keyof CallFilter, "limit">, (given: string) => Test> = {
  tool: (given) => (row) => row.tool === given,
  arguments: argumentsTest,
  outcome(given) {
    requireOneOf("outcome", given, ["success", "empty", "error", "pending"]);
    return (row) => row.outcome === given;
  },
  miss(given) {
    requireOneOf("miss", given.toLowerCase(), ["true", "false"]);
    return (row) => String(Boolean(row.miss || row.near_miss)) === given.toLowerCase();
  },
  fault: (given) => (row) => row.fault === given,
  chat_id: (given) => (row) => row.chat_id === given,
};

/** The calls of a scope in the order that they began. One that is still open is `pending`. */
export async function listCalls(rows: Rows, scope: string, query: URLSearchParams): Promise<LabCall[]> {
  const tests = [...query].filter(([name]) => name !== "limit").map(([name, given]) => testFor(name, given));
  const limit = query.get("limit");
  if (limit !== null && !/^[1-9]\d*$/.test(limit)) {
    throw new UserError(`The filter limit is ${quote(limit)}: expected a whole number from 1.`);
  }
  const calls = new Map<string | number, LabCall>();
  const tasks = new TaskCalls<[key: string | number, row: Row]>();
  function put(key: string | number, row: Row): void {
    // The row that ends an exchange takes the place of its pending one.
    calls.delete(key);
    if (tests.every((test) => test(row))) calls.set(key, callOf(row));
  }
  for await (const { line, position } of rows.read(scope)) {
    if (!line.includes('"tools/call"') && !line.includes("taskId")) continue;
    const row = notingDigits(line, JSON.parse(line) as Row);
    for (const { call: [key, begun], task } of tasks.take(row)) put(key, withTask(begun, task));
    if ((row.awaiting ?? row.event) !== "tools/call") continue;
    const handle = line.includes("taskId") && handleIn(messagesIn(row.response?.body).at(-1)?.result);
    if (handle) tasks.begin(handle, [row.id ?? position, row]);
    put(row.id ?? position, handle ? { ...row, outcome: "pending", result: undefined } : row);
  }
  const inOrder = [...calls.values()].sort((a, b) => a.at < b.at ? -1 : Number(a.at > b.at));
  return limit === null ? inOrder : inOrder.slice(-Number(limit));
}

/** A task is pending until the client has learnt how it ended. */
function withTask(row: Row, { ending, status, gone, cancelledByClient }: ObservedTask): Row {
  const { result, error } = ending ?? {};
  if (result && result.isError !== true) {
    const payload = payloadOf(result);
    return { ...row, result: payload, outcome: isEmptyPayload(payload) ? "empty" : "success" };
  }
  const isCancelled = cancelledByClient || status === "cancelled";
  const problem = result
    ? resultText(result)
    : asString(error?.message) ?? gone ?? (isCancelled ? "The task was cancelled." : undefined);
  return { ...row, result: undefined, error: problem, outcome: problem === undefined ? "pending" : "error" };
}

function callOf(row: Row): LabCall {
  const fields = Object.fromEntries(FIELDS.map((field) => [field, row[field]]));
  return { ...withDigits(fields), session_id: row.debug?.session_id } as LabCall;
}

function testFor(name: string, given: string): Test {
  if (Object.hasOwn(FILTERS, name)) return FILTERS[name as keyof typeof FILTERS](given);
  const names = [...Object.keys(FILTERS), "limit"];
  throw new UserError(
    `There is no filter ${quote(name)}.${didYouMean(name, names) || ` There are ${names.join(", ")}.`}`,
  );
}

function argumentsTest(given: string): Test {
  const { data, error } = ARGUMENTS_PATTERN.safeParse(
    withDigits(parseDataFile(given, "the filter arguments").value),
  );
  if (data) return (row) => matches(data, withDigits(row.arguments));
  const { path, message } = error.issues[0]!;
  throw new UserError(`The filter ${formatPath(["arguments", ...path])} is no pattern: ${message}.`);
}

function requireOneOf(name: string, given: string, known: string[]): void {
  if (known.includes(given)) return;
  throw new UserError(`The filter ${name} is ${quote(given)}: expected one of ${known.join(", ")}.`);
}
