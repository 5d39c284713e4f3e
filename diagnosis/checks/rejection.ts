// Some providers check the model's calls themselves, and refuse or mark a reply whose calls they find wrong.
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { type Finding, listOf } from "../finding.ts";
import type { Step } from "../turns/turn.ts";
import { toolOf, type TrackedCall } from "./tracked-call.ts";

const REJECTIONS: [RegExp, AntipatternId][] = [
  [/tool[ _]choice is \w+, but (?:the )?model|model did not call (?:a|the|any) tool/i, "TOOL_CHOICE_IGNORED"],
  [/attempted to call tool .{0,200}not in request/i, "FICTIONAL_TOOL_NAME"],
  [/(?:parameters|arguments) for tool .{0,200}did not match (?:the )?schema/i, "CALL_REJECTED"],
];

/** The model's fault that an endpoint's error reports, although its status blames the request. */
export function rejectionIn(said: string): AntipatternId | undefined {
  return REJECTIONS.find(([pattern]) => pattern.test(said))?.[1];
}

/** `later` are the calls of the turn's later rounds. */
export function checkRejection(
  { exchange }: Step,
  trackedCalls: TrackedCall[],
  later: TrackedCall[],
): Finding[] {
  if (!exchange.round.reply?.oddities.includes("calls_rejected")) return [];
  const calls = trackedCalls.length > 0 ? `call to ${listOf(trackedCalls.map(toolOf))}` : "call";
  return [{
    id: "CALL_REJECTED",
    detail: `The provider says that the model's ${calls} breaks its schema, and must not be run.`,
    places: [exchange.place],
    coped: [...trackedCalls, ...later].some(({ ran }) => ran),
  }];
}
