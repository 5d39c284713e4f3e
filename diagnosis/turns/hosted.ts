// What the provider does by itself: it lists and calls MCP servers, searches for tools, and pauses.
import { parseCaptured } from "../../base/captured.ts";
import type { HostedStep, OfferedTool, Round } from "../../wires/round.ts";
import { changeIn } from "../signs/argument-changes.ts";
import type { ModelExchange } from "./exchanges.ts";
import { SLACK_MS } from "./timed-row.ts";
import { promptOf, type Sent, type Step, type Turn } from "./turn.ts";

/** A call to an MCP server that the provider made, or asked leave to make. */
export interface HostedCall extends HostedStep {
  name: string;
  step: Step;
  /** The client's answer, where it was asked and gave one. */
  approved?: boolean;
  /** The same call at the tapped server. */
  sent?: Sent;
}

/** The request's tools, and those that the provider listed or found while it replied. */
export function withHostedTools({ tools, reply }: Round): OfferedTool[] {
  const found = (reply?.hosted ?? []).flatMap((step) => step.tools ?? []);
  const added = found.filter(({ name }) => !tools.some((tool) => tool.name === name));
  return added.length > 0 ? [...tools, ...added] : tools;
}

/** Whether the model used a tool that the provider runs, of any kind. */
export function usedHostedTool({ reply }: Round): boolean {
  return reply?.hosted?.some(({ kind }) => kind !== "list") ?? false;
}

/** Whether the provider waits for the client to ask again, with no result to bring. */
export function awaitsClient({ reply }: Round): boolean {
  return reply?.finish === "paused" || (reply?.hosted?.some(({ kind }) => kind === "approval") ?? false);
}

/** Whether a request takes up a reply that paused or asked for approval. */
export function resumes({ round: before }: ModelExchange, { round }: ModelExchange): boolean {
  const { id, finish, hosted = [] } = before.reply ?? {};
  if (round.approvals?.some((answer) => hosted.some((step) => step.id === answer.id))) return true;
  if (finish !== "paused") return false;
  if (round.continues !== undefined) return round.continues === id;
  return round.messages.at(-1)?.role === "assistant" &&
    promptOf(round.messages)?.text === promptOf(before.messages)?.text;
}

/** A turn's hosted calls, one entry each, although an approval or a result may come in another reply. */
export function hostedCallsOf({ steps }: Turn): HostedCall[] {
  const answers = steps.flatMap(({ exchange }) => exchange.round.approvals ?? []);
  const calls: HostedCall[] = [];
  for (const step of steps) {
    for (const hosted of step.exchange.round.reply?.hosted ?? []) {
      const { kind, id, name, result, error } = hosted;
      if (kind !== "call" && kind !== "approval") continue;
      const begun = calls.find((call) =>
        call.kind === "approval"
          ? kind === "call" && call.approved && call.name === name
          : !name && call.id === id
      );
      const approved = answers.findLast((answer) => answer.id === id)?.approved;
      if (begun) Object.assign(begun, { kind, step, result, error });
      else if (name) calls.push({ ...hosted, name, step, approved });
    }
  }
  return calls;
}

/** The provider calls while it replies, and sends none of the client's ids, so only name, arguments and time join. */
export function joinHosted(calls: HostedCall[], waiting: Set<Sent>): void {
  for (const call of calls.filter(({ kind }) => kind === "call")) {
    const { start, end, row } = call.step.exchange;
    const named = [...waiting].filter((sent) =>
      sent.row.tool === call.name && sent.row.scope === row.scope &&
      !(sent.start < start - SLACK_MS || sent.start > end + SLACK_MS)
    );
    const given = parseCaptured(call.arguments || "{}");
    call.sent = named.find((sent) => !changeIn(given, sent.row.arguments));
    if (call.sent) waiting.delete(call.sent);
  }
}
