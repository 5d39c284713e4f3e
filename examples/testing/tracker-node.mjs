// node --test tracker-node.mjs. README.md says what to install.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startLab } from "mcp-toolcall-lab";
import { ask } from "./agent.mjs";

const labs = await startLab({ files: [new URL("tracker.yaml", import.meta.url)] });
after(() => labs.close());

test("an issue is closed on the second attempt", async (t) => {
  const lab = labs.scope(t.name);
  await lab.addRules({ tool: "close_issue", times: 1, error: "The tracker is busy." });

  assert.equal(await ask(lab, "Close issue 7"), "Issue 7 is closed.");

  const calls = await lab.calls({ tool: "close_issue" });
  assert.deepEqual(calls.map((call) => call.outcome), ["error", "success"]);
  await lab.assertWhy("PASS");
});

test("one step is too few", async (t) => {
  const lab = labs.scope(t.name);
  await ask(lab, "Close issue 7", 1);
  await lab.assertWhy("NO_FOLLOW_UP");
});
