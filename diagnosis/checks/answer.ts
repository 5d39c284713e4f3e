import type { AntipatternId } from "../catalog/antipatterns.ts";
import { BY_WORDING, cite, type Finding } from "../finding.ts";
import { awaitsClient } from "../turns/hosted.ts";
import { speechOf } from "../turns/steps.ts";
import { isSameCall } from "../turns/link.ts";
import type { Step } from "../turns/turn.ts";

const ROUNDS_OF_A_LOOP = 3;
/** What chat templates put around a tool's result. */
const RESULT_MARKUP = /^(?:<[|｜]?(?:tool|function)[_▁](?:response|result|output)|\[TOOL_RESULTS\])/i;

/**
 * Whether the last reply of a turn is an answer. Undefined where the capture cannot tell.
 * `hasResults` says that the model was reporting what a server's tool gave.
 */
export function checkAnswer(
  { exchange, calls, prompted }: Step,
  isFirst: boolean,
  hasResults = false,
): Finding[] | undefined {
  const { reply, kind, cancelled } = exchange.round;
  const found = (
    id: AntipatternId,
    detail: string,
    coped = false,
  ): Finding[] => [{ id, detail, places: [exchange.place], coped }];
  if (kind === "unanswered") {
    return found(
      "RESPONSE_NOT_REQUESTED",
      "The client added the tool's output to the conversation, and no response followed.",
    );
  }
  if (!reply || exchange.blind || calls.length > 0 || awaitsClient(exchange.round)) return undefined;
  // A user who interrupts has had what they wanted.
  if (reply.error || cancelled) return [];
  const { text, reasoning } = speechOf(exchange);
  if (prompted && isFirst && /^\W*(?:json)?\W*tool_calls/.test(text)) return undefined;
  if (!text && !reply.media) {
    if (reply.finish === "filtered") {
      const detail = "The provider's content filter withheld the reply.";
      const fix = "Reword the prompt or the tool's result, or change the provider's safety settings.";
      return [{ id: "EMPTY_ANSWER", detail, fix, places: [exchange.place] }];
    }
    if (reply.finish === "stop" && reply.hosted?.some(({ kind }) => kind === "own")) {
      const detail = "The provider ran its own tools, and the reply then ended with no text.";
      const fix = "Ask in the prompt for a written answer, or send a further message that asks for one.";
      return [{ id: "EMPTY_ANSWER", detail, fix, places: [exchange.place] }];
    }
    const why = reply.finish === "length"
      ? " It reached the limit on output tokens."
      : reasoning
      ? " It has only reasoning."
      : "";
    // A model that opens a tag for its thoughts and stops without closing it has put its answer there.
    const isUnclosed = reply.finish === "stop" && /<think(?:ing)?>\s*\S/.test(reply.text) &&
      !reply.text.includes("</think");
    return found(
      "EMPTY_ANSWER",
      `The model's reply ${isFirst ? "" : "to the result "}has no text.${why}`,
      isUnclosed,
    );
  }
  const echo = RESULT_MARKUP.test(text)
    ? found(
      "ANSWER_IN_RESULT_MARKUP",
      `The model wrote a tool's result in place of an answer: ${cite(text, 120)}.`,
    ).map((finding) => ({ ...finding, ...BY_WORDING }))
    : [];
  if (reply.finish === "stop" || reply.finish === "tool_calls") return echo;
  const how =
    { length: "at the limit on output tokens", filtered: "at a content filter" }[reply.finish as string] ??
      "with the stream";
  const isBroken = reply.finish === undefined
    ? exchange.row.cut !== "client_closed" && reply.oddities.includes("unfinished_stream")
    : hasResults && (reply.finish === "length" || reply.finish === "filtered");
  return [
    ...echo,
    ...found("ANSWER_CUT_OFF", `The answer ends ${how}, on ${cite(text.slice(-60))}.`, !isBroken),
  ];
}

/** An empty reply after which the client sent the request again. */
export function checkEmptyTry(step: Step, isFirst: boolean): Finding[] {
  return step.tries.flatMap((exchange) => checkAnswer({ ...step, exchange, calls: [] }, isFirst) ?? [])
    .filter(({ id }) => id === "EMPTY_ANSWER").slice(0, 1).map((finding) => ({ ...finding, coped: true }));
}

/** The same calls round after round. Polling that comes to an answer by itself is only a warning. */
export function checkLoop(steps: Step[]): Finding | undefined {
  const calling = steps.filter(({ calls }) => calls.length > 0);
  const last = calling.at(-1)?.calls[0];
  const repeats = calling.filter(({ calls }) => calls.some((call) => isSameCall(call, last!)));
  if (repeats.length < ROUNDS_OF_A_LOOP) return;
  const latest = repeats.at(-1)!;
  const next = steps.slice(steps.indexOf(latest) + 1).find(({ loop }) => loop === latest.loop);
  const wasStopped = next !== undefined && forbidsCalls(next);
  const detail = `The model called ${last!.name} with the same arguments in ${repeats.length} rounds${
    wasStopped ? ", until the client allowed no more calls" : ""
  }.`;
  return {
    id: "CALL_LOOP",
    detail,
    places: repeats.map(({ exchange }) => exchange.place),
    coped: steps.at(-1)!.calls.length === 0 && !wasStopped,
  };
}

function forbidsCalls({ tools, exchange: { round, unread, blind } }: Step): boolean {
  if (unread || blind) return false;
  return round.toolChoice === "none" || (tools.length === 0 && !round.toolsUnseen && !round.hostedServers);
}
