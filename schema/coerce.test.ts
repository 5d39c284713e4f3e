import assert from "node:assert/strict";
import { coerce } from "./coerce.ts";

Deno.test("only strings that spell the wanted type are converted", () => {
  for (
    const [value, type, expected] of [
      [" 2024 ", "integer", 2024],
      ["2024.0", "integer", 2024],
      ["2024.5", "integer", "2024.5"],
      ["9007199254740993", "integer", "9007199254740993"],
      ["0x10", "number", "0x10"],
      ["", "number", ""],
      ["false", "boolean", false],
      [true, "integer", true],
      [14109, "string", 14109],
      ["7", ["string", "integer"], "7"],
    ]
  ) assert.equal(coerce(value, { type }), expected);
});

Deno.test("coercion follows references and unions, and leaves its input alone", () => {
  const schema = {
    properties: { ids: { items: { $ref: "#/$defs/id" } }, next: { $ref: "#" } },
    $defs: { id: { anyOf: [{ type: "integer" }, { type: "null" }] } },
  };
  const sent = { ids: ["1"], next: { ids: ["2"] }, other: "3" };
  assert.deepEqual(coerce(sent, schema), { ids: [1], next: { ids: [2] }, other: "3" });
  assert.deepEqual(sent.ids, ["1"]);
});
