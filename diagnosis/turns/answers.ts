// Answers that are not plain text: a call of an output tool, and JSON that the client may send back to be mended.
import { parseCaptured } from "../../base/captured.ts";
import { outputTools } from "../../clients/conventions/output-tools.ts";
import type { ModelExchange } from "./exchanges.ts";
import { type Call, listedAs, type Step, type Turn } from "./turn.ts";
import type { OfferedTool, Round } from "../../wires/round.ts";

const RETRY_MS = 30_000;
const COMPLAINT =
  /\bvalidation\b|\b(?:invalid|not valid|valid) json\b|\bschema\b|\bplain text\b.{0,40}\bnot\b|\b(?:fix|correct) (?:the|your) (?:error|mistake)|\b(?:could not|couldn't|failed to) parse/i;

/** The calls of a step that are the answer, or a try at it. A tool that a server has, or whose result the model used, is none. */
export function outputCalls(turn: Turn, step: Step): Call[] {
  const last = lastOfLoop(turn, step);
  const isAnswered = last.calls.some((call) => isOutput(turn, last, call));
  return isAnswered ? step.calls.filter((call) => isOutput(turn, step, call)) : [];
}

/** A sub-agent gives an answer of its own, in the middle of the turn. */
export function lastOfLoop({ steps }: Turn, step: Step): Step {
  return steps.findLast(({ loop }) => loop === step.loop) ?? step;
}

function isOutput(turn: Turn, { exchange }: Step, { name, sent, written }: Call): boolean {
  // Only a client that ran another written call is known to read them.
  const isRead = !written ||
    turn.steps.some(({ calls }) => calls.some((call) => call.written && call.sent.length > 0));
  return isRead && sent.length === 0 && !listedAs(turn, name) &&
    outputTools(exchange.round).some((tool) => tool.name === name);
}

/** Whether a code agent's program gives the answer. */
export function answersInCode({ calls, tools }: Step): boolean {
  const sites = calls.flatMap(({ program }) => program?.inText ? program.sites : []);
  return sites.length > 0 &&
    outputTools({ tools, toolChoice: "auto" }).some(({ name }) => sites.some((site) => site.name === name));
}

/** Whether an agent's last reply gives the answer through an output tool, called directly or in code. */
export function endsOnOutput(turn: Turn, step = turn.steps.at(-1)): boolean {
  const last = step && lastOfLoop(turn, step);
  return last !== undefined && (answersInCode(last) || outputCalls(turn, last).length > 0);
}

/** The output tool, where a request leaves the model no other way to answer. */
export function forcedOutput({ tools, toolChoice }: Round): OfferedTool | undefined {
  return toolChoice === "required" ? outputTools({ tools, toolChoice: "auto" })[0] : undefined;
}

/** Whether free text will not do as the answer, so that the client may ask again. */
export function demandsForm(round: Round): boolean {
  return round.answerSchema !== undefined || (round.structured && round.tools.length > 0) ||
    forcedOutput(round) !== undefined;
}

/** Whether a request forces the output tool that the model, left free, passed over for a plain answer. */
export function insistsOnForm({ exchange: { round: before } }: Step, round: Round): boolean {
  const said = before.reply?.text.trim();
  const echo = round.messages.at(-2);
  return before.toolChoice === "auto" && !!said && echo?.role === "assistant" && echo.text.trim() === said &&
    round.toolChoice !== "auto" && round.toolChoice !== "none" &&
    outputTools(round).some(({ name }) =>
      before.tools.some((tool) => tool.name === name) &&
      (typeof round.toolChoice === "string" || round.toolChoice.name === name)
    );
}

/** Whether a request takes up a reply with no call in it: to bring its program's output, or to have its JSON mended. */
export function takesUpText(step: Step, { round, start }: ModelExchange): boolean {
  const { round: before, end } = step.exchange;
  const said = before.reply?.text.trim();
  const program = step.calls[0]?.program;
  if (!said || !(program?.inText || (demandsForm(before) && step.calls.length === 0))) return false;
  const spoken = round.messages.filter(({ role }) => role !== "system");
  const [echo, latest] = [spoken.at(-2), spoken.at(-1)];
  const follows = latest?.role === "user" &&
    (round.continues !== undefined
      ? round.continues === before.reply!.id
      : echo?.role === "assistant" && echo.text.includes(program?.source.trim() ?? said));
  if (program) return follows && !answersInCode(step);
  if (!demandsForm(round) || !(start - end < RETRY_MS)) return false;
  const asksAgain = round.messages.length === before.messages.length &&
    latest?.text === before.messages.at(-1)?.text && parseCaptured(said) === undefined;
  return asksAgain || (follows && COMPLAINT.test(latest.text.slice(0, 2000)));
}
