import { didYouMean, plural } from "../../base/text.ts";
import { BY_WORDING, cite, type Finding, listOf } from "../finding.ts";
import { offeredName, wraps } from "../signs/names.ts";
import { claimIn, denialIn } from "../signs/claims.ts";
import { promiseIn } from "../signs/promises.ts";
import { awaitsClient, usedHostedTool } from "../turns/hosted.ts";
import { speechOf } from "../turns/steps.ts";
import { promptOf, type Step } from "../turns/turn.ts";
import { isMangled } from "./emit.ts";
import { toolOf, type TrackedCall } from "./tracked-call.ts";

/** Whether the model chose an offered tool, or rightly none. `earlier` and `later` are the turn's other calls. */
export function checkChoice(
  step: Step,
  trackedCalls: TrackedCall[],
  earlier: TrackedCall[],
  later: TrackedCall[],
): Finding[] {
  const { round: { reply, cancelled }, blind } = step.exchange;
  if (!reply || reply.error || blind || cancelled) return [];
  const madeUp = later.some(({ ran }) => ran);
  const findings = trackedCalls.flatMap((tracked) => invented(tracked, madeUp) ?? []);
  // A tool that the provider runs meets a forced choice and keeps a promise, and a paused reply may yet do so.
  if (usedHostedTool(step.exchange.round) || awaitsClient(step.exchange.round)) return findings;
  // A reply that broke off may have been about to call.
  const isWhole = reply.oddities.every((oddity) =>
    oddity !== "unfinished_stream" && oddity !== "finish_without_calls"
  );
  const ignored = isWhole ? ignoredChoice(step, trackedCalls) : undefined;
  if (ignored) findings.push({ ...ignored, coped: earlier.some(({ ran }) => ran) || madeUp });
  else if (isWhole && trackedCalls.length === 0) {
    findings.push(...promised(step, earlier).map((found) => ({ coped: madeUp, ...found })));
  }
  return findings;
}

/** For the whole turn. */
export function checkExpected(step: Step, trackedCalls: TrackedCall[], expectTool: string): Finding[] {
  const { round: { reply }, blind, place } = step.exchange;
  const isExpected = (tracked: TrackedCall): boolean =>
    toolOf(tracked) === expectTool || wraps(tracked.call.name, expectTool);
  if (!reply || reply.error || (blind && reply.finish === undefined) || trackedCalls.some(isExpected)) {
    return [];
  }
  const did = trackedCalls.length > 0
    ? `called only ${listOf([...new Set(trackedCalls.map(toolOf))])}`
    : `answered ${cite(reply.text, 120)}`;
  return [{
    id: "EXPECTED_TOOL_NOT_CHOSEN",
    detail: `${cite(expectTool)} was offered, and the model ${did}.`,
    places: [place],
  }];
}

function invented(
  { step, call, offered, sent, ran, places }: TrackedCall,
  madeUp: boolean,
): Finding | undefined {
  if (offered || isMangled(call.name, step) || (call.written && !step.prompted)) return;
  // The provider holds the tools of an earlier response, or of a stored prompt.
  if (step.tools.length === 0 && (sent || ran)) return;
  const meant = offeredName(call.name, step.tools);
  const hint = meant
    ? ` It left part of ${cite(meant)} out.`
    : didYouMean(call.name, step.tools.map(({ name }) => name));
  const detail = `The model called ${cite(call.name)}, which is not among the ${
    plural(step.tools.length, "offered tool")
  }.${hint}`;
  return { id: "FICTIONAL_TOOL_NAME", detail, places, call, coped: (sent !== undefined && ran) || madeUp };
}

function ignoredChoice(step: Step, trackedCalls: TrackedCall[]): Finding | undefined {
  const { round: { toolChoice, acknowledged, reply }, place } = step.exchange;
  if (toolChoice === "auto" || toolChoice === "none" || step.tools.length === 0) return;
  const isMet = toolChoice === "required"
    ? trackedCalls.length > 0
    : trackedCalls.some(({ call }) => wraps(call.name, toolChoice.name));
  if (isMet) return;
  const forced = toolChoice === "required" ? '"required"' : cite(toolChoice.name);
  // A server that enforces the choice may only forbid the model to stop, and so let it ramble.
  if (trackedCalls.length === 0 && reply?.finish === "length") {
    return {
      id: "TOOL_CHOICE_IGNORED",
      fix:
        "Force a call only where one is needed, or raise the limit on output tokens. The server may well enforce tool_choice.",
      detail:
        `tool_choice was ${forced}, and the model reached the limit on output tokens before any call. It said ${
          cite(speechOf(step.exchange).text, 120)
        }.`,
      places: [place],
    };
  }
  const did = trackedCalls.length > 0
    ? `called ${listOf(trackedCalls.map(({ call }) => call.name))}`
    : `made no call and said ${cite(speechOf(step.exchange).text, 120)}`;
  const fix = toolChoice === "required"
    ? undefined
    : 'Offer only that tool, with tool_choice: "required". Some servers ignore a named choice.';
  const inTime = acknowledged === undefined ? "" : ` ${declaredInTime(step, acknowledged)}`;
  return {
    id: "TOOL_CHOICE_IGNORED",
    fix,
    detail: `tool_choice was ${forced}, and the model ${did}.${inTime}`,
    places: [place],
  };
}

function declaredInTime({ tools }: Step, acknowledged: boolean | undefined): string {
  const declared = `The client had declared ${
    listOf(tools.map(({ name }) => name), 3)
  } before the response was created`;
  return acknowledged
    ? `${declared}, and the server had confirmed that, so the model is at fault.`
    : `${declared}, though the server had not confirmed that.`;
}

/** Wording breaks a turn only as a promise that points at an offered tool. */
function promised(step: Step, earlier: TrackedCall[]): Finding[] {
  const { round, place } = step.exchange;
  if (step.tools.length === 0 || round.toolChoice === "none") return [];
  const { text } = speechOf(step.exchange);
  const prompt = promptOf(round.messages)?.text ?? "";
  const promise = promiseIn(text, step.tools, prompt);
  const neverCalled = earlier.length === 0 && !round.continues &&
    round.messages.every(({ role }) => role !== "assistant" && role !== "tool");
  const sentence = promise?.sentence ?? (neverCalled ? claimIn(text, step.tools) : undefined);
  if (sentence === undefined) {
    const denial = earlier.length === 0 ? denialIn(text) : undefined;
    const detail = `The model was offered ${plural(step.tools.length, "tool")}, and said ${
      cite(denial, 160)
    }.`;
    return denial ? [{ id: "MODEL_DENIES_TOOLS", detail, places: [place], ...BY_WORDING }] : [];
  }
  const inTime = round.acknowledged !== undefined ? ` ${declaredInTime(step, round.acknowledged)}` : "";
  // A reply that was cut at a limit may have been about to call.
  const isCause = promise?.pointsAtTool && round.reply?.finish !== "length";
  return [{
    id: "PROMISE_WITHOUT_CALL",
    detail: `The model said ${cite(sentence, 160)} and made no call.${inTime}`,
    places: [place],
    ...isCause ? { basis: "wording" } : BY_WORDING,
  }];
}
