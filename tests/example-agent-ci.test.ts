import assert from "node:assert/strict";
import { ROOT, runCli, tempDir } from "./support/process.ts";

Deno.test("the example's agent is replayed, gets past the fault, and meets the expectations", async () => {
  using dir = tempDir();
  const mocks = ["--mock", "scenario.yaml", "recording.yaml", "--log", `${dir.path}/t.jsonl`];
  const { code, stdout, stderr } = await runCli(
    ["run", ...mocks, "--", Deno.execPath(), "run", "-A", "--no-config", "agent.mjs"],
    { cwd: `${ROOT}examples/agent-ci` },
  );
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^The parcel of order A-1042 is lost/);
  assert.match(stderr, /Replayed 5 of 5 recorded replies[^]*5 passed, in 6 calls/);
});
