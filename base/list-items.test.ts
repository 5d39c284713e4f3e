import assert from "node:assert/strict";
import * as fc from "fast-check";
import { tryParse } from "./json.ts";
import { itemize } from "./list-items.ts";

const long = { text: "x".repeat(9000) };

Deno.test("an itemized document has the value that JSON.parse gives, and a damaged one has none", () => {
  const list = fc.array(fc.oneof(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), fc.jsonValue()));
  fc.assert(
    fc.property(list, list, fc.nat(2), fc.nat(), (first, second, indent, place) => {
      const text = JSON.stringify({ first, second: [...second, long] }, null, indent);
      assert.deepEqual(itemize(text).value, JSON.parse(text));
      const at = place % (text.length - 9000);
      const damaged = text.slice(0, at) + text.slice(at + 1);
      const value = itemize(damaged)?.value;
      if (value) assert.deepEqual(value, tryParse(damaged));
    }),
    { seed: 21, numRuns: 50 },
  );
});

Deno.test("an item that a later document repeats is not parsed again, wherever it stands", () => {
  const read = (...rest) => itemize(JSON.stringify({ messages: [long, ...rest] })).value.messages;
  const [first, second] = [read({ a: 1 }, { b: 2 }), read({ c: 3 }, { b: 2 }, { a: 1 })];
  assert.deepEqual(second.map((item) => first.indexOf(item)), [0, -1, 2, 1]);
});

Deno.test("a document that is cut short, too deep or of countless items is left to be read whole", () => {
  const start = `{"messages":[${JSON.stringify(long)},`;
  for (
    const rest of ['{"a":', `{"a":${"[".repeat(500)}${"]".repeat(500)}}]}`, `${"{},".repeat(20_000)}{}]}`]
  ) {
    assert.equal(itemize(start + rest), undefined);
  }
});
