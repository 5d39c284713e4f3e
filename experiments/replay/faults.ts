import { quote } from "../../base/text.ts";
import type { AntipatternId } from "../../diagnosis/catalog/antipatterns.ts";
import { coverage, hasWords, textOf } from "../../diagnosis/signs/coverage.ts";
import { offeredName } from "../../diagnosis/signs/names.ts";
import { isExample, writtenCalls } from "../../diagnosis/signs/written-calls.ts";
import type { Stage } from "../../diagnosis/diagnosis.ts";
import type { Message } from "../../wires/round.ts";
import { argumentChange, type Followed, nameOf, type Traffic } from "./calls.ts";
import type { Fixture } from "./fixture.ts";

/** `id` is absent where `why` has no name for it. */
export interface Fault {
  stage: Stage;
  id?: AntipatternId;
  detail: string;
}

function fault(stage: Stage, id: AntipatternId | undefined, detail: string): Fault {
  return { stage, id, detail };
}

/** All that is wrong in a fixture, in no order. */
export function* faultsIn(fixture: Fixture, traffic: Traffic): Generator<Fault> {
  const { hops, followUp } = fixture;
  for (const [method, stage] of [["initialize", "connect"], ["tools/list", "list"]] as const) {
    const refusal = hops.findLast((hop) => hop.method === method)?.refusal;
    if (refusal) yield fault(stage, undefined, `${method} got ${refusal}.`);
  }
  yield* replyFaults(fixture);
  for (const followed of traffic.calls) {
    yield* callFaults(followed, traffic);
    if (followUp && followed.sent) yield* deliveryFaults(followed, followUp);
  }
  for (const hop of traffic.sent.filter((hop) => !traffic.calls.some(({ sent }) => sent === hop))) {
    yield fault(
      "dispatch",
      undefined,
      `The server got a call to ${quote(nameOf(hop))} that the model did not make.`,
    );
  }
}

function* replyFaults({ request: { tools, toolChoice }, reply }: Fixture): Generator<Fault> {
  const names = reply.calls.map(({ name }) => name);
  const ignored = typeof toolChoice === "object"
    ? !names.includes(toolChoice.name)
    : toolChoice === (names.length === 0 ? "required" : "none");
  if (ignored) {
    const did = names.length === 0 ? "made no call" : `called ${names.join(", ")}`;
    yield fault(
      "choose",
      "TOOL_CHOICE_IGNORED",
      `tool_choice was ${quote(toolChoice)}, and the model ${did}.`,
    );
  }
  if (names.length > 0) return;
  if (reply.finish === "tool_calls") {
    yield fault("emit", undefined, "The finish reason is tool_calls, and the reply has no call.");
  }
  const [written] = isExample(reply.text) ? [] : writtenCalls(reply.text, (name) => offeredName(name, tools));
  if (written) yield fault("emit", "CALL_AS_TEXT", `The model wrote its call to ${written.name} as text.`);
}

function* callFaults(followed: Followed, { listed }: Traffic): Generator<Fault> {
  const { call, tool, offered, args, misfit, sent } = followed;
  if (!offered) {
    yield fault(
      "choose",
      "FICTIONAL_TOOL_NAME",
      `The model called ${quote(call.name)}, which was not offered.`,
    );
  } else if (listed && !listed.some(({ name }) => name === tool)) {
    yield fault("offer", undefined, `${quote(call.name)} was offered, and the server did not list it.`);
  }
  if (!args) {
    const detail = `The arguments for ${tool} are not a JSON object: ${quote(call.arguments, 120)}.`;
    yield fault("arguments", "ARGUMENTS_NOT_JSON", detail);
  }
  if (misfit) {
    yield fault(
      "arguments",
      "ARGUMENTS_BREAK_SCHEMA",
      `The arguments for ${tool} do not fit its schema: ${misfit}`,
    );
  }
  if (!sent) {
    return yield fault(
      "dispatch",
      "MCP_NOT_CALLED",
      `The model called ${tool}, and no tools/call for it was sent.`,
    );
  }
  const change = argumentChange(followed, sent);
  if (change) yield fault("dispatch", "ARGUMENTS_CHANGED", `In the call to ${tool}, ${change}.`);
  if (sent.refusal) yield fault("execute", "MCP_ERROR", `${tool} got ${sent.refusal}.`);
}

function* deliveryFaults({ call, tool, sent }: Followed, messages: Message[]): Generator<Fault> {
  // Results from earlier in the chat prove nothing about this call.
  const echoAt = messages.findLastIndex(({ calls }) => calls.length > 0);
  const results = messages.slice(echoAt + 1).filter(({ role }) => role === "tool");
  const message = results.find(({ callId }) => callId === call.id);
  if (results.length === 0) {
    return yield fault("deliver", "RESULT_MISSING", `The follow-up has no message for the call to ${tool}.`);
  }
  if (!message || (echoAt !== -1 && !messages[echoAt]!.calls.some(({ id }) => id === call.id))) {
    const ids = quote(
      message ? messages[echoAt]!.calls.map(({ id }) => id) : results.map(({ callId }) => callId),
    );
    return yield fault(
      "deliver",
      "WRONG_CALL_ID",
      `The call to ${tool} is ${quote(call.id)}, and the follow-up has ${ids}.`,
    );
  }
  const { result = {} } = sent!;
  const covered = [textOf(result), result.structuredContent].filter(hasWords)
    .map((form) => coverage(form, message.text));
  if (covered.length === 0 || covered.includes("whole")) return;
  const id = covered.includes("part") ? "RESULT_TRUNCATED" : "RESULT_MISSING";
  yield fault(
    "deliver",
    id,
    `The model got ${quote(message.text, 120)}, which is not the whole result of ${tool}.`,
  );
}
