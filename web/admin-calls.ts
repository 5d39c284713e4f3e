import { UserError } from "../base/errors.ts";
import { parseDataFile } from "../base/data-file.ts";
import { formatPath, type JsonObject } from "../base/json.ts";
import { didYouMean, quote } from "../base/text.ts";
import { ARGUMENTS_PATTERN, matches } from "../mock/server/match.ts";
import type { Rows } from "../store/store.ts";
import type { Row } from "../trace/row.ts";

/** A tool call as `/_lab/calls` lists it: its row, without the evidence of the wire. */
export type LabCall = Pick<Row, typeof FIELDS[number]> & { session_id?: string };

/** A call has to pass all that are given. */
export interface CallFilter {
  tool?: string;
  /** A pattern, as in a rule. */
  arguments?: JsonObject;
  outcome?: Row["outcome"];
  miss?: boolean;
  fault?: string;
  chat_id?: string;
  /** Keeps the latest so many. */
  limit?: number;
}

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
] as const;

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
  for await (const { line, position } of rows.read(scope)) {
    if (!line.includes('"tools/call"')) continue;
    const row = JSON.parse(line) as Row;
    if ((row.awaiting ?? row.event) !== "tools/call") continue;
    // The row that ends an exchange takes the place of its pending one.
    calls.delete(row.id ?? position);
    if (tests.every((test) => test(row))) calls.set(row.id ?? position, callOf(row));
  }
  const inOrder = [...calls.values()].sort((a, b) => a.at < b.at ? -1 : Number(a.at > b.at));
  return limit === null ? inOrder : inOrder.slice(-Number(limit));
}

function callOf(row: Row): LabCall {
  const fields = Object.fromEntries(FIELDS.map((field) => [field, row[field]]));
  return { ...fields, session_id: row.debug?.session_id } as LabCall;
}

function testFor(name: string, given: string): Test {
  if (Object.hasOwn(FILTERS, name)) return FILTERS[name as keyof typeof FILTERS](given);
  const names = [...Object.keys(FILTERS), "limit"];
  throw new UserError(
    `There is no filter ${quote(name)}.${didYouMean(name, names) || ` There are ${names.join(", ")}.`}`,
  );
}

function argumentsTest(given: string): Test {
  const { data, error } = ARGUMENTS_PATTERN.safeParse(parseDataFile(given, "the filter arguments").value);
  if (data) return (row) => matches(data, row.arguments);
  const { path, message } = error.issues[0]!;
  throw new UserError(`The filter ${formatPath(["arguments", ...path])} is no pattern: ${message}.`);
}

function requireOneOf(name: string, given: string, known: string[]): void {
  if (known.includes(given)) return;
  throw new UserError(`The filter ${name} is ${quote(given)}: expected one of ${known.join(", ")}.`);
}
