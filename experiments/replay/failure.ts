import { parseCaptured } from "../../base/captured.ts";
import { asObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type AntipatternId, ANTIPATTERNS } from "../../diagnosis/catalog/antipatterns.ts";
import { coverageIn } from "../../diagnosis/checks/deliver.ts";
import { toolOf, trackCalls, type TrackedCall } from "../../diagnosis/checks/tracked-call.ts";
import type { Diagnosed } from "../../diagnosis/diagnoser.ts";
import { type Stage, STAGES } from "../../diagnosis/diagnosis.ts";
import type { Finding } from "../../diagnosis/finding.ts";
import { offeredName } from "../../diagnosis/signs/names.ts";
import { isExample, writtenCalls } from "../../diagnosis/signs/written-calls.ts";
import { kindOf, parseSpelt } from "../bfcl/values.ts";
import type { ScoreFailure } from "../eval/score.ts";
import type { Fixture } from "./fixture.ts";

/** The findings of `why` that fail a fixture, even where the client coped. Each is reported under its row's first id. */
const COUNTED: [AntipatternId | null, ...AntipatternId[]][] = [
  ["TOOL_CHOICE_IGNORED"],
  [null, "CALL_SWALLOWED"],
  ["ARGUMENTS_NOT_JSON", "ARGUMENTS_CUT_OFF", "ARGUMENTS_ENCODED_TWICE"],
  ["ARGUMENTS_BREAK_SCHEMA"],
  ["MCP_NOT_CALLED"],
  ["ARGUMENTS_CHANGED"],
  ["RESULT_TRUNCATED"],
  ["RESULT_MISSING", "STRUCTURED_RESULT_LOST", "NO_FOLLOW_UP", "WRONG_CALL_ID"],
];

/** All that fails a fixture, by stage. */
export function failuresOf(fixture: Fixture, diagnosed: Diagnosed): ScoreFailure[] {
  return [...ofTurn(fixture, diagnosed)].sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
}

/** A capture may lack a part of its turn. A fixture is whole, so it also fails for some things that `why` lets pass. */
function* ofTurn(fixture: Fixture, { turn, findings }: Diagnosed): Generator<ScoreFailure> {
  const { hops, sent, reply, request: { tools, toolChoice } } = fixture;
  for (const [method, stage] of [["initialize", "connect"], ["tools/list", "list"]] as const) {
    const refusal = hops.findLast((hop) => hop.method === method)?.refusal;
    if (refusal) yield failure(stage, null, `${method} got ${refusal}.`);
  }
  yield* counted(
    findings.filter(({ id, call }) => !call && (id !== "CALL_SWALLOWED" || reply.finish === "tool_calls")),
  );
  if (toolChoice !== "auto" && (toolChoice === "none") === (reply.calls.length > 0)) {
    yield failure("choose", "TOOL_CHOICE_IGNORED", `The model ignored the tool_choice ${quote(toolChoice)}.`);
  }
  const text = reply.calls.length > 0 || isExample(reply.text) ? "" : reply.text;
  const [written] = writtenCalls(text, (name) => offeredName(name, tools));
  if (written) yield failure("emit", "CALL_AS_TEXT", `The model wrote its call to ${written.name} as text.`);
  const calls = trackCalls(turn, 0).filter(({ call }) => !call.written);
  for (const tracked of calls) {
    yield* ofCall(
      fixture,
      tracked,
      findings.filter(({ call }) => call === tracked.call),
    );
  }
  const unasked = sent.find(({ name }) =>
    sent.filter((hop) => hop.name === name).length >
      calls.filter(({ sent }) => sent?.row.tool === name).length
  );
  if (!unasked) return;
  yield failure(
    "dispatch",
    null,
    `The server got a call to ${quote(unasked.name)} that the model did not make.`,
  );
}

function* ofCall(
  { names, listed, bodies }: Fixture,
  tracked: TrackedCall,
  findings: Finding[],
): Generator<ScoreFailure> {
  const { call, offered, sent, result, next, echo, message } = tracked;
  const tool = toolOf(tracked);
  if (!offered) {
    yield failure(
      "choose",
      "FICTIONAL_TOOL_NAME",
      `The model called ${quote(call.name)}, which was not offered.`,
    );
  } else if (listed?.every(({ name }) => name !== names.get(call.name))) {
    yield failure("offer", null, `${quote(call.name)} was offered, and the server did not list it.`);
  }
  if (sent && sent.row.tool !== tool) {
    yield failure(
      "dispatch",
      "MCP_NOT_CALLED",
      `The model called ${tool}, and no tools/call for it followed.`,
    );
  }
  if (sent?.reply?.error) yield failure("execute", "MCP_ERROR", `${tool} got ${sent.row.error}.`);
  const hasResults = next?.exchange.round.messages.some(({ role }) => role === "tool");
  if (hasResults && (!message || message.callId !== call.id || (echo ?? call).id !== call.id)) {
    yield failure(
      "deliver",
      "WRONG_CALL_ID",
      `The follow-up does not keep the id ${quote(call.id)} of the call to ${tool}.`,
    );
  }
  const delivered = !bodies.followUp || (result && message && coverageIn(result, message.text) === "whole");
  yield* counted(findings.filter(({ id }) => !delivered || ANTIPATTERNS[id].stage !== "deliver"));

  const declared = (...path: string[]): unknown => valueAt(offered?.parameters, ["properties", ...path]);
  const given = parseCaptured(call.arguments);
  // JSON Schema takes 2024.0 for an integer. The Python lab does not, and its fixtures may expect that.
  for (const [key, value] of Object.entries(asObject(given && parseSpelt(call.arguments)))) {
    if (kindOf(value) !== "float" || declared(key, "type") !== "integer") continue;
    const misfit = `${quote(key)} is written as a float: expected integer.`;
    yield failure(
      "arguments",
      "ARGUMENTS_BREAK_SCHEMA",
      `The arguments for ${tool} do not fit its schema: ${misfit}`,
    );
  }
  for (const [key, value] of Object.entries(asObject(sent?.row.arguments))) {
    const isDefault = value === null || JSON.stringify(value) === JSON.stringify(declared(key, "default"));
    if (isDefault || valueAt(given, [key]) != null) continue;
    const change = `${quote(key)} was missing, and went out as ${quote(value)}`;
    yield failure("dispatch", "ARGUMENTS_CHANGED", `In the call to ${tool}, ${change}.`);
  }
}

function counted(findings: Finding[]): ScoreFailure[] {
  return findings.flatMap(({ id, detail, call }) => {
    if (id === "ARGUMENTS_ENCODED_TWICE" && /^\s*\{/.test(call!.arguments)) id = "ARGUMENTS_BREAK_SCHEMA";
    const row = COUNTED.find((ids) => ids.includes(id));
    return row ? failure(ANTIPATTERNS[id].stage, row[0], detail) : [];
  });
}

function failure(stage: Stage, antipattern_id: AntipatternId | null, detail: string): ScoreFailure {
  return { stage, antipattern_id, detail };
}
