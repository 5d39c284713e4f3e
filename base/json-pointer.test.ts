import assert from "node:assert/strict";
import { fragmentKeys, pointerKeys } from "./json-pointer.ts";

Deno.test("a pointer's escapes are read once, and its percent signs stay", () => {
  assert.deepEqual(pointerKeys("/a~1b/~01/50%25"), ["a/b", "~1", "50%25"]);
  assert.deepEqual(pointerKeys(""), []);
});

Deno.test("a fragment is percent-decoded first, and a bare percent sign means itself", () => {
  assert.deepEqual(fragmentKeys("#/$defs/Page%5BItem%5D/a%7E1b/100%"), [
    "$defs",
    "Page[Item]",
    "a/b",
    "100%",
  ]);
});
