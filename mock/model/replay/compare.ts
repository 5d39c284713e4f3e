import { holdsLongInteger } from "../../../base/exact-json.ts";
import { quote } from "../../../base/text.ts";
import { jsonIn } from "../../../clients/conventions/literals.ts";
import { outputTools } from "../../../clients/conventions/output-tools.ts";
import type { Round } from "../../../wires/round.ts";
import { type AnsweredCall, type Entry, plainResult } from "./history.ts";
import type { ConversationStep, TextPattern } from "./schema.ts";
import { type Comparison, isEqual, type Mismatch, textMismatches, valueMismatches } from "./values.ts";

/** A reply of a recording, with the request that it answers. */
export interface RecordedRequest {
  system?: TextPattern;
  tools?: string[];
  history: Entry[];
  ignoreContext: boolean;
  step: ConversationStep;
  source: string;
}

export interface LiveRequest {
  round: Round;
  system: string;
  history: Entry[];
}

/** Each way in which a request is not the recorded one. It is lazy, since most are told apart by the first. */
export function* mismatches(
  recorded: RecordedRequest,
  live: LiveRequest,
  comparison: Comparison,
): Generator<Mismatch> {
  yield* historyMismatches(recorded.history, live.history, comparison);
  yield* offerMismatches(recorded, live.round);
  if (recorded.system !== undefined) {
    yield* textMismatches("the instructions", recorded.system, live.system, comparison);
  }
}

export function* historyMismatches(
  recorded: Entry[],
  got: Entry[],
  comparison: Comparison,
): Generator<Mismatch> {
  for (let at = 0; at < Math.max(recorded.length, got.length); at++) {
    const [was, is] = [recorded[at], got[at]];
    if (was?.role === "calls" && is?.role === "calls") yield* callMismatches(was.calls, is.calls, comparison);
    else if (was && is && was.role !== "calls" && was.role === is.role) {
      const what = was.role === "user" ? "the user's message" : "the model's earlier answer";
      yield* textMismatches(what, was.text, is.text as string, comparison);
      if (was.media !== is.media) {
        yield { text: `${what}: recorded ${was.media} images or files, got ${is.media}`, weight: 0.5 };
      }
    } else yield { text: `the history: recorded ${describe(was)}, got ${describe(is)}`, weight: 1.5 };
  }
}

function describe(entry: Entry | undefined): string {
  if (!entry) return "nothing more";
  if (entry.role === "calls") return `a call of ${quote(entry.calls[0]!.tool)}`;
  return `${entry.role === "user" ? "the user's message" : "the model's answer"} ${quote(entry.text)}`;
}

function* offerMismatches({ tools, step }: RecordedRequest, round: Round): Generator<Mismatch> {
  if (!tools || round.toolsUnseen) return;
  const offered = new Set(round.tools.map(({ name }) => name));
  if (tools.length === 0 && offered.size > 0 && !answerToolOf(step, round)) {
    yield { text: `the tools: recorded none, got ${quote([...offered], 200)}`, weight: 1 };
  }
  const gone = tools.filter((name) => !offered.has(name) && name !== answerCallOf(step, round)?.tool);
  if (gone.length === 0) return;
  const names = gone.slice(0, 10).map((name) => quote(name)).join(", ") + (gone.length > 10 ? "…" : "");
  yield { text: `the tools: ${names} ${gone.length === 1 ? "is" : "are"} no longer offered`, weight: 0.5 };
}

/** On some APIs a framework takes structured output as the call of one forced tool. This is that tool. */
export function answerToolOf(
  { calls, reply }: ConversationStep,
  { tools, toolChoice }: Round,
): string | undefined {
  if (calls || !reply?.trimStart().startsWith("{") || toolChoice === "auto" || toolChoice === "none") return;
  return outputTools({ tools, toolChoice })[0]?.name;
}

/** The recorded call of such a tool, where this request asks for the same as text. */
export function answerCallOf({ calls = [] }: ConversationStep, round: Round): AnsweredCall | undefined {
  const [call] = calls;
  if (calls.length !== 1 || !round.structured || round.tools.some(({ name }) => name === call!.tool)) return;
  return outputTools({ tools: [{ name: call!.tool }], toolChoice: "required" }).length > 0 ? call : undefined;
}

/** The order of calls does not matter. Those that are the same to the letter are paired first. */
function* callMismatches(
  recorded: AnsweredCall[],
  got: AnsweredCall[],
  comparison: Comparison,
): Generator<Mismatch> {
  const free = new Set(got);
  const unpaired = (calls: AnsweredCall[], fits: (was: AnsweredCall, is: AnsweredCall) => boolean) =>
    calls.filter((was) => {
      const partner = free.values().find((is) => was.tool === is.tool && fits(was, is));
      return !(partner && free.delete(partner));
    });
  const inexact = unpaired(recorded, (was, is) => was.result === is.result && isSameCall(was, is));
  const left = unpaired(inexact, (was, is) => {
    const trial: Comparison = { ...comparison, changes: [] };
    const fits = pairMismatches(was, is, trial).next().done === true;
    if (fits) comparison.changes = comparison.changes.concat(trial.changes);
    return fits;
  });
  for (const was of left) {
    const others = [...free].filter(({ tool }) => tool === was.tool);
    const is = others.find((is) => isSameCall(was, is)) ?? others[0];
    if (is && free.delete(is)) yield* pairMismatches(was, is, comparison);
    else yield { text: `the history: the call of ${quote(was.tool)} and its result are missing`, weight: 1 };
  }
  for (const { tool } of free) {
    yield { text: `the history: it has a further call of ${quote(tool)}`, weight: 1 };
  }
}

export function isSameCall(was: AnsweredCall, is: AnsweredCall): boolean {
  return was.tool === is.tool && was.namespace === is.namespace && isEqual(rounded(was), rounded(is));
}

/** Long integers are rounded in the history of some APIs. The server's rule holds the call to their digits. */
function rounded({ arguments: given }: AnsweredCall): unknown {
  return typeof given === "string"
    ? jsonIn(given) ?? given
    : holdsLongInteger(given)
    ? JSON.parse(JSON.stringify(given))
    : given;
}

function* pairMismatches(was: AnsweredCall, is: AnsweredCall, comparison: Comparison): Generator<Mismatch> {
  const tool = quote(was.tool);
  if (was.namespace && is.namespace && was.namespace !== is.namespace) {
    yield { text: `the namespace of ${tool}: recorded ${was.namespace}, got ${is.namespace}`, weight: 0.5 };
  }
  // A client has to repair arguments that do not parse before most APIs take them back.
  if (typeof was.arguments !== "string" || jsonIn(was.arguments) !== undefined) {
    yield* valueMismatches(`the arguments of ${tool}`, rounded(was), rounded(is), comparison);
  }
  const what = `the result of ${tool}`;
  if (typeof is.result !== "string") {
    if (was.result !== null) yield { text: `${what} is missing`, weight: 0.5 };
  } else if (was.result === null) {
    yield { text: `${what}: recorded none, got ${quote(is.result)}`, weight: 0.5 };
  } else if (was.result !== undefined) {
    const result = typeof was.result === "string" && was.result !== is.result
      ? plainResult(was.result)
      : was.result;
    yield* textMismatches(what, result, is.result, comparison);
  }
}
