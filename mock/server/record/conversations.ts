import { builtInTools, isMarkedMcp } from "../../../clients/conventions/own-tools.ts";
import { recogniseClient } from "../../../clients/recognise.ts";
import type { Reply, Round } from "../../../wires/round.ts";
import { historyMismatches, isSameCall } from "../../model/replay/compare.ts";
import { sizeOf } from "../../model/replay/find.ts";
import { callOf, type Entry, historyOf, stepsOf, systemOf, withStep } from "../../model/replay/history.ts";
import {
  type Conversation,
  type ConversationStep,
  REPLAYED_ODDITIES,
  type TextPattern,
} from "../../model/replay/schema.ts";
import { type Comparison, isEqual, textMismatches } from "../../model/replay/values.ts";
import { masked } from "../../model/replay/volatile.ts";

/** A request with its whole history, and what came back. */
export interface AnsweredRound {
  round: Round & { reply: Reply };
  headers?: Record<string, string>;
  /** The trace has placeholders for what the user said. */
  userTextOmitted?: boolean;
}

interface Thread extends Conversation {
  history: Entry[];
  system?: TextPattern;
  tools?: string[];
}

const OPENING_LENGTH = 60;
/** A coding agent has at least this much. A small agent of the user's own may have a shell too. */
const LONG_INSTRUCTIONS = 8000;

/** The rounds as conversations. A request that goes on from an earlier reply adds only what is new. */
export function conversationsOf(rounds: Iterable<AnsweredRound>): Conversation[] {
  const threads: Thread[] = [];
  for (const { round, headers, userTextOmitted } of rounds) {
    const system = systemOf(round);
    const ignoreContext = (system.length > LONG_INSTRUCTIONS && builtInTools(round.tools).length > 0) ||
      recogniseClient([{ headers, systemPrompt: system }])?.launch !== undefined;
    const history = historyOf(round, ignoreContext).map((entry) =>
      userTextOmitted && entry.role === "user" ? { ...entry, text: { $exists: true } } : entry
    );
    const setting = ignoreContext
      ? codingAgentSetting(round, system)
      : { system, tools: namesOf(round.tools) };
    const open = threads.filter((thread) => Boolean(thread.ignoreContext) === ignoreContext).reverse();
    const found = open.values().flatMap((thread) => {
      const steps = canTake(thread, setting) ? stepsSince(thread.history, history) : undefined;
      return steps ? [{ thread, steps }] : [];
    }).next().value;
    const thread = found?.thread ?? { ...ignoreContext && { ignoreContext }, steps: [], history: [] };
    if (!found) threads.push(thread);
    const said = found?.steps ?? stepsOf(history);
    const changed = changesOf(thread, setting);
    for (const step of [...found ? [...said, ...changed] : [...changed, ...said], replyOf(round)]) {
      thread.steps.push(step);
      thread.history = withStep(thread.history, step);
    }
    Object.assign(thread, ...changed);
  }
  return threads.map(({ ignoreContext, steps }) => ({ ...ignoreContext && { ignoreContext }, steps }));
}

type Setting = Pick<Thread, "system" | "tools">;

/** Its instructions and own tools are its maker's, and differ by machine. Their opening tells its side jobs apart. */
function codingAgentSetting({ tools, reply, messages }: AnsweredRound["round"], system: string): Setting {
  if (tools.length === 0) {
    const opening = masked(system.slice(0, 2 * OPENING_LENGTH).split("\n")[0]!).text.split(/<\w+>/)[0]!;
    const $contains = opening.slice(0, OPENING_LENGTH).toWellFormed();
    return { tools: [], ...$contains && system.includes($contains) && { system: { $contains } } };
  }
  const own = builtInTools(tools);
  const called = new Set([...messages, reply].flatMap(({ calls }) => calls.map(({ name }) => name)));
  const needed = tools.filter((tool) =>
    (own.length > 0 ? !own.includes(tool) : isMarkedMcp(tool)) || called.has(tool.name)
  );
  return needed.length > 0 ? { tools: namesOf(needed) } : {};
}

function namesOf(tools: Round["tools"]): string[] {
  return [...new Set(tools.map(({ name }) => name))];
}

/** No step takes a condition back, and none follows a refusal. */
function canTake(thread: Thread, { system, tools }: Setting): boolean {
  return !thread.steps.at(-1)!.status && (system !== undefined || thread.system === undefined) &&
    (tools !== undefined || thread.tools === undefined);
}

function changesOf(thread: Thread, { system, tools }: Setting): ConversationStep[] {
  const isSame = typeof system === "string" && typeof thread.system === "string"
    ? textMismatches("", thread.system, system, { changes: [] }).next().done
    : isEqual(thread.system, system);
  return [
    ...system === undefined || isSame ? [] : [{ system }],
    ...tools === undefined || isEqual(thread.tools?.toSorted(), tools.toSorted()) ? [] : [{ tools }],
  ];
}

/** The steps that lead from one history to the other. Undefined where it does not go on from there. */
function stepsSince(before: Entry[], after: Entry[]): ConversationStep[] | undefined {
  if (sizeOf(after) < sizeOf(before) || !isEqual(before[0], after[0]) && before[0]?.role !== "calls") return;
  const [last, same] = [before.at(-1), after[before.length - 1]];
  const steps: ConversationStep[] = [];
  if (last?.role === "calls" && same?.role === "calls") {
    const answered = last.calls.findLastIndex(({ result }) => result !== null) + 1;
    const free = new Set(same.calls.slice(answered));
    for (const call of last.calls.slice(answered)) {
      const echo = free.values().find((other) => isSameCall(call, other)) ??
        free.values().find(({ tool }) => tool === call.tool);
      if (!echo) return;
      free.delete(echo);
      steps.push({ tool: call.tool, result: echo.result });
    }
  }
  steps.push(...stepsOf(after.slice(before.length)));
  const comparison: Comparison = { changes: [] };
  const spelledOut = after.map((entry) =>
    entry.role === "user" && typeof entry.text !== "string" ? { ...entry, text: "" } : entry
  );
  const fits = historyMismatches(steps.reduce(withStep, before), spelledOut, comparison).next().done;
  return steps.length > 0 && fits && comparison.changes.length === 0 ? steps : undefined;
}

function replyOf(round: AnsweredRound["round"]): ConversationStep {
  const { text, reasoning, calls, finish, error, oddities } = round.reply;
  if (error) {
    return { reply: error.message, status: error.status! >= 400 ? Math.min(error.status!, 599) : 500 };
  }
  const oddity = REPLAYED_ODDITIES.find((name) => oddities.includes(name));
  return {
    reply: text,
    ...reasoning && { reasoning },
    ...calls.length > 0 && { calls: calls.map((call) => callOf(call, round)) },
    ...finish === "length" && { finish },
    ...oddity && { oddity },
  };
}
