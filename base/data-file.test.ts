import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { parseDataFile, readDataFile } from "./data-file.ts";

async function read(bytes: Uint8Array, maxBytes?: number) {
  const path = await Deno.makeTempFile();
  try {
    await Deno.writeFile(path, bytes);
    return (await readDataFile(path, maxBytes)).value;
  } finally {
    await Deno.remove(path);
  }
}

Deno.test("comments, trailing commas, byte order marks and UTF-16 read like clean JSON", async () => {
  const text = `// note\r\n{"a": ["横浜 // 🚢", /* b */ 1.5, null,],}\r\n`;
  const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");
  for (const bytes of [Buffer.from(text), Buffer.from(`\uFEFF${text}`), utf16, Buffer.from(utf16).swap16()]) {
    assert.deepEqual(await read(bytes), { a: ["横浜 // 🚢", 1.5, null] });
  }
  assert.equal(await read(Buffer.from('"\uFFFD"')), "\uFFFD");
});

Deno.test("a file that cannot be read is refused with the cause", async () => {
  const refusal = (message: RegExp) => ({ name: "UserError", message });
  await assert.rejects(read(Buffer.from('{\n "a": "café"}', "latin1")), refusal(/:2:11: this is not UTF-8/));
  await assert.rejects(read(Buffer.from("[1]", "utf16le")), refusal(/:1:2: this is not UTF-8/));
  await assert.rejects(read(Buffer.from("[1, 2]"), 5), refusal(/larger than the limit of 5 bytes/));
  assert.deepEqual(await read(Buffer.from("[1, 2]"), 6), [1, 2]);
  await assert.rejects(readDataFile("no-such.json"), refusal(/^Cannot load no-such\.json: there is no such/));
  await assert.rejects(readDataFile(import.meta.dirname!), refusal(/it is a folder/));
});

Deno.test("broken JSON is refused at its first fault", () => {
  const cases: [string, RegExp][] = [
    [" \n", /f:1:1: the file is empty/],
    ['{\r\n"a": 1\r\n"b": 2}', /f:3:1: expected a comma before this \(found "b"\)/],
    ['{"a": [1', /f:1:9: expected "]" \(found the end of the file\)/],
    ["{'a': 1}", /f:1:2: .*straight double quotes/],
    ['{"a":\u00a0 1}', /f:1:6: .*invisible character U\+00A0/],
    ['{"a": 1, "a": 2}', /f:1:10: "a" appears twice/],
    ["{}\n{}", /f:2:1: expected the end of the file/],
    ["[".repeat(100_000), /f:1:201: it nests deeper than the limit of 200/],
  ];
  for (const [text, message] of cases) {
    assert.throws(() => parseDataFile(text, "f"), { name: "UserError", message });
  }
});

Deno.test("keys that objects inherit are ordinary data", () => {
  const text = '{"__proto__": {"a": 1}, "constructor": 2}';
  assert.deepEqual(parseDataFile(text, "f").value, JSON.parse(text));
});

Deno.test("a path is located, or its nearest parent where it is absent", () => {
  const file = parseDataFile('// note\n{\n  "a": [1, {"7": true}]\n}', "f");
  assert.deepEqual(
    [[], ["a", 1, "7"], ["a", 1, "gone", 0], ["a", 9], ["a", "x"]].map(file.locate),
    ["f:2:1", "f:3:18", "f:3:12", "f:3:8", "f:3:8"],
  );
  assert.equal(file.error(["a"], "too short.").message, "Cannot load f:3:8: too short.");
});
