import assert from "node:assert/strict";
import { runSuite } from "./conformance/suite.ts";
import { spawnLab } from "./support/process.ts";

const EXPECTED = {
  "2025-11-25": {
    scored: 30,
    unscored: ["json-schema-2020-12", "server-session-lifecycle", "server-sse-polling"],
  },
  "2026-07-28": {
    scored: 37,
    unscored: [
      "http-custom-header-server-validation",
      "http-header-validation",
      "json-schema-2020-12",
      "tasks-capability-negotiation",
      "tasks-dispatch-and-envelope",
      "tasks-lifecycle",
      "tasks-mrtr-composition",
      "tasks-mrtr-input",
      "tasks-request-headers",
      "tasks-request-state-removal",
      "tasks-required-task-error",
      "tasks-wire-fields",
    ],
  },
};

for (const [revision, { scored, unscored }] of Object.entries(EXPECTED)) {
  Deno.test(`the conformance suite passes ${scored} of ${scored} scenarios for ${revision}, with no warning`, async () => {
    await using lab = await spawnLab(["--tools", "conformance", "--quiet"]);
    const { code, report, scenarios } = await runSuite([
      "server",
      "--url",
      lab.mcpUrl,
      "--requirements",
      revision,
    ], { allow: ["--allow-net=127.0.0.1"] });
    // The suite skips this scenario for every server. tests/tasks-server.test.ts covers what it describes.
    const core = scenarios.filter(({ name, checks }) =>
      name !== "tasks-status-notifications" || checks.some(({ status }) => status !== "SKIPPED")
    );
    const faults = core.flatMap(({ name, checks }) =>
      checks.filter(({ status }) => status !== "SUCCESS" && status !== "INFO")
        .map(({ id, status, errorMessage }) => `${name}: ${id} ${status} ${errorMessage}`)
    );
    assert.deepEqual(faults, []);
    assert.equal(code, 0, report);

    const passed = core.filter(({ checks }) => checks.some(({ status }) => status === "SUCCESS"));
    const notScored = [...(report.split("Not scored for")[1] ?? "").matchAll(/^ {2}\S+ (\S+) \(/gm)].map((
      match,
    ) => match[1]);
    const names = passed.map(({ name }) => name).sort();
    assert.deepEqual(names.filter((name) => notScored.includes(name)), unscored);
    assert.deepEqual([names.length, core.length], [scored + unscored.length, scored + unscored.length]);
  });
}
