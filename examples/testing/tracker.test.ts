// deno test -A examples/testing/tracker.test.ts
import assert from "node:assert/strict";
import { sendDirect, startLab } from "../../mod.ts";

Deno.test("an issue is closed on the second attempt", async () => {
  await using lab = await startLab({ files: [new URL("tracker.yaml", import.meta.url)] });
  await lab.addRules({ tool: "close_issue", times: 1, error: "The tracker is busy." });

  // Your agent goes here. Give it lab.mcpUrl and lab.modelUrl.
  const close = () => sendDirect({ mcp: lab.mcpUrl, tool: "close_issue", arguments: { id: 7 } });
  if ((await close()).isError) await close();

  const calls = await lab.calls({ tool: "close_issue" });
  assert.deepEqual(calls.map((call) => call.outcome), ["error", "success"]);
  assert.equal(await lab.state(), "closed");
});
