// The agents of one turn. Each runs a loop of requests, which is cut as a turn first and then joined to the others.
import { parseCaptured } from "../../base/captured.ts";
import { isObject } from "../../base/json.ts";
import { insistsOnForm } from "./answers.ts";
import { isBackgroundJob } from "./background.ts";
import { goesOnFromSummary } from "./compaction.ts";
import { gistOf, isOtherAgent, isSummarised, quotes } from "./gist.ts";
import { SLACK_MS } from "./timed-row.ts";
import { type Call, listedAs, type Step, tailOf, type Turn } from "./turn.ts";

/** How one loop came of another. */
export interface Origin {
  loop: Turn;
  /** The call that started it. Absent for an agent that took the other's answer further. */
  call?: Call;
  /** Nothing but its answer's reaching the caller would tell it from a check on the call. */
  unsure?: boolean;
}

/** A program starts its next agent at once, and a person is slower. */
const NEXT_AGENT_MS = 10_000;
/** A sub-agent may wait for approval, or start after its call has returned. */
const SUB_AGENT = { ms: 120_000, steps: 3 };
const HANDS_OFF = /transfer|hand_?off|delegate/i;

/** The loop that started the one which begins with this step. */
export function originOf(step: Step, newestFirst: Turn[]): Origin | undefined {
  const { exchange } = step;
  if (exchange.socket || exchange.unread) return;
  for (const loop of newestFirst) {
    const last = loop.steps.at(-1)!;
    if (last.exchange.socket || last.exchange.unread || !(last.exchange.start <= exchange.start)) continue;
    const origin = calledBy(loop, step) ?? (takesFurther(loop, step) ? { loop } : undefined);
    if (origin) return isBackgroundJob(exchange) ? undefined : origin;
  }
}

/** The loops that ran between a call and this follow-up, and whose answer is the call's result. */
export function answeredIn(loop: Turn, others: Turn[]): [Turn, Origin][] {
  const [asking, next] = [loop.steps.at(-2), loop.steps.at(-1)!];
  const own = asking && others.length > 1 ? ownCalls(loop, asking) : [];
  if (own.length === 0) return [];
  const results = tailOf(next.exchange.round.messages).after.filter(({ role }) => role === "tool");
  return others.flatMap((other): [Turn, Origin][] => {
    const [first, last] = [other.steps[0]!, other.steps.at(-1)!];
    const isBetween = first.exchange.start > asking!.exchange.start &&
      last.exchange.end <= next.exchange.start + SLACK_MS;
    if (!isBetween || !isOtherAgent(asking!, first)) return [];
    const result = results.find(({ text }) => quotes(text, gistOf(last).answer));
    return result ? [[other, { loop, call: own.find(({ id }) => id === result.callId) ?? own[0] }]] : [];
  });
}

/** Makes another agent's loop part of a turn: after the round that called it, or else at the end. */
export function joinLoop(turn: Turn, other: Turn, call: Call | undefined): void {
  const { steps, servers } = turn;
  for (const step of other.steps) step.loop ??= other;
  const called = call ? steps.findIndex(({ calls }) => calls.includes(call)) : -1;
  const next = steps.findIndex(({ loop }, at) => at > called && loop === steps[called]?.loop);
  steps.splice(called === -1 || next === -1 ? steps.length : next, 0, ...other.steps);
  if (call) call.startedAgent = true;
  for (const server of other.servers) {
    const at = servers.findIndex(({ connection }) => connection.server === server.connection.server);
    const known = servers[at];
    if (!known) servers.push(server);
    else if (known.paired.size === 0 && server.paired.size > 0) servers[at] = server;
    else known.paired = new Map([...known.paired, ...server.paired]);
  }
  turn.hosted = [...turn.hosted ?? [], ...other.hosted ?? []];
  turn.strays.push(...other.strays);
  turn.doubts.push(...other.doubts);
}

/** The steps of each agent. A handoff stays in its loop, and changes both the instructions and the tools. */
export function agentsOf({ steps }: Turn): Step[][] {
  const agents: Step[][] = [];
  for (const step of steps) {
    const agent = agents.findLast(([first]) => first!.loop === step.loop);
    const before = agent?.at(-1);
    const isHandoff = before && !before.prompted && before.calls.some(({ sent }) => sent.length === 0) &&
      gistOf(before).instructions !== gistOf(step).instructions &&
      gistOf(before).tools !== gistOf(step).tools;
    if (agent && !isHandoff) agent.push(step);
    else agents.push([step]);
  }
  return agents;
}

function calledBy(loop: Turn, step: Step): Origin | undefined {
  const { start, round } = step.exchange;
  for (const asking of loop.steps.slice(-SUB_AGENT.steps).reverse()) {
    const waited = start - asking.exchange.end;
    const own = waited < SUB_AGENT.ms ? ownCalls(loop, asking) : [];
    if (own.length === 0 || !isOtherAgent(asking, step)) continue;
    const { prompt } = gistOf(step);
    const acts = step.tools.length > 0 && round.toolChoice !== "none";
    for (const call of own) {
      const tasks = textsIn(parseCaptured(call.arguments));
      if (prompt !== "" && tasks.includes(prompt)) return { loop, call };
      if (tasks.some((task) => quotes(prompt, task))) return { loop, call, unsure: !acts };
    }
    // A handoff may leave the call and its result out of the history.
    const call = own.find(({ name }) => HANDS_OFF.test(name));
    const asked = gistOf(loop.steps[0]!).prompt;
    const isHandoff = call && asking === loop.steps.at(-1) && waited < NEXT_AGENT_MS &&
      round.messages.some(({ text }) => text.includes(asked));
    if (isHandoff) return { loop, call };
  }
}

function takesFurther(loop: Turn, step: Step): boolean {
  const last = loop.steps.at(-1)!;
  const waited = step.exchange.start - last.exchange.end;
  if (last.calls.length > 0 || !(waited > -SLACK_MS && waited < NEXT_AGENT_MS)) return false;
  const asking = loop.steps.at(-2);
  if (asking && (isSummarised(last, step) || goesOnFromSummary(asking, last, step))) return true;
  if (insistsOnForm(last, step.exchange.round)) return true;
  if (!isOtherAgent(last, step) || isBackgroundJob(last.exchange)) return false;
  const { messages, structured } = step.exchange.round;
  const [{ answer }, { prompt }] = [gistOf(last), gistOf(step)];
  const spoken = messages.at(-1)?.role === "assistant" ? messages.at(-1)!.text : prompt;
  if (!quotes(spoken, answer)) return false;
  // With the question too, and no tools, it judges or labels the exchange and does not carry it on.
  const hasQuestion = quotes(prompt.replace(answer, ""), gistOf(loop.steps[0]!).prompt);
  return step.tools.length > 0 || !hasQuestion || (spoken !== prompt && !structured);
}

/** The calls that no server is known to run. */
function ownCalls(loop: Turn, { calls, tools }: Step): Call[] {
  return calls.filter(({ name, written }) =>
    !written && !listedAs(loop, name) && tools.some((tool) => tool.name === name)
  );
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.trim()];
  return isObject(value) || Array.isArray(value) ? Object.values(value).flatMap(textsIn) : [];
}
