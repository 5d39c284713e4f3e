import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { diagnose, type Fault, startLab } from "../../mod.ts";
import { run } from "./python.ts";

const CLIENT = fileURLToPath(new URL("oauth.py", import.meta.url));

/** The faults of each run, and what `why` must blame. The first is a login that steps up and outlives a token. */
const RUNS: [Fault[], string?][] = [
  [[{ fault: "stepUp" }, { fault: "expiredToken", call: 3 }]],
  [[{ fault: "noRegistration" }], "OAUTH_REGISTRATION_FAILED"],
  [[{ fault: "wrongResource" }], "OAUTH_DISCOVERY_FAILED"],
  [[{ fault: "wrongAudience" }], "OAUTH_WRONG_AUDIENCE"],
  [[{ fault: "insufficientScope" }], "OAUTH_SCOPE_LACKING"],
];

/** Has the Python SDK in `bin` log in to the mock, and meet its faults. */
export async function checkLogin(bin: string): Promise<void> {
  await using lab = await startLab({ oauth: true });
  for (const [faults, blamed] of RUNS) {
    const scope = lab.scope(blamed ?? "healthy");
    await scope.addFaults(...faults);
    await run([`${bin}/python`, CLIENT, scope.mcpUrl], { code: blamed ? 1 : 0 });
    const turns = await diagnose(scope.url);
    const ids = turns.flatMap((turn) => [turn, ...turn.warnings]).flatMap((one) => one.antipattern_id ?? []);
    assert.deepEqual([...new Set(ids)], blamed ? [blamed] : []);
    if (blamed) continue;
    const outcomes = (await scope.calls()).map(({ outcome }) => outcome === "error");
    assert.deepEqual(outcomes, [true, false, true, false, false], "which calls were refused");
  }
}
