import assert from "node:assert/strict";
import { parseYamlFile } from "./yaml-file.ts";

const read = (text) => parseYamlFile(text, "f.yaml");

Deno.test("YAML reads as JSON, with any line ending, and its values are located", () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const file = read(["# note", "a:", "  - no", "  - {007: 2024-01-01}", "__proto__: 1"].join(end));
    assert.equal(JSON.stringify(file.value), '{"a":["no",{"007":"2024-01-01"}],"__proto__":1}');
    assert.equal(file.locate(["a", 1, "absent"]), "f.yaml:4:5");
  }
});

Deno.test("an anchor may be used often, and own keys win over merged ones", () => {
  const { value } = read(`base: &b {x: 1, y: 1}\nall:\n${"  - {y: 2, <<: *b}\n".repeat(500)}`);
  assert.deepEqual(value.all, Array(500).fill({ x: 1, y: 2 }));
});

Deno.test("faulty YAML is refused with its place and a remedy", () => {
  const chain = (count, item) =>
    Array.from({ length: count }, (_, i) => `a${i + 1}: &a${i + 1} [${item(i)}]`).join("\n");
  const cases = [
    ["a:\n\tb: 1", /f.yaml:2:1: .*Indent with spaces/],
    ["a: 1\na: 2", /f.yaml:2:1: "a" appears twice/],
    ["a: {{arguments.id}}", /f.yaml:1:5: .*in quotes/],
    ["a: 1\n---\nb: 2", /f.yaml:2:1: a second document/],
    ["a: &loop [*loop]", /f.yaml:1:11: .*inside its own anchor/],
    ["a: &base 1\nb: *bsae", /f.yaml:2:4: .*Did you mean "base"/],
    ["a: .inf", /JSON has no such number/],
    ["# nothing", /the file is empty/],
    [`a0: &a0 x\n${chain(30, (i) => Array(9).fill(`*a${i}`))}`, /aliases expand past the limit of 16 MiB/],
    [`a0: &a0 x\n${chain(300, (i) => `*a${i}`)}`, /nests deeper than the limit/],
    ["[".repeat(20_000), /Cannot load f.yaml:1:/],
  ];
  for (const [text, message] of cases) assert.throws(() => read(text), { name: "UserError", message });
});

Deno.test("only a bare << merges", () => {
  for (const key of ['"<<"', "'<<'", "!!str <<"]) {
    assert.deepEqual(read(`${key}: {a: 1}\nb: {${key}: []}`).value, { "<<": { a: 1 }, b: { "<<": [] } });
  }
});
