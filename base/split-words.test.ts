import assert from "node:assert/strict";
import { splitWords } from "./split-words.ts";

Deno.test("quotes and escapes group words, and nothing is expanded", () => {
  const words = splitWords(String.raw` C:\bin\node 'a b'"c \"d\"" e\ f '' $HOME * `);
  assert.deepEqual(words, ["C:\\bin\\node", 'a bc "d"', "e f", "", "$HOME", "*"]);
});

Deno.test("an open quote and a shell operator are refused with their column", () => {
  assert.throws(() => splitWords("a 'b"), /column 3 is never closed/);
  assert.throws(() => splitWords("a | b"), /column 3 needs a shell/);
});
