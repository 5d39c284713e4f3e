import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { redacted } from "./redact.ts";

const system = { role: "system", content: "Mind the gap → always. ".repeat(400) };
const rowOf = (wire, body, key = "abc123xyz789") => ({
  v: 1,
  at: "",
  event: "e",
  wire,
  request: { headers: { authorization: `Bearer ${key}` }, body },
});
const PARTS = [
  ...`password token api_key value name Cookie --api-key Bearer hunter2 s3cr3tV4lu3x9Zq1 abc123xyz789`.split(
    " ",
  ),
  ...["sk-proj-abcdefgh12345678", "postgres://me:", "@db", "?key=", "\ud83d", "→", '},{"'],
  ...`:= "'\n\\{}[],<>`,
];

Deno.test("a history that is redacted item by item reads as if it were redacted whole", () => {
  const text = fc.array(fc.constantFrom(...PARTS), { maxLength: 6 }).map((parts) => parts.join(""));
  const item = fc.oneof(fc.dictionary(text, fc.oneof(text, fc.array(text)), { maxKeys: 3 }), text);
  let hidden = 0;
  fc.assert(
    fc.property(fc.array(item), fc.array(item), text, fc.constantFrom(0, 1), (old, added, user, indent) => {
      for (const messages of [[system, ...old], [system, ...old, ...added]]) {
        const body = JSON.stringify({ messages, user, tools: old }, null, indent);
        const { line, row, bytes } = redacted(rowOf("model", body));
        // Only the model wire is taken apart.
        assert.equal(line, redacted(rowOf("mcp", body)).line.replace('"mcp"', '"model"'));
        assert.deepEqual(row, JSON.parse(line));
        assert.equal(Buffer.concat(bytes()).toString(), line);
        if (row.request.body !== body) hidden++;
      }
    }),
    { seed: 21, numRuns: 60 },
  );
  assert.ok(hidden > 20);
});

Deno.test("a message that was clean is hidden once a request's header shows its key", () => {
  const body = JSON.stringify({ messages: [system, { role: "tool", content: "it is q7w8e9r0t1y2" }] });
  const shows = (key) => redacted(rowOf("model", body, key)).line.includes("it is q7w8e9r0t1y2");
  assert.deepEqual(["other-key-1", "q7w8e9r0t1y2", "other-key-1"].map(shows), [true, false, true]);
});

Deno.test("a field that was read from a message is redacted with it", () => {
  const user = "use sk-proj-abcdefgh12345678";
  const body = JSON.stringify({ messages: [system, { role: "user", content: user }] });
  assert.doesNotMatch(redacted({ ...rowOf("model", body), user }).line, /sk-proj/);
});
