import assert from "node:assert/strict";
import { tempDir } from "../../tests/support/process.ts";
import { readBfcl } from "./read.ts";
import { scoreBfcl } from "./score.ts";

const FUNCTION = {
  name: "garden.plant",
  description: "Plants a bed.",
  parameters: {
    type: "dict",
    properties: {
      kind: { type: "string" },
      count: { type: "integer", enum: ["3", "4"] },
      depth: { type: "float", optional: true },
      corner: { type: "tuple", items: { type: "float" } },
      soil: { type: "dict" },
      tags: { type: "array", items: { type: "string" }, enum: ["a b", "c"] },
      note: { type: "any" },
    },
    required: ["kind"],
  },
};
const question = (id, more) =>
  JSON.stringify({ id, question: [[{ role: "user", content: "Plant." }]], function: [FUNCTION], ...more });
/** As text, since `2.0` has to stay a float. */
const answer = (id, ...calls) =>
  `{"id": "${id}", "ground_truth": [${calls.map((call) => `{"garden.plant": {${call}}}`)}]}`;
const calls = (...all) => all.map((args) => ({ name: "garden_plant", arguments: `{${args}}` }));

async function read(questions, answers) {
  using dir = tempDir();
  return await readBfcl(dir.write("q.json", questions), answers && dir.write("a.json", answers));
}

Deno.test("a case has legal names, JSON Schema that a value can fit, and a right answer", async () => {
  const truth = answer("simple_python_0", '"kind": ["Rose"], "depth": ["", 2.0], "soil": [{"ph": [6, 7]}]');
  const [one] = await read(`\uFEFF// a comment\r\n\r\n${question("simple_python_0")}\r\n`, truth);
  assert.deepEqual(one.tools[0].name, "garden_plant");
  assert.deepEqual(one.tools[0].inputSchema.properties, {
    kind: { type: "string" },
    count: { type: "integer", enum: [3, 4] },
    depth: { type: "number" },
    corner: { type: "array", items: { type: "number" } },
    soil: { type: "object" },
    tags: { type: "array", items: { type: "string", enum: ["a b", "c"] } },
    note: { type: "string" },
  });
  assert.deepEqual(one.expected, [{
    name: "garden_plant",
    arguments: { kind: "Rose", depth: 2, soil: { ph: 6 } },
  }]);
  assert.equal(scoreBfcl(one, one.expected).pass, true);
  assert.deepEqual(await read(`[\n${question("simple_python_0")}\n]`, truth), [one]);
});

const RULES = [
  ['"note": ["New York, N.Y."]', ['"note": "new_york ny"'], ['"note": "New York!"', '"note": null', ""]],
  ['"count": [3]', ['"count": 3'], ['"count": 3.0', '"count": "3"', '"count": 4']],
  ['"count": [1, ""]', ['"count": 1', ""], ['"count": true', '"depth": 1', '"other": 1', '"count": ""']],
  ['"depth": [2.0]', ['"depth": 2', '"depth": 2e0'], ['"depth": 2.01', '"depth": "2.0"']],
  ['"corner": [[1.0, 2.0]]', ['"corner": [1.0, 2.0]'], ['"corner": [1, 2]', '"corner": [2.0, 1.0]']],
  ['"tags": [["a b"], ""]', ['"tags": ["A-B"]', '"tags": []'], ['"tags": "a b"', '"tags": ["a b", "c"]']],
  [
    '"soil": [{"type": ["Clay"], "ph": [6, ""]}]',
    ['"soil": {"type": "clay"}', '"soil": {"ph": 6.0, "type": "CLAY"}'],
    ['"soil": {"ph": 6}', '"soil": {"type": "clay", "wet": true}', '"soil": {"type": "sand"}'],
  ],
  ['"tags": ["my_list"]', ['"tags": "my_list"'], ['"tags": "mylist"']],
];

Deno.test("arguments are judged by BFCL's rules for types, spelling and leaving out", async () => {
  for (const [accepted, right, wrong] of RULES) {
    const [one] = await read(question("simple_0"), answer("simple_0", `"kind": ["x"], ${accepted}`));
    for (const args of [...right, ...wrong]) {
      const { pass, detail } = scoreBfcl(one, calls(`"kind": "x"${args && ", "}${args}`));
      assert.equal(pass, right.includes(args), `${args} against ${accepted}: ${detail}`);
    }
  }
});

Deno.test("parallel calls pass in any order, and only if each answer has a call of its own", async () => {
  const [one] = await read(question("parallel_0"), answer("parallel_0", '"kind": ["a"]', '"kind": ["b"]'));
  const [a, b] = calls('"kind": "a"', '"kind": "b"');
  const replies = [[a, b], [b, a], [a, a], [a], [a, b, b], [], [a, { ...b, name: "dig" }], [a, {
    ...b,
    arguments: "{",
  }]];
  assert.deepEqual(replies.map((reply) => scoreBfcl(one, reply).pass), [true, true, ...Array(6).fill(false)]);
});

Deno.test("irrelevance wants no call and relevance any, with no answers file", async () => {
  const cases = await read(`${question("live_irrelevance_0-0-0")}\n${question("live_relevance_1-1-0")}`);
  const passes = cases.map((one) => [[], calls("")].map((reply) => scoreBfcl(one, reply).pass));
  assert.deepEqual(passes, [[true, false], [false, true]]);
});

Deno.test("what cannot be scored is refused, with its line", async () => {
  const good = answer("multiple_0", '"kind": ["a"]');
  const refused = [
    [question("multi_turn_base_0"), good, /q\.json:1:1: multi_turn_base cases are not supported/],
    [question("simple_java_0"), good, /simple_java cases are not supported/],
    [question("multiple_0"), undefined, /Give --answers/],
    [question("multiple_1"), good, /no answer for "multiple_1"/],
    [good, question("multiple_0"), /Is this the question file/],
    [`${question("multiple_0")}\n{"id"`, good, /q\.json:2:1: expected one JSON object/],
    [`${question("multiple_0")}\n${question("multiple_0")}`, good, /:2:1: the id .* already used/],
    [question("multiple_0", { function: [] }), good, /a\.json:1:1: it calls "garden.plant"/],
    ["\n", good, /holds no case/],
  ];
  for (const [questions, answers, message] of refused) {
    await assert.rejects(read(questions, answers), { name: "UserError", message });
  }
});
