import { asObject } from "../../base/json.ts";
import { type Diagnosed, diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import { toolOf, trackCalls, type TrackedCall } from "../../diagnosis/checks/tracked-call.ts";
import type { ModelExchange } from "../../diagnosis/turns/exchanges.ts";
import { promptOf } from "../../diagnosis/turns/turn.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { makeTrial, SIZE_FACTOR, type Trial } from "../results/trial.ts";
import { TracedCatalogs } from "./catalog/traced.ts";
import { expectationOf } from "./cross.ts";
import type { Evidence, MadeCall } from "./evidence.ts";
import { brokenOf } from "./observe.ts";
import { type Score, score, scoreWith } from "./score.ts";
import type { Suite } from "./suite.ts";

/**
 * A trial for each turn of a trace. With a suite, a turn is judged as the case that has its prompt, and other turns
 * are counted and left out. Without one, it passes where `why` finds nothing broken.
 */
export async function replayTrace(
  entries: AsyncIterable<TraceEntry>,
  suite: Suite | undefined,
  warn: (text: string) => void,
): Promise<{ trials: Trial[]; strangers: number }> {
  const cases = new Map(suite?.cases.map((one) => [one.prompt.trim(), one]));
  const trials: Trial[] = [];
  const catalogs = new TracedCatalogs();
  let strangers = 0;
  for await (const diagnosed of diagnoseEntries(entries)) {
    const { verdict, model, offered, chat_id, detail } = diagnosed.diagnosis;
    const evidence = evidenceOf(diagnosed, suite !== undefined);
    const one = cases.get(evidence.prompt);
    if (suite && !one) {
      strangers++;
      continue;
    }
    const scored = one ? await score(evidence, expectationOf(one)) : await withoutExpectation(evidence);
    // A client that loses the result has failed its user, whatever the model did.
    const lost = scored.outcome !== "fail" && !evidence.failure && evidence.broken;
    trials.push(makeTrial({
      case: one?.id ?? (evidence.prompt || "(no prompt)"),
      repeat: 0,
      cell: { model: model ?? "unknown", [SIZE_FACTOR]: offered ?? 0 },
      ...costOf(diagnosed),
      ...scored,
      ...lost && { outcome: "fail", ...lost },
      ...diagnosed.lostRow && { stage: null, antipattern_id: null },
      ...verdict === "INCONCLUSIVE" && (scored.outcome === "pass" || diagnosed.lostRow) &&
        { outcome: "inconclusive", detail },
      chat_id,
    }));
    if (suite) catalogs.add(trials.at(-1)!, diagnosed.turn.steps[0]?.exchange.round.tools ?? []);
  }
  catalogs.label(warn);
  return { trials, strangers };
}

/** Null where a request of the turn lacks the figure, since a part would pass for the whole. */
function costOf({ turn: { steps } }: Diagnosed): Partial<Trial> {
  function total(figure: (exchange: ModelExchange) => number | undefined): number | null {
    const sum = steps.reduce((sum, { exchange }) => sum + (figure(exchange) ?? NaN), 0);
    return steps.length > 0 && Number.isFinite(sum) && sum >= 0 ? sum : null;
  }
  return {
    input_tokens: total(({ round }) => round.reply?.usage?.input),
    output_tokens: total(({ round }) => round.reply?.usage?.output),
    // The row of a socket spans many rounds.
    latency_ms: total(({ row, socket }) => socket === undefined ? row.duration_ms : undefined),
  };
}

async function withoutExpectation(evidence: Evidence): Promise<Score> {
  const scored = await scoreWith(evidence.broken, evidence, []);
  return { ...scored, rightly_no_call: null };
}

/** Against a suite, a call that a mock had no answer for counts as answered, as it does in a run. */
function evidenceOf({ diagnosis, turn }: Diagnosed, forgivesMisses: boolean): Evidence {
  const trackedCalls = turn.steps.flatMap((_, index) => trackCalls(turn, index));
  const requested = diagnosis.calls.filter((call) => call.requested);
  const isMiss = ({ sent }: TrackedCall): boolean => forgivesMisses && sent?.row.miss === true;
  const failed = trackedCalls.filter(({ executed }) => !executed);
  const brokeAtMiss = diagnosis.stage === "execute" && failed.length > 0 && failed.every(isMiss);
  const calls = trackedCalls.map((tracked, index): MadeCall => ({
    name: toolOf(tracked),
    arguments: requested[index]?.arguments,
    outcome: tracked.executed || isMiss(tracked)
      ? "success"
      : tracked.sent
      ? "error"
      : tracked.listed || !tracked.offered
      ? "dropped"
      : "unseen",
    schema: tracked.offered && asObject(tracked.offered.parameters),
  }));
  const [first, last] = [turn.steps[0], turn.steps.at(-1)];
  const { reply } = last?.exchange.round ?? {};
  const unanswered = last !== undefined && (reply ? reply.error !== undefined : diagnosis.stage === "offer");
  return {
    prompt:
      (first && !first.prompted ? promptOf(first.exchange.round.messages)?.text : diagnosis.prompt)?.trim() ??
        "",
    answer: reply?.text ?? null,
    calls,
    strict: false,
    broken: brokeAtMiss ? undefined : brokenOf(diagnosis),
    failure: unanswered
      ? { message: diagnosis.detail, status: last.exchange.row.response?.status }
      : undefined,
  };
}
