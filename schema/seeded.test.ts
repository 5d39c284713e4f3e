import assert from "node:assert/strict";
import addFormats from "ajv-formats";
import { Ajv2020 } from "ajv/dist/2020.js";
import { seededData } from "./seeded.ts";

const text = { type: "string" };
const whole = { type: "integer" };
const FIELDS = [
  { type: "integer", minimum: 5000, maximum: 5003, multipleOf: 3 },
  { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.001 },
  { type: "integer", maximum: -10 },
  { type: "string", pattern: "^[A-Z]{3}-\\d{4}$" },
  { type: "string", minLength: 40, maxLength: 41 },
  ...["date", "date-time", "time", "email", "uri", "uuid", "ipv6", "uri-reference", "regex", "byte"].map((
    format,
  ) => ({ ...text, format })),
  { type: "array", items: { enum: [1, 2, 3] }, minItems: 3, uniqueItems: true },
  { type: "array", prefixItems: [text, whole], items: false },
  { type: "array", items: whole, contains: { const: 7 } },
  { type: ["null", "string"], enum: ["a", null, 3] },
  { oneOf: [whole, { type: "number" }] },
  {
    oneOf: ["a", "b"].map((kind) => ({
      type: "object",
      properties: { kind: { const: kind } },
      required: ["kind"],
    })),
  },
  { allOf: [{ properties: { n: whole }, required: ["n"] }, { properties: { n: { minimum: 9000 } } }] },
  { type: "object", patternProperties: { "^x-": whole }, additionalProperties: false, minProperties: 2 },
  { type: "object", propertyNames: { enum: ["a", "b"] }, additionalProperties: whole, minProperties: 1 },
  { type: "object", properties: { a: text, b: text }, not: { required: ["a", "b"] } },
  {
    properties: { a: { const: 1 } },
    required: ["a"],
    if: { properties: { a: { const: 1 } } },
    then: { required: ["b"] },
  },
  { not: text },
  { $ref: "#/$defs/tree" },
];
const tree = {
  type: "object",
  properties: {
    children: { type: "array", items: { $ref: "#/$defs/tree" } },
    parent: { anyOf: [{ $ref: "#/$defs/tree" }, { type: "null" }] },
  },
  required: ["children", "parent"],
};

Deno.test("seeded data fits demanding schemas, alone and together", async () => {
  const ajv = addFormats(new Ajv2020({ strict: false }));
  for (const fields of [...FIELDS.map((field) => [field]), FIELDS]) {
    const schema = {
      type: "object",
      properties: { ...fields },
      required: Object.keys(fields),
      $defs: { tree },
    };
    const fits = ajv.compile(schema);
    for (let seed = 0; seed < 10; seed++) {
      const data = await seededData(schema, `seed ${seed}`);
      assert.ok(
        fits(data),
        `${JSON.stringify(fields.length === 1 && fields)} ${ajv.errorsText(fits.errors)}`,
      );
    }
  }
});

Deno.test("a seed decides the data, optional fields are filled, and known values are kept where they fit", async () => {
  const schema = { type: "object", properties: { id: whole, title: text, count: whole } };
  const draw = (seed) => seededData(schema, seed, { id: 7, count: "many" });
  const data = await draw("a");
  assert.deepEqual([data.id, typeof data.title, typeof data.count], [7, "string", "number"]);
  assert.deepEqual(await draw("a"), data);
  assert.notDeepEqual(await draw("b"), data);
});

Deno.test("a schema that asks for the endless gets a bounded answer", async () => {
  const nested = { type: "array", minItems: 1e9, items: { $ref: "#" } };
  const loop = { type: "object", required: ["a", "b"], additionalProperties: { $ref: "#" } };
  for (const schema of [nested, loop, { type: "string", minLength: 1e9 }]) {
    assert.ok(JSON.stringify(await seededData(schema, "s")).length < 1e6);
  }
});
