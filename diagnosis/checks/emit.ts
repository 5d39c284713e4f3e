import { tryParse } from "../../base/json.ts";
import type { Oddity } from "../../wires/round.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { BY_WORDING, cite, type Finding } from "../finding.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { offeredName } from "../signs/names.ts";
import { awaitsClient, usedHostedTool } from "../turns/hosted.ts";
import { speechOf } from "../turns/steps.ts";
import type { Step } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";
import { fusedFrom, lostNamespace } from "./namespace.ts";

/** What each fault of a call's envelope is, and how it reads. */
const ODDITIES: Partial<Record<Oddity | "length_finish", [AntipatternId, string]>> = {
  unfinished_stream: ["MODEL_STREAM_BROKEN", "The stream ended before the reply was complete"],
  unreadable_chunk: ["MODEL_STREAM_BROKEN", "A chunk of the reply is not JSON"],
  delta_without_index: ["DELTA_WITHOUT_INDEX", "The call's deltas have no index"],
  index_reused: ["INDEX_REUSED", "Several calls were streamed at one index"],
  call_without_name: ["CALL_NAME_MANGLED", "A call has no name"],
  name_repeated: ["CALL_NAME_MANGLED", "Several deltas repeat the call's name, so joining them doubles it"],
  call_without_id: ["CALL_ID_UNUSABLE", "A call has no id"],
  call_id_reused: ["CALL_ID_UNUSABLE", "Several calls have one id"],
  length_finish: ["LENGTH_FINISH_ENDS_LOOP", 'The reply has whole calls, and its finish_reason is "length"'],
  stop_finish: ["STOP_FINISH_ENDS_LOOP", 'The reply has calls, and its finish_reason is "stop"'],
};
/** An empty reply with more output tokens than this had something taken out of it. */
const FEWEST_TOKENS_OF_A_CALL = 12;
const OPENS_LIKE_A_CALL = /^(?:```\w*)?[\s[]{0,20}\{\s*"(?:name|tool|function|tool_name|function_name)"\s*:/;

/** Whether the calls came out in the protocol's form. `watched` says that a dispatch would have been seen. */
export function checkEmission(
  step: Step,
  trackedCalls: TrackedCall[],
  watched: boolean,
  isFirst: boolean,
): Finding[] {
  const { round: { reply, cancelled }, blind } = step.exchange;
  if (!reply || reply.error || blind || cancelled) return [];
  if (trackedCalls.length === 0) return [...swallowed(step, isFirst), ...isFirst ? botched(step) : []];
  return [
    ...trackedCalls.flatMap((tracked) =>
      writtenOut(tracked) ?? lostNamespace(tracked) ?? mangled(tracked) ?? []
    ).slice(0, 1),
    ...oddities(step, trackedCalls, watched),
  ];
}

/** An offered name with a special token, a namespace or another offered name stuck to it. */
export function isMangled(name: string, { tools }: Step): boolean {
  if (name.trim() === "" || /<\||\|>|<\/?\w+>|[\n{(]/.test(name) || fusedFrom(name, tools)) return true;
  const inner = tools.filter((tool) => name.includes(tool.name)).sort((a, b) =>
    b.name.length - a.name.length
  );
  const rest = inner.reduce((left, tool) => left.replaceAll(tool.name, ""), name);
  return inner.length > 0 &&
    /^(?:functions?[.:/]|default_api[.:])?(?:\W*|:\d+|json|commentary|analysis)$/.test(rest);
}

function writtenOut(
  { step, call: { name, written }, offered, sent, ran, places }: TrackedCall,
): Finding | undefined {
  if (!written || (step.prompted && (sent || ran || !offered))) return;
  const coped = sent !== undefined || ran;
  const { text } = speechOf(step.exchange);
  if (step.prompted) {
    // Such a client reads from the first brace to the last.
    if (tryParse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)) !== undefined) return;
    const detail = `The model's call to ${name} is not one JSON object: ${cite(text, 160)}.`;
    return { id: "PROMPTED_CALL_UNREADABLE", detail, places, coped };
  }
  const where = `into ${
    written.inReasoning ? "its reasoning" : "the reply text"
  } (${written.syntax} syntax, row ${places[0]!.position})`;
  const detail = `The model wrote its call to ${name} ${where}, ${
    coped ? "and the client read it from there" : "so the client had nothing to run"
  }.`;
  if (written.inReasoning) return { id: "CALL_IN_REASONING", detail, places, coped };
  return { id: "CALL_AS_TEXT", detail, places, coped };
}

function mangled({ step, call, offered, sent, ran, places }: TrackedCall): Finding | undefined {
  if (offered || call.name === "" || !isMangled(call.name, step)) return;
  return {
    id: "CALL_NAME_MANGLED",
    detail: `The call's name came out as ${cite(call.name)}.`,
    places,
    call,
    coped: sent !== undefined && ran,
  };
}

/** An odd envelope is the cause only where the step after it is missing. */
function oddities(step: Step, trackedCalls: TrackedCall[], watched: boolean): Finding[] {
  const { round: { reply, toolChoice }, place } = step.exchange;
  const unknown = !watched && !trackedCalls[0]!.next;
  const wentOut = trackedCalls.every(({ sent, ran, call }) =>
    sent
      ? !changeIn(tryParse(call.arguments) ?? null, sent.row.arguments)
      : ran || trackedCalls.some((twin) => twin.sent && twin.call.arguments === call.arguments)
  );
  const loopWentOn = wentOut || trackedCalls.some(({ message }) => message);
  const cameBack = wentOut && !trackedCalls[0]!.next?.exchange.round.reply?.error;
  const isWhole = reply!.finish === "length" &&
    trackedCalls.every(({ call }) => tryParse(call.arguments) !== undefined);
  const signs: (keyof typeof ODDITIES)[] = isWhole ? [...reply!.oddities, "length_finish"] : reply!.oddities;
  return signs.flatMap((oddity) => {
    const [id, sign] = ODDITIES[oddity] ?? [];
    // OpenAI itself ends a forced call with stop.
    if (!id || (oddity === "stop_finish" && toolChoice !== "auto" && loopWentOn)) return [];
    const survived = oddity.endsWith("_finish") ? loopWentOn : id === "CALL_ID_UNUSABLE" ? cameBack : wentOut;
    const outcome = survived
      ? "The client coped"
      : unknown
      ? "Many clients drop such a call"
      : "The client did not run it as meant";
    return [{
      id,
      detail: `${sign}. ${outcome}.`,
      places: [place],
      coped: survived || (unknown && id !== "MODEL_STREAM_BROKEN"),
    }];
  });
}

function swallowed({ exchange, tools }: Step, isFirst: boolean): Finding[] {
  const { oddities, usage, finish, media } = exchange.round.reply!;
  const { text, reasoning } = speechOf(exchange);
  const found = (id: AntipatternId, detail: string): Finding[] => [{ id, detail, places: [exchange.place] }];
  if (oddities.includes("calls_rejected") || awaitsClient(exchange.round)) return [];
  if (oddities.includes("finish_without_calls")) {
    return found(
      "CALL_SWALLOWED",
      `The finish_reason is ${
        exchange.round.reply!.statedFinish ?? '"tool_calls"'
      }, and the reply has no call.`,
    );
  }
  if (!isFirst || tools.length === 0 || text || media || usedHostedTool(exchange.round)) return [];
  if (finish === undefined) {
    return found("MODEL_STREAM_BROKEN", "The reply ended before it had any text, call or finish_reason.");
  }
  if (reasoning || finish !== "stop" || (usage?.output ?? 0) < FEWEST_TOKENS_OF_A_CALL) return [];
  return found(
    "CALL_SWALLOWED",
    `The model produced ${usage!.output} tokens, and the reply has no text, reasoning or call.`,
  );
}

/** No call can be read from it, and the user may have asked for JSON, so it is only a warning. */
function botched({ exchange, tools }: Step): Finding[] {
  const text = speechOf(exchange).text.slice(0, 2000);
  if (!OPENS_LIKE_A_CALL.test(text) || /"description"\s*:/.test(text)) return [];
  const [tool] = (text.match(/[\w.-]*\w/g) ?? []).flatMap((word) => offeredName(word, tools) ?? []);
  if (!tool) return [];
  const detail = `The reply opens like a call and names ${tool}, and holds no call: ${cite(text, 120)}.`;
  return [{ id: "CALL_BOTCHED", detail, places: [exchange.place], ...BY_WORDING }];
}
