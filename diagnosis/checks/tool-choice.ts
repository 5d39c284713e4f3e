// Requests that offer tools, and forbid the model to call them.
import { plural } from "../../base/text.ts";
import type { Finding } from "../finding.ts";
import { wraps } from "../signs/names.ts";
import type { Step, Turn } from "../turns/turn.ts";
import { toolOf, type TrackedCall } from "./tracked-call.ts";

export function checkToolChoice(turn: Turn, calls: TrackedCall[], expectTool?: string): Finding[] {
  const at = turn.steps.findIndex(({ tools, exchange, loop }) =>
    !loop && tools.length > 0 && exchange.round.toolChoice === "none"
  );
  if (at === -1) return [];
  return at === 0 ? [fromTheStart(turn, calls, expectTool)] : afterCalls(turn.steps, at, calls, expectTool);
}

function fromTheStart({ steps, servers }: Turn, calls: TrackedCall[], expectTool?: string): Finding {
  const { tools, exchange: { round: { reply, messages }, place } } = steps[0]!;
  const detail = `The request offers ${plural(tools.length, "tool")}, with tool_choice "none".`;
  // Claude, asked for what only a forbidden tool can give, ends its reply with nothing in it.
  const isEmpty = reply?.finish === "stop" && !reply.text && !reply.reasoning && !reply.media;
  // Later in a chat it is a way to ask for a summary. At the opening it is as if the server were not attached.
  const neverAllowed = steps.length === 1 && servers.some(({ paired }) => paired.size > 0) &&
    messages.every(({ role }) => role !== "assistant");
  return {
    id: "TOOL_CHOICE_NONE",
    detail: isEmpty && calls.length === 0 ? `${detail} The model's reply is empty.` : detail,
    places: [place],
    coped: calls.length > 0 || !(expectTool || isEmpty || neverAllowed),
  };
}

/** A limit on rounds and a design that allows so many look the same, unless a tool is known to be wanted. */
function afterCalls(steps: Step[], at: number, calls: TrackedCall[], expectTool?: string): Finding[] {
  const { tools, exchange } = steps[at]!;
  const isLast = steps.slice(at).every((step) => step.calls.length === 0);
  if (!isLast || !calls.some(({ sent }) => sent)) return [];
  const isWanted = expectTool !== undefined && tools.some(({ name }) => wraps(name, expectTool)) &&
    !calls.some((tracked) => wraps(toolOf(tracked), expectTool));
  return [{
    id: "TOOL_CHOICE_NONE",
    detail:
      `After round ${at} the client set tool_choice to "none", so the model had to answer. That may be its limit on rounds.`,
    fix: "Raise the client's limit on rounds, or leave tool_choice at auto after the first.",
    places: [exchange.place],
    coped: !isWanted,
  }];
}
