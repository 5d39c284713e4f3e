import assert from "node:assert/strict";
import { misfits } from "./validate.ts";

const said = async (schema, value) => (await misfits(schema, value)).map(({ message }) => message).join(" ");
const field = (schema, rest) => ({ type: "object", properties: { a: schema }, ...rest });

Deno.test("a misfit names the field, what came and what is wanted", async () => {
  const cases = [
    [field({ type: "integer" }, { required: ["a"] }), {}, '"a" is missing: expected integer.'],
    [field({ items: { enum: ["x", "y"] } }), { a: ["x", 1] }, '"a[1]" is 1: expected one of "x", "y".'],
    [
      field({ anyOf: [{ type: "string" }, { type: "null" }] }),
      { a: 1 },
      '"a" is 1: expected string or null.',
    ],
    [
      field({ anyOf: [{ type: "string", maxLength: 1 }, { type: "null" }] }),
      { a: "xy" },
      '"a" is "xy": it must not have more than 1 characters.',
    ],
    [field({}, { additionalProperties: false }), { aa: 1 }, '"aa" is not allowed. Did you mean "a"?'],
    [{ required: ["constructor"] }, {}, '"constructor" is missing.'],
  ];
  for (const [schema, value, message] of cases) assert.equal(await said(schema, value), message);
});

Deno.test("every dialect is enforced, and so is the rest of a faulty schema", async () => {
  const number = { type: "number" };
  const cases = [
    [
      field({ items: [number], additionalItems: false }, {
        $schema: "http://json-schema.org/draft-07/schema#",
      }),
      [1],
      [1, 2],
    ],
    [field({ prefixItems: [number] }), [1, "x"], ["x"]],
    [field({ minimum: 1, exclusiveMinimum: true }), 2, 1],
    [field({ type: "string", nullable: true }), null, 1],
    [field({ $ref: "#/definitions/a%20b" }, { definitions: { "a b": number } }), 1, "x"],
    [field({ $ref: "#n" }, { $defs: { x: { $anchor: "n", ...number } } }), 1, "x"],
    [field({ $ref: "#" }), { a: {} }, { a: 1 }],
    [field({ $ref: "https://schemas.invalid/a.json", maximum: 1 }), "any", 2],
    [field({ type: "str", required: true, pattern: "(", description: null, maxLength: 1 }), "x", "xy"],
    [field({ pattern: "^(?!x)\\w\\-$" }), "a-", "x-"],
    [field({ format: "date" }), "2024-02-29", "2023-02-29"],
    [field({ multipleOf: 0.01 }), 0.07, 0.071],
  ];
  for (const [schema, good, bad] of cases) {
    assert.equal(await said(schema, { a: good }), "", JSON.stringify(schema));
    assert.notEqual(await said(schema, { a: bad }), "", JSON.stringify(schema));
  }
});

Deno.test("no pattern or reference can hang a check", async () => {
  const slow = { a: `${"a".repeat(100)}!` };
  assert.equal((await misfits(field({ pattern: "^(a+)+$" }), slow))[0].keyword, "pattern");
  assert.equal((await misfits(field({ pattern: "^(?=(a+)+$)" }), slow))[0].keyword, "timeout");
  const twice = (i) => ({ allOf: Array(2).fill({ $ref: `#/$defs/${i + 1}` }) });
  const $defs = { ...Array.from({ length: 60 }, (_, i) => twice(i)), 60: { type: "object" } };
  assert.equal((await misfits({ $ref: "#/$defs/0", $defs }, {}))[0].keyword, "timeout");
  assert.deepEqual(await misfits({ $ref: "#" }, {}), []);
});
