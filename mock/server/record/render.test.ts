import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseJsonOrYaml } from "../../../base/data-file.ts";
import { renderMock } from "./render.ts";

const PIECES = [
  ..."\n\n\n  \t\r#:-'\"\\|>&*!%@{[a\u0085\u00a0\u2028\ufeff\u001b\0\ud800語",
  "---",
  "no",
  "1e3",
  "~",
];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }),
  fc.constantFrom("__proto__", "<<"),
);
const long = fc.tuple(text, text).map(([start, end]) => start + "a long line of text ".repeat(3) + end);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    text,
    long,
    fc.jsonValue({ maxDepth: 0 }),
    fc.dictionary(text, tie("value"), { maxKeys: 2 }),
  ),
}));
const entries = fc.array(fc.record({ value }), { maxLength: 2 });

for (const format of ["yaml", "json"]) {
  Deno.test(`any text in a recording reads back the same from ${format}`, async () => {
    const documents = fc.record({
      name: text,
      instructions: fc.oneof(text, long),
      tools: entries,
      rules: entries,
    });
    await fc.assert(
      fc.asyncProperty(documents, async (given) => {
        const json = JSON.stringify(given);
        const saved = renderMock(JSON.parse(json), format).toWellFormed();
        assert.equal(JSON.stringify((await parseJsonOrYaml(saved, `mock.${format}`)).value), json);
      }),
      { seed: 5, numRuns: 1500 },
    );
  });
}

for (const format of ["yaml", "json"]) {
  Deno.test(`a recording in ${format} can be loaded, and says so, where a value nests too deep`, async () => {
    const deep = JSON.parse('{"a":['.repeat(450) + "]}".repeat(450));
    const saved = renderMock({ deep, rules: [{ deep }, { text: "kept" }] }, format);
    const { value } = await parseJsonOrYaml(saved, `mock.${format}`);
    assert.deepEqual(value.rules[1], { text: "kept" });
    assert.equal(JSON.stringify(value).split("[left out: it nests deeper than 200 levels]").length, 3);
  });
}
