import assert from "node:assert/strict";
import { redactedLine } from "./redact.ts";
import { rowJson } from "./row-json.ts";

Deno.test("a huge request is written as JSON.stringify writes it, wherever its slices end", () => {
  const body = `a${"😀".repeat(2 ** 20)}${'"\\\n\ud800$&'.repeat(2 ** 19)}`;
  const row = { v: 1, request: { body, url: "/" }, response: { body: "b" } };
  assert.ok(rowJson(row) === JSON.stringify(row));
});

Deno.test("a streamed round is redacted alike, however long its request", () => {
  const delta = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;
  const response = { body: ["password: k3J9", "x2Lq8Zr4\n", "a=b"].map(delta).join("") };
  const lineWith = (padding) =>
    redactedLine({
      v: 1,
      wire: "model",
      stream: true,
      request: { body: `${padding}\nDB_PASSWORD=p7Hs2Lk9Qw3e\n` },
      response,
      error: "api_key=z9Y8x7W6v5U4t3",
    });
  const line = lineWith("~".repeat(2 ** 22)).replace(/~+/, "~");
  assert.equal(line, lineWith("~"));
  assert.doesNotMatch(line, /k3J9|p7Hs|z9Y8/);
});
