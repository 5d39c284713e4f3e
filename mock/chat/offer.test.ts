import assert from "node:assert/strict";
import * as fc from "fast-check";
import { offerTools, toolChoiceOf } from "./offer.ts";

const offerOf = (...names) => offerTools(names.map((name) => ({ name })));

Deno.test("every tool gets a legal name of its own that leads back to it, and a legal name is kept", () => {
  const part = fc.constantFrom("a", ".", "_", "_2", "/", "駅", "😀", "x".repeat(63));
  const name = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(name, { maxLength: 30 }), (names) => {
      const offer = offerOf(...names);
      assert.deepEqual([...offer.names.values()], [...new Set(names)]);
      assert.deepEqual(offer.functions.map((tool) => tool.name), [...offer.names.keys()]);
      for (const [legal, original] of offer.names) {
        assert.match(legal, /^[\w-]{1,64}$/);
        if (/^[\w-]{1,64}$/.test(original)) assert.equal(legal, original);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a tool choice takes the server's name, and a wrong one gets a suggestion", () => {
  const offer = offerOf("files.read");
  assert.deepEqual(toolChoiceOf("files.read", offer), { name: "files_read" });
  assert.throws(() => toolChoiceOf("requird", offer), /Did you mean "required"/);
  assert.throws(() => toolChoiceOf("required", offerOf()), /no tool to offer/);
});
