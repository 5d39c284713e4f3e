import assert from "node:assert/strict";
import { exampleAnswer } from "./examples.ts";

const ref = (name) => ({ $ref: `#/components/examples/${name}` });
const doubling = Array.from(
  { length: 40 },
  (_, i) => [`n${i}`, { value: [ref(`n${i + 1}`), ref(`n${i + 1}`)] }],
);
const components = {
  schemas: { Pet: { type: "object", example: { name: "Rex" } } },
  examples: {
    user: { summary: "A user", value: { id: 1 } },
    alias: ref("user"),
    issue: { value: { user: ref("alias") } },
    loop: { value: [ref("loop")] },
    ...Object.fromEntries(doubling),
    n40: { value: 1 },
  },
};

async function answer(value) {
  const responses = { 200: { content: { "application/json": { examples: { one: { value } } } } } };
  const operation = { name: "get", path: "/", parameters: [], source: { responses } };
  return JSON.parse((await exampleAnswer({ components }, operation, {})).content[0].text);
}

Deno.test("an example that refers to other examples is answered whole", async () => {
  assert.deepEqual(await answer(ref("issue")), { user: { id: 1 } });
  assert.deepEqual(await answer([{ owner: { ...ref("user"), admin: true } }]), [{
    owner: { id: 1, admin: true },
  }]);
  assert.deepEqual(await answer([ref("user/value/id"), { $ref: "#/components/schemas/Pet/example" }]), [1, {
    name: "Rex",
  }]);
});

Deno.test("a $ref to anything but an example is data", async () => {
  const data = ["#/components/schemas/Pet", "#/definitions/examples", "other.json", 7].map(($ref) => ({
    $ref,
  }));
  assert.deepEqual(await answer(data), data);
});

Deno.test("an example that is missing, includes itself or grows without end is named", async () => {
  await assert.rejects(answer(ref("none")), /examples\/none" points at nothing/);
  await assert.rejects(answer(ref("loop")), /examples\/loop" includes itself/);
  await assert.rejects(answer(ref("n0")), /examples\/n0" makes its example too large/);
});
