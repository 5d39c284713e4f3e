import assert from "node:assert/strict";
import { rowJson } from "./row-json.ts";

Deno.test("a huge request is written as JSON.stringify writes it, wherever its slices end", () => {
  const body = `a${"😀".repeat(2 ** 20)}${'"\\\n\ud800$&'.repeat(2 ** 19)}`;
  const row = { v: 1, request: { body, url: "/" }, response: { body: "b" } };
  assert.ok(rowJson(row) === JSON.stringify(row));
});
