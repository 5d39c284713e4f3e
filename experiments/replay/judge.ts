import { isDeepStrictEqual } from "node:util";
import { asArray, asString, spelled } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { STAGES } from "../../diagnosis/diagnosis.ts";
import { isEmptyPayload, payloadOf } from "../../trace/mcp-messages.ts";
import { makeTrial, type Trial } from "../results/trial.ts";
import { follow, nameOf, type Traffic } from "./calls.ts";
import { faultsIn } from "./faults.ts";
import type { Field, Fixture } from "./fixture.ts";
import type { Hop } from "./hops.ts";

/** The Python lab's row of output. */
export type Audit = Record<Field, unknown> & { verdict: "PASS" | "FAIL"; matched_expected: boolean };

export type FixtureTrial = Trial & {
  audit: Audit;
  /** It passed, or it failed as its `expected` says that it should. Any other fixture is a finding. */
  as_expected: boolean;
};

export async function judgeFixture(fixture: Fixture): Promise<FixtureTrial> {
  const { id, reply, expected, settings } = fixture;
  const traffic = await follow(fixture);
  const [fault] = [...faultsIn(fixture, traffic)]
    .sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
  const fields = fieldsOf(fixture, traffic, !fault && !reply.error);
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
      { ...measuresOf(fixture, traffic, fields), stage: fault?.stage, antipattern_id: fault?.id },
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
  fixture: Fixture,
  { calls, sent, listed = [], names }: Traffic,
  sound: boolean,
): Record<Field, unknown> {
  const selected = calls.map(({ call }) => call.name);
  const known = new Set([...names.keys(), ...names.values()]);
  const fictional = [
    ...selected.filter((name) => !names.has(name)),
    ...sent.map(nameOf).filter((name) => !known.has(name)),
  ];
  return {
    id: fixture.id,
    verdict: sound ? "PASS" : "FAIL",
    selected_tools: selected,
    fictional_tools: [...new Set(fictional)],
    advertised_tools: [...names.keys()],
    mcp_listed_tools: listed.map(({ name }) => name),
    mcp_called: sent.map(nameOf),
    finish_reason: fixture.finishReason,
    raw_schema_valid: calls.length === 0
      ? null
      : calls.every(({ offered, args, misfit }) => offered && args && !misfit),
    server_accepted: sent.length === 0 ? null : sent.every(({ refusal }) => !refusal),
    outcome: sent[0] ? outcomeOf(sent[0]) : null,
    ...fixture.settings,
  };
}

function outcomeOf({ refusal, result = {} }: Hop): string {
  return refusal ? "error" : isEmptyPayload(payloadOf(result)) ? "empty" : "success";
}

function measuresOf(
  { expected }: Fixture,
  { calls, names }: Traffic,
  fields: Record<Field, unknown>,
): Partial<Trial> {
  // What a fixture of a failure expects is what happened, and not what would have been right.
  const stated = expected.verdict !== "FAIL" && Array.isArray(expected.selected_tools);
  const wanted = asArray(stated && expected.selected_tools).map((name) =>
    names.get(spelled(name)) ?? spelled(name)
  );
  return {
    right_tool: wanted.length === 0
      ? null
      : isDeepStrictEqual(wanted.toSorted(), calls.map(({ tool }) => tool).sort()),
    rightly_no_call: stated && wanted.length === 0 ? calls.length === 0 : null,
    invented_tool: calls.some(({ offered }) => !offered),
    schema_valid: fields.raw_schema_valid as boolean | null,
    server_accepted: fields.server_accepted as boolean | null,
    expected: wanted.map((name) => ({ name })),
    calls: calls.map(({ tool, args, call }) => ({ name: tool, arguments: args ?? call.arguments })),
  };
}
