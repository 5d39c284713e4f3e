import assert from "node:assert/strict";
import { tempDir } from "../../../tests/support/process.ts";
import { fixtureSaver } from "./saved-fixtures.ts";

Deno.test("a saved fixture holds no secret, and matches on its other arguments", async () => {
  using dir = tempDir();
  const path = `${dir.path}/saved.json`;
  const save = await fixtureSaver(path);
  const input = { app: "shop", api_key: "k1", login: { password: "hunter2" } };
  await save({ tool: "deploy", input, output: "DEPLOY_TOKEN=abcdef123456" });
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(path)).sequence, [
    { tool: "deploy", input: { app: "shop" }, output: "DEPLOY_TOKEN=[REDACTED]" },
  ]);
});
