import { reasonOf } from "../../base/errors.ts";
import { type Exchange, preciseNow } from "../../mcp/exchange.ts";
import { ModelError } from "../../wires/client/errors.ts";
import { answerProblem } from "../../mock/judge/answer.ts";
import { JUDGE_ANSWER, roundMs, type Row, timestamp } from "../../trace/row.ts";
import type { Backend } from "./backend.ts";
import type { Item } from "./judged.ts";

/**
 * Asks each item in turn, and gives a row for each, not yet redacted. A row has no `wire`, since it is no part of a
 * chat. It throws after the first row if that shows a wrong address or key, which every other would show too.
 */
export async function* askAll(items: readonly Item[], backend: Backend): AsyncGenerator<Row> {
  for (const [index, { truth, ...item }] of items.entries()) {
    const startedAt = preciseNow();
    let last: Exchange | undefined;
    let answer: unknown;
    let failure: unknown;
    try {
      // A reply that lacks the answer is malformed, and JSON keeps a null where it would lose an undefined.
      answer = await backend.answer(item, { lingering: (open) => last = open, finished: () => {} }) ?? null;
    } catch (error) {
      failure = error;
    }
    const error = answer === undefined ? reasonOf(failure) : answerProblem(item.question, answer);
    yield {
      v: 1,
      at: timestamp(startedAt),
      event: JUDGE_ANSWER,
      outcome: error === undefined ? "success" : "error",
      duration_ms: roundMs(preciseNow() - startedAt),
      error,
      backend: backend.name,
      model: backend.model,
      case: item.id,
      name: item.name,
      kind: item.question.type,
      question: item.question,
      answer,
      ground_truth: truth,
      request: last?.request,
      response: last?.response,
    };
    if (index === 0 && isMisdirected(failure)) throw failure;
  }
}

function isMisdirected(failure: unknown): boolean {
  if (!(failure instanceof ModelError)) return false;
  return failure.kind === "unreachable" || [401, 403, 404, 405].includes(failure.status ?? 0);
}
