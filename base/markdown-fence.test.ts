import assert from "node:assert/strict";
import { parseJsonOrYaml } from "./data-file.ts";

Deno.test("JSON or YAML in one Markdown fence reads like a clean file, and places hold", async () => {
  for (
    const [text, name] of [
      ["```yaml\na: 1\n```\n", "f.yaml"],
      ["```\na: 1\n```", "f"],
      ["~~~~ yml title=x\r\na: 1\r\n~~~~\r\n\r\n", "f.json"],
      ['```json\n{"a": 1}\n```\n', "f.json"],
      ['```jsonc\n{"a": 1} // one\n```\n', "f.yaml"],
    ]
  ) {
    const file = await parseJsonOrYaml(text, name);
    assert.deepEqual(file.value, { a: 1 });
    assert.match(file.locate(["a"]), /:2:[47]$/);
  }
});

Deno.test("a fence within a value is text", async () => {
  const yaml = "a: |\n  ```sh\n  ls\n  ```\n";
  for (const text of [yaml, "```yaml\n" + yaml + "```\n"]) {
    assert.deepEqual((await parseJsonOrYaml(text, "f.yaml")).value, { a: "```sh\nls\n```\n" });
  }
});

Deno.test("a fence with text around it, a second one, or one left open is named", async () => {
  for (
    const [text, line] of [
      ["Here is the file:\n\n```yaml\na: 1\n```\n", 3],
      ["```yaml\na: 1\n```\nEnjoy.\n", 1],
      ["```yaml\na: 1\n```\n```yaml\nb: 1\n```\n", 3],
      ['```json\n{"a": 1}\n', 1],
    ]
  ) {
    await assert.rejects(parseJsonOrYaml(text, "f"), new RegExp(`f:${line}:1: this is a Markdown fence`));
  }
});
