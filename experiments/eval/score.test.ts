import assert from "node:assert/strict";
import type { Evidence, Expectation, MadeCall } from "./evidence.ts";
import { type Score, score } from "./score.ts";

const schema = { type: "object", properties: { n: { type: "integer" } } };

function made(name: string, n: unknown, outcome: MadeCall["outcome"] = "success"): MadeCall {
  return { name, arguments: { n }, outcome, schema };
}

function judge(
  expected: Expectation["expected"],
  calls: MadeCall[],
  more: Partial<Evidence> = {},
): Promise<Score> {
  return score({ prompt: "p", answer: "a", strict: false, calls, ...more }, { expected, allow: ["look"] });
}

const GET_1 = [{ name: "get", arguments: { n: 1 } }];

Deno.test("a trial passes only with the expected calls, accepted, and no others", async () => {
  const table: [MadeCall[], outcome: string, stage?: string][] = [
    [[made("get", 1)], "pass"],
    [[made("look", 1), made("get", 1)], "pass"],
    [[made("get", true, "error"), made("get", 1)], "pass"],
    [[], "fail", "choose"],
    [[made("put", 1), made("get", 1)], "fail", "choose"],
    [[made("put", 1, "error"), made("get", 1)], "fail", "choose"],
    [[made("get", 2), made("get", 1)], "fail", "choose"],
    [[made("get", 2)], "fail", "arguments"],
    [[made("get", 1, "error")], "fail", "execute"],
    [[made("get", 1, "unseen")], "inconclusive"],
  ];
  for (const [calls, ...wanted] of table) {
    const { outcome, stage } = await judge(GET_1, calls);
    assert.deepEqual([outcome, stage].filter(Boolean), wanted, JSON.stringify(calls));
  }
});

Deno.test("a loose pattern does not take the call that a strict one needs", async () => {
  const expected = [{ name: "get" }, ...GET_1];
  assert.equal((await judge(expected, [made("get", 1), made("get", 2)])).outcome, "pass");
  assert.equal((await judge(expected, [made("get", 3), made("get", 2)])).outcome, "fail");
  assert.equal((await judge(expected, [made("get", 1)])).right_tool, false);
});

Deno.test("a coerced call passes, and is still not valid as sent", async () => {
  const { outcome, schema_valid, server_accepted } = await judge(GET_1, [made("get", "1")]);
  assert.deepEqual([outcome, schema_valid, server_accepted], ["pass", false, true]);
});

Deno.test("a call written as text is not rightly no call", async () => {
  assert.equal((await judge([], [])).rightly_no_call, true);
  const broken = { stage: "emit", antipattern_id: "CALL_AS_TEXT", detail: "d" } as const;
  const { outcome, stage, rightly_no_call } = await judge([], [], { broken });
  assert.deepEqual([outcome, stage, rightly_no_call], ["fail", "emit", false]);
});

Deno.test("an endpoint's failure is no wrong answer, unless the model's output caused it", async () => {
  const outcomeOf = async (status: number, stage: "offer" | "emit"): Promise<string> =>
    (await judge([], [], {
      failure: { message: "m", status },
      broken: { stage, antipattern_id: null, detail: "d" },
    }))
      .outcome;
  assert.equal(await outcomeOf(500, "offer"), "endpoint_error");
  assert.equal(await outcomeOf(429, "emit"), "endpoint_error");
  assert.equal(await outcomeOf(500, "emit"), "fail");
});
