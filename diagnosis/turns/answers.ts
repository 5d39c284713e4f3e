// Answers that are not plain text: a call of an output tool, and JSON that the client may send back to be mended.
import { parseCaptured } from "../../base/captured.ts";
import { outputTools } from "../../clients/conventions/output-tools.ts";
import type { ModelExchange } from "./exchanges.ts";
import { type Call, listedAs, type Step, type Turn } from "./turn.ts";

const RETRY_MS = 30_000;
const COMPLAINT =
  /\bvalidation\b|\b(?:invalid|not valid|valid) json\b|\bschema\b|\b(?:fix|correct) (?:the|your) (?:error|mistake)|\b(?:could not|couldn't|failed to) parse/i;

/** The calls of a step that are the answer, or a try at it. A tool that a server has, or whose result the model used, is none. */
export function outputCalls(turn: Turn, step: Step): Call[] {
  const last = turn.steps.findLast(({ loop }) => loop === step.loop) ?? step;
  const endsOnOutput = last.calls.some((call) => isOutput(turn, last, call));
  return endsOnOutput ? step.calls.filter((call) => isOutput(turn, step, call)) : [];
}

function isOutput(turn: Turn, { exchange }: Step, { name, sent, written }: Call): boolean {
  return !written && sent.length === 0 && !listedAs(turn, name) &&
    outputTools(exchange.round).some((tool) => tool.name === name);
}

/** Whether a code agent's program gives the answer. */
export function answersInCode({ calls, tools }: Step): boolean {
  const sites = calls.flatMap(({ program }) => program?.inText ? program.sites : []);
  return sites.length > 0 &&
    outputTools({ tools, toolChoice: "auto" }).some(({ name }) => sites.some((site) => site.name === name));
}

/** Whether a request takes up a reply with no call in it: to bring its program's output, or to have its JSON mended. */
export function takesUpText(step: Step, { round, start }: ModelExchange): boolean {
  const { round: before, end } = step.exchange;
  const said = before.reply?.text.trim();
  const program = step.calls[0]?.program;
  if (!said || !(program?.inText || (before.answerSchema && step.calls.length === 0))) return false;
  const [echo, latest] = [round.messages.at(-2), round.messages.at(-1)];
  const follows = latest?.role === "user" &&
    (round.continues !== undefined
      ? round.continues === before.reply!.id
      : echo?.role === "assistant" && echo.text.includes(program?.source.trim() ?? said));
  if (program) return follows && !answersInCode(step);
  if (!round.answerSchema || !(start - end < RETRY_MS)) return false;
  const asksAgain = round.messages.length === before.messages.length &&
    latest?.text === before.messages.at(-1)?.text && parseCaptured(said) === undefined;
  return asksAgain || (follows && COMPLAINT.test(latest.text.slice(0, 2000)));
}
