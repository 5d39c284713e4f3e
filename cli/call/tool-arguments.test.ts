import assert from "node:assert/strict";
import { parsePairs, typeArguments } from "./tool-arguments.ts";

Deno.test("a value takes the type of its schema, and stays text where it does not fit", () => {
  const $defs = { year: { type: "integer" }, loop: { $ref: "#/$defs/loop" } };
  for (
    const [schema, text, expected] of [
      [{ type: "string" }, "14109", "14109"],
      [{ type: "string" }, '"a=b"', '"a=b"'],
      [{ type: "string" }, "", ""],
      [{ type: "integer" }, "2024", 2024],
      [{ type: "integer" }, "1.5", "1.5"],
      [{ type: "integer" }, "007", "007"],
      [{ type: "number" }, "-2", -2],
      [{ type: "boolean" }, "false", false],
      [{ type: "object" }, '{"a":1}', { a: 1 }],
      [{ type: "array" }, "[1,", "[1,"],
      [{ type: ["integer", "null"] }, "null", null],
      [{ type: ["string", "integer"] }, "5", "5"],
      [{ type: ["string", "array"] }, "[5]", [5]],
      [{ anyOf: [{ const: "auto" }, { $ref: "#/$defs/year" }] }, "5", 5],
      [{ enum: [1, 2] }, "2", 2],
      [{ $ref: "#/$defs/loop" }, "5", "5"],
      [null, "5", "5"],
    ]
  ) {
    assert.deepEqual(typeArguments(parsePairs([`v=${text}`]), { properties: { v: schema }, $defs }), {
      v: expected,
    });
  }
});

Deno.test(":= overrides the schema, and any key is an own key", () => {
  const schema = {
    allOf: [{ properties: { a: { type: "string" } } }],
    additionalProperties: { type: "integer" },
  };
  const typed = typeArguments(parsePairs(["a:=1", "__proto__=2", "b=x:=y"]), schema);
  assert.equal(JSON.stringify(typed), '{"a":1,"__proto__":2,"b":"x:=y"}');
});

Deno.test("words that are not pairs, and repeated keys, are refused", () => {
  for (const word of ["a", "=1", ":=1", '{"a":"b=c"}']) assert.throws(() => parsePairs([word]), /key=value/);
  assert.throws(() => parsePairs(["a=1", "a:=2"]), /given twice/);
});
