import { wireNamed } from "../../wires/wires.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { BY_WORDING, cite, type Finding } from "../finding.ts";
import { type Coverage, coverage, hasBothEnds, hasWords, plainText, textOf } from "../signs/coverage.ts";
import { isSameCall } from "../turns/link.ts";
import { tailSince } from "../turns/turn.ts";
import { toolOf, type TrackedCall } from "./tracked-call.ts";
import { readsAsError } from "../signs/failures.ts";
import { garblingIn } from "../signs/garbled-text.ts";
import { ROUNDING_FIX, roundingIn } from "../signs/rounded-numbers.ts";
import { checkProgramOutput } from "./indirect.ts";

/**
 * Whether the result reached the model, whole and under the right id. Undefined where the capture cannot tell.
 * `all` are the turn's calls.
 */
export function checkDelivery(tracked: TrackedCall, all: TrackedCall[]): Finding[] | undefined {
  const { call, sent, result, next, echo, message } = tracked;
  const found = (id: AntipatternId, detail: string, coped = false): Finding[] => {
    const places = [sent?.place ?? tracked.step.exchange.place, ...next ? [next.exchange.place] : []];
    return [{ id, detail, places, coped }];
  };
  const tool = toolOf(tracked);
  const inProgram = call.through?.program && checkProgramOutput(tracked, all);
  if (inProgram) return inProgram;
  if (!next) return sent && [noFollowUp(tracked, all)];
  if (next.exchange.unread) return undefined;
  const { round, row } = next.exchange;
  const { after, echoed } = tailSince(tracked.step.exchange.round.messages, round.messages);
  const refused = round.reply?.error !== undefined;
  const ids = [...tracked.step.calls, ...echoed].map(({ id }) => id);
  const covered = result && message ? coverageIn(result, message.text) : undefined;
  const isAmiss = !message || (covered !== undefined && covered !== "whole");
  const holder = isAmiss && after.find((other) =>
    other.role === "tool" && other !== message &&
    (result && hasContent(result) ? coverageIn(result, other.text) === "whole" : !ids.includes(other.callId))
  );

  if (holder) {
    const under = holder.callId ? `under ${cite(holder.callId)}` : "with no id";
    return found(
      "WRONG_CALL_ID",
      `The call to ${tool} is ${cite(echo?.id ?? call.id)}, and its result went to the model ${under}.`,
    );
  }
  if (round.continues && refused && after.every(({ role }) => role !== "tool")) {
    const detail =
      `The next request goes on from the reply that called ${tool}, and brings no result for that call.`;
    const fix =
      "Send a result for every call before the next prompt, also for one that was interrupted, or go on from an earlier reply.";
    return found("RESULT_MISSING", detail).map((finding) => ({ ...finding, fix }));
  }
  if (!message && round.messages.length > 0 && round.messages.every(({ role }) => role === "system")) {
    const detail = `The follow-up has only the instructions, without the prompt or the result of ${tool}.`;
    const fix =
      "Have the client keep enough history for a whole turn: the prompt, the calls and each result.";
    return found("RESULT_MISSING", detail).map((finding) => ({ ...finding, fix }));
  }
  if (!message) return found("RESULT_MISSING", `The follow-up has no message for the call to ${tool}.`);
  if (message.role === "tool" && refused && !round.continues && next.exchange.socket === undefined) {
    if (!echo) {
      return found(
        "WRONG_CALL_ID",
        `The follow-up has the result of ${tool}, and not the message that called it.`,
      );
    }
    if (echo.id && !message.callId && !wireNamed(round.wire)?.resultsWithoutIds) {
      return found("WRONG_CALL_ID", `The result of ${tool} went to the model with no id.`);
    }
  }
  if (!sent) return [];
  if (!result || !row.request || (row.user_text_omitted && message.role === "user")) return undefined;
  const instead = `the model got ${cite(message.text, 120)}`;
  const change = changeOf(tracked);
  if (change) {
    return [{ ...found("RESULT_CHANGED", `In the result of ${tool}, ${change[0]}.`)[0]!, fix: change[1] }];
  }
  if (covered === "part") {
    const length = (textOf(result).join("") || JSON.stringify(result.structuredContent)).length;
    const part = hasBothEnds(textOf(result), message.text)
      ? `${message.text.length}: the start and the end, without the middle`
      : `only part of them, ending ${cite(message.text.slice(-60))}`;
    return found("RESULT_TRUNCATED", `${tool} gave ${length} characters, and the model got ${part}.`);
  }
  if (covered === "none" && !hasWords(textOf(result))) {
    return found(
      "STRUCTURED_RESULT_LOST",
      `${tool} gave its data in structuredContent alone, and ${instead}.`,
    );
  }
  if (covered === "none" || isClientError(message.text, result)) {
    const isOnWire = covered === "none" || message.isError;
    return found("RESULT_MISSING", `${tool} answered ${cite(textOf(result).join(" "), 120)}, and ${instead}.`)
      .map((finding) => isOnWire ? finding : { ...finding, ...BY_WORDING });
  }
  const media = asArray(result.content).map(asObject).find(({ type }) =>
    type === "image" || type === "audio"
  );
  const isInline = message.text.includes(asString(media?.data)?.slice(0, 40) ?? "");
  if (media && after.every((other) => other.media === 0) && message.media === 0) {
    const how = isInline ? "only as Base64 text" : "not at all";
    return found("MEDIA_LOST", `${tool} gave an ${media.type} block, which reached the model ${how}.`);
  }
  if (!hasWords(textOf(result)) && hasWords(result.structuredContent)) {
    return found(
      "RESULT_WITHOUT_TEXT",
      `${tool} gave its data in structuredContent alone. This client passed it on, and one that reads only text would lose it.`,
      true,
    );
  }
  if (coverage(result.structuredContent, message.text) !== "none") return [];
  return found(
    "STRUCTURED_RESULT_LOST",
    `The text of ${tool} reached the model, and the further data in its structuredContent did not.`,
    true,
  );
}

/** A value that reached the model as another. */
function changeOf({ sent, result, message, next }: TrackedCall): [what: string, fix: string] | undefined {
  const reply = sent!.row.batch ? "" : (sent!.task?.last ?? sent!).row.response?.body ?? "";
  const rounding = roundingIn(reply, message!.text);
  // Where an API takes results as objects, the rounding may be the lab's own.
  if (rounding && next!.exchange.row.request?.body?.includes(rounding.split(" ").at(-1)!)) {
    return [rounding, ROUNDING_FIX];
  }
  if (!/\P{ASCII}|\\u/u.test(message!.text)) return;
  const garbling = garblingIn(plainText(result), plainText(message!.text));
  return garbling
    ? [garbling, "Have the client read the server's replies as UTF-8, whatever the charset or locale."]
    : undefined;
}

/** A client that went back to the model before does have a loop. */
function noFollowUp(tracked: TrackedCall, all: TrackedCall[]): Finding {
  const detail = `${toolOf(tracked)} answered, and no request to the model followed.`;
  const finding: Finding = { id: "NO_FOLLOW_UP", detail, places: [tracked.sent!.place] };
  const rounds = new Set(all.map(({ step }) => step)).size;
  if (rounds === 1) {
    const design =
      "An agent that is set to end on a tool's result looks the same on the wire, and is then sound.";
    return { ...finding, detail: `${detail} ${design}` };
  }
  const repeated = all.find(({ step, call }, at) =>
    all.slice(0, at).some((other) => other.step !== step && isSameCall(other.call, call))
  );
  const waste = repeated ? ` The model had repeated its call to ${toolOf(repeated)}.` : "";
  return {
    ...finding,
    detail: `${detail} The client stopped after round ${rounds}, which may be its limit on rounds.${waste}`,
    fix:
      "Raise the client's limit on rounds, or tell the model to answer once it has what it needs. If the limit is higher, read the client's log.",
  };
}

/** Clients pass on the text, or the structured content, or both. */
export function coverageIn(result: JsonObject, text: string): Coverage {
  const forms = [textOf(result), result.structuredContent].filter(hasWords).map((form) =>
    coverage(form, text)
  );
  return forms.length === 0 || forms.includes("whole") ? "whole" : forms.includes("part") ? "part" : "none";
}

function hasContent(result: JsonObject): boolean {
  return hasWords(textOf(result)) || hasWords(result.structuredContent);
}

/** A client that refuses a result may quote it in its error. A placeholder for an empty one is no error. */
function isClientError(text: string, result: JsonObject): boolean {
  const own = [...textOf(result), JSON.stringify(result.structuredContent ?? "")];
  const isError = (some: string): boolean =>
    readsAsError(some) && /error|exception|fail/i.test(some.slice(0, 300));
  return isError(text) && !own.some((some) => /error|exception|fail/i.test(some.slice(0, 300)));
}
