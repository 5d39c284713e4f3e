import assert from "node:assert/strict";
import { ask, say, tool } from "../tests/support/model.ts";
import { coerce } from "./coerce.ts";
import { misfits } from "./validate.ts";

const TARGETS = [
  ["#/$defs/Page%5BItem%5D", "Page[Item]"],
  ["#/$defs/Page[Item]", "Page[Item]"],
  ["#/$defs/a~1b~0c", "a/b~c"],
  ["#/$defs/C#", "C#"],
  ["#size", "anchored"],
];

for (const [$ref, name] of TARGETS) {
  Deno.test(`the mock model, the check and coercion all follow the $ref ${$ref}`, async () => {
    const paging = tool("list_pages", "List the pages.", { size: { $ref } });
    paging.parameters.$defs = { [name]: { $anchor: "size", type: "integer", minimum: 40 } };
    const { calls } = ask([say("user", "List the pages")], [paging]);
    assert.deepEqual(calls[0].arguments, { size: 40 });
    assert.equal((await misfits(paging.parameters, { size: 39 }))[0].keyword, "minimum");
    assert.deepEqual(coerce({ size: "41" }, paging.parameters), { size: 41 });
  });
}
