import { isDeepStrictEqual } from "node:util";
import { asArray, asString, isObject, spelled, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { parseCaptured } from "../../base/captured.ts";
import { diagnoseEntries, numbered } from "../../diagnosis/diagnoser.ts";
import { isEmptyPayload, payloadOf } from "../../trace/mcp-messages.ts";
import { makeTrial, type Trial } from "../results/trial.ts";
import { failuresOf } from "./failure.ts";
import type { Field, Fixture } from "./fixture.ts";
import type { Hop } from "./hops.ts";
import { traceOf } from "./rows.ts";

/** The Python lab's row of output. */
export type Audit = Record<Field, unknown> & { verdict: "PASS" | "FAIL"; matched_expected: boolean };

export type FixtureTrial = Trial & {
  audit: Audit;
  /** It passed, or it failed as its `expected` says that it should. Any other fixture is a finding. */
  as_expected: boolean;
};

export async function judgeFixture(fixture: Fixture): Promise<FixtureTrial> {
  const { id, reply, expected, settings } = fixture;
  const turns = await Array.fromAsync(diagnoseEntries(numbered(traceOf(fixture))));
  const failures = failuresOf(fixture, turns.find(({ turn }) => turn.steps.length > 0)!);
  const [fault] = failures;
  const fields = fieldsOf(
    fixture,
    !fault && !reply.error,
    failures.every(({ stage }) => stage !== "arguments"),
  );
  const mismatch = (Object.keys(expected) as Field[])
    .find((field) => !isDeepStrictEqual(expected[field], fields[field]));
  const passed = fields.verdict === "PASS" && !mismatch;
  const details = [
    reply.error ? `The endpoint failed: ${quote(reply.error.message, 200)}.` : fault?.detail,
    mismatch && `${mismatch} is ${quote(fields[mismatch])}, and ${quote(expected[mismatch])} is expected.`,
  ];
  const trial = makeTrial({
    case: id,
    repeat: 0,
    cell: { model: asString(settings.model) ?? "unknown" },
    outcome: reply.error ? "endpoint_error" : passed ? "pass" : "fail",
    ...!reply.error &&
      { ...measuresOf(fixture, fields), ...fault },
    input_tokens: reply.usage?.input,
    output_tokens: reply.usage?.output,
    detail: details.filter(Boolean).join(" ") || null,
  });
  return {
    ...trial,
    audit: { ...fields, verdict: passed ? "PASS" : "FAIL", matched_expected: !mismatch },
    as_expected: passed || (!mismatch && expected.verdict === "FAIL"),
  };
}

function fieldsOf(
  { id, reply, bodies, settings, sent, listed = [], names }: Fixture,
  sound: boolean,
  argumentsFit: boolean,
): Record<Field, unknown> {
  const selected = reply.calls.map(({ name }) => name);
  const called = sent.map(({ name }) => name);
  const known = new Set([...names.keys(), ...names.values()]);
  const fictional = [
    ...selected.filter((name) => !names.has(name)),
    ...called.filter((name) => !known.has(name)),
  ];
  return {
    id,
    verdict: sound ? "PASS" : "FAIL",
    selected_tools: selected,
    fictional_tools: [...new Set(fictional)],
    advertised_tools: [...names.keys()],
    mcp_listed_tools: listed.map(({ name }) => name),
    mcp_called: called,
    finish_reason: valueAt(bodies.completion, ["choices", 0, "finish_reason"]) ?? null,
    raw_schema_valid: selected.length === 0
      ? null
      : argumentsFit && selected.every((name) => names.has(name)),
    server_accepted: sent.length === 0 ? null : sent.every(({ refusal }) => !refusal),
    outcome: sent[0] ? outcomeOf(sent[0]) : null,
    ...settings,
  };
}

function outcomeOf({ refusal, result = {} }: Hop): string {
  return refusal ? "error" : isEmptyPayload(payloadOf(result)) ? "empty" : "success";
}

function measuresOf({ expected, reply, names }: Fixture, fields: Record<Field, unknown>): Partial<Trial> {
  const calls = reply.calls.map(({ name, arguments: text }) => {
    const parsed = parseCaptured(text.trim() || "{}");
    return { name: names.get(name) ?? name, arguments: isObject(parsed) ? parsed : text };
  });
  // What a fixture of a failure expects is what happened, and not what would have been right.
  const stated = expected.verdict !== "FAIL" && Array.isArray(expected.selected_tools);
  const wanted = asArray(stated && expected.selected_tools).map((name) =>
    names.get(spelled(name)) ?? spelled(name)
  );
  return {
    right_tool: wanted.length === 0
      ? null
      : isDeepStrictEqual(wanted.toSorted(), calls.map(({ name }) => name).sort()),
    rightly_no_call: stated && wanted.length === 0 ? calls.length === 0 : null,
    invented_tool: reply.calls.some(({ name }) => !names.has(name)),
    schema_valid: fields.raw_schema_valid as boolean | null,
    server_accepted: fields.server_accepted as boolean | null,
    expected: wanted.map((name) => ({ name })),
    calls,
  };
}
