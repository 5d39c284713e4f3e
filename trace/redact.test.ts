import assert from "node:assert/strict";
import * as fc from "fast-check";
import { redactedLine, redactJson } from "./redact.ts";

const rowWith = (request, response) =>
  JSON.parse(redactedLine({ v: 1, at: "", event: "e", request, response }));

Deno.test("credential headers lose their value, also where a body echoes it", () => {
  const headers = {
    authorization: "Bearer abc123xyz789",
    cookie: "a=1; sid=s3ss10nvalue",
    "x-api-key": "k",
    accept: "*/*",
  };
  const row = rowWith({ headers }, {
    headers: { "www-authenticate": "Bearer" },
    body: "bad abc123xyz789 s3ss10nvalue",
  });
  assert.deepEqual(row.request.headers, {
    authorization: "Bearer [REDACTED]",
    cookie: "[REDACTED]",
    "x-api-key": "[REDACTED]",
    accept: "*/*",
  });
  assert.deepEqual(row.response, {
    headers: { "www-authenticate": "Bearer" },
    body: "bad [REDACTED] [REDACTED]",
  });
  assert.equal(rowWith({ headers: { authorization: "Bearer" } }).request.headers.authorization, "Bearer");
});

Deno.test("keys are found by their shape and their place", () => {
  for (
    const [text, expected] of [
      ["http://h/v1?key=abc&x=1", "http://h/v1?key=[REDACTED]&x=1"],
      ["client_secret=abc&refresh_token=d", "client_secret=[REDACTED]&refresh_token=[REDACTED]"],
      ["use\nsk-proj-abcdefgh12345678.", "use\n[REDACTED]."],
      [`ghp_${"a".repeat(36)}`, "[REDACTED]"],
      ["postgres://me:hunter2@db/x", "postgres://me:[REDACTED]@db/x"],
    ]
  ) assert.equal(rowWith({ body: text }).request.body, expected);
});

Deno.test("text that only resembles a credential is kept", () => {
  const body = JSON.stringify({
    progressToken: "abcdefghijkl",
    page_token: "abcdefghijkl",
    token: "BTC",
    properties: { password: { type: "string" } },
    required: ["password", "secret"],
    text: "a task-management-system-overview with Bearer authentication",
  });
  assert.equal(rowWith({ body }).request.body, body);
});

Deno.test("a secret member goes whole at any depth of JSON in JSON, and nothing else does", () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'"\\:{}, a\n横'), minLength: 1 });
  fc.assert(
    fc.property(awkward, awkward, fc.integer({ min: 0, max: 3 }), (secret, other, depth) => {
      const nest = (password) => {
        let json = JSON.stringify({ before: other, password, after: other });
        for (let i = 0; i < depth; i++) json = JSON.stringify({ body: json, other });
        return json;
      };
      assert.equal(redactJson(nest(secret)), nest("[REDACTED]"));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("a body that is cut off inside a secret still makes a valid row", () => {
  assert.deepEqual(rowWith({ body: '{"password":"hunt', method: "POST" }).request, {
    body: '{"password":"[REDACTED]',
    method: "POST",
  });
});

Deno.test("a variable that is named like a credential loses its value", () => {
  for (
    const form of ["DEPLOY_TOKEN=X\nA=1", 'DB_PASS="X"', "CI_PAT='X'", '{"CI_PAT": "X"}', "{'A_KEY': 'X'}"]
  ) {
    for (const wrap of [String, (text) => JSON.stringify({ text })]) {
      const body = wrap(form.replace("X", "s3cr3t-value"));
      assert.equal(rowWith({ body }).request.body, wrap(form.replace("X", "[REDACTED]")));
    }
  }
  const body = "PRIMARY_KEY=customer_id NEXT_PAGE_TOKEN=abcdefghij DEPLOY_TOKEN=$FROM_THE_VAULT";
  assert.equal(rowWith({ body }).request.body, body);
});

Deno.test("text that ends where a variable's value would begin leaves the JSON around it whole", () => {
  for (const text of ["A_TOKEN=", "A_TOKEN=\\", 'A_TOKEN":', 'A_TOKEN": ']) {
    const json = JSON.stringify([text, 123456789]);
    assert.equal(redactJson(json), json);
  }
});
