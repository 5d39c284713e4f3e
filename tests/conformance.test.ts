import assert from "node:assert/strict";
import { ROOT, spawnLab, tempDir } from "./support/process.ts";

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

/** Runs the official suite, whose dependencies stay in tests/conformance. Returns its report and each scenario's checks. */
async function runSuite(url, revision) {
  using dir = tempDir();
  const allow = [
    "--allow-net=127.0.0.1",
    "--allow-env",
    "--allow-read",
    "--allow-sys",
    `--allow-write=${dir.path}`,
  ];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [
      "run",
      "--frozen",
      ...allow,
      "conformance",
      "server",
      "--url",
      url,
      "--requirements",
      revision,
      "-o",
      dir.path,
    ],
    cwd: `${ROOT}tests/conformance`,
  }).output();
  const report = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("\n");
  const scenarios = [...Deno.readDirSync(dir.path)].map(({ name }) => ({
    name: name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
    checks: JSON.parse(Deno.readTextFileSync(`${dir.path}/${name}/checks.json`)),
  }));
  return { code, report, scenarios };
}

for (const [revision, { scored, unscored }] of Object.entries(EXPECTED)) {
  Deno.test(`the conformance suite passes ${scored} of ${scored} scenarios for ${revision}, with no warning`, async () => {
    await using lab = await spawnLab(["--tools", "conformance", "--quiet"]);
    const { code, report, scenarios } = await runSuite(lab.mcpUrl, revision);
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
