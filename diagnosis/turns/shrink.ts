import { isDeepStrictEqual } from "node:util";
import type { Message } from "../../wires/round.ts";
import type { Step } from "./turn.ts";

/**
 * Each request repeats the history, so a long turn takes memory by the square of its rounds. This has a step share
 * what it repeats with the one before, and gives up its request's body, which no check reads once it is decoded.
 */
export function shrink(step: Step, before: Step): void {
  const { round, row } = step.exchange;
  const earlier = before.exchange.round;
  round.messages = round.messages.map((message, at) => {
    const twin = earlier.messages[at];
    return twin && isRepeat(twin, message) ? twin : message;
  });
  if (isDeepStrictEqual(step.tools, before.tools)) step.tools = before.tools;
  if (isDeepStrictEqual(round.tools, earlier.tools)) round.tools = earlier.tools;
  step.exchange.row = { ...row, request: row.request && { ...row.request, body: undefined } };
}

function isRepeat(a: Message, b: Message): boolean {
  return a.role === b.role && a.text === b.text && a.callId === b.callId &&
    a.calls.length === b.calls.length &&
    a.calls.every(({ id, arguments: given }, at) =>
      id === b.calls[at]!.id && given === b.calls[at]!.arguments
    );
}

/** The characters that a step holds. */
export function lengthOf({ exchange, tries }: Step): number {
  return [exchange, ...tries].reduce(
    (sum, { row, socket }) =>
      sum + (socket ? 0 : (row.request?.body?.length ?? 0) + (row.response?.body?.length ?? 0)),
    0,
  );
}
