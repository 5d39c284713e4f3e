import assert from "node:assert/strict";
import { failuresOf, runFuzzer } from "../../scripts/hard-use/fuzz/run.ts";
import { tempDir } from "../support/process.ts";

Deno.test("changed inputs crash no parser, and a planted crash is seen", async () => {
  using dir = tempDir();
  const { TARGETS } = await import("../../scripts/hard-use/fuzz/targets.ts");
  const targets = [...TARGETS.keys(), "planted-500", "planted-exit"];
  const tallies = await runFuzzer({ seed: "1", rounds: 2, targets, folder: dir.path });
  assert.deepEqual([...tallies.keys()], targets);
  const failures = failuresOf(tallies);
  assert.deepEqual(failures.filter((failure) => !failure.startsWith("planted")), []);
  assert.equal(failures.length, 3);
});
