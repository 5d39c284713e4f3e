import assert from "node:assert/strict";
import { parseTarget } from "../cli/target.ts";
import { connect } from "../mcp/client/connect.ts";
import { secrets } from "../scripts/hard-use/secrets/run.ts";
import { redactedLine } from "../trace/redact.ts";
import { tempDir } from "./support/process.ts";

Deno.test("planted secrets are in no log, page, download or line of a lab or a tap", async () => {
  using dir = tempDir();
  const { targets } = await secrets(dir.path, true);
  assert.deepEqual(targets.filter(([, met]) => !met), []);
});

Deno.test("a key in a request's URL is redacted where the reply quotes it", () => {
  const line = redactedLine({
    request: { url: "/mcp?api_key=planted-1" },
    response: { body: "Who is planted-1?" },
  });
  assert.equal(JSON.parse(line).response.body, "Who is [REDACTED]?");
});

for (const [status, token] of [[401, "planted-".repeat(400)], [200, "planted-1"]]) {
  Deno.test(`the client does not repeat the credentials that a server quotes with HTTP ${status}`, async () => {
    const error = { code: 1, message: `No planted-2 or ${token}` };
    const fetch = async (request) =>
      Response.json({ jsonrpc: "2.0", id: (await request.json()).id, error }, { status });
    await assert.rejects(
      connect({ url: "http://localhost/mcp?key=planted-2" }, {
        fetch,
        headers: { authorization: `Bearer ${token}` },
      }),
      /No \[REDACTED\] or \[REDACTED\]/,
    );
  });
}

Deno.test("a mistyped server URL is quoted without its credentials", () => {
  for (const url of ["http://u:planted@localhost:x/mcp", "localhost:8000/mcp?key=planted"]) {
    assert.throws(
      () => parseTarget(url),
      ({ message }) => message.includes("localhost") && !message.includes("planted"),
    );
  }
});
