// The examples of examples/testing, installed outside the checkout as its README says, and what a failing or killed run does.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { eventually, tempDir } from "../support/process.ts";
import { copyCheckout, output, run, start } from "./support.ts";

let dir, checkout, cwd;

Deno.test.beforeAll(async () => {
  dir = tempDir();
  checkout = await copyCheckout(`${dir.path}/checkout`);
  cwd = `${dir.path}/my tests`;
  cpSync(`${checkout}/examples/testing`, cwd, { recursive: true });
  write("package.json", '{"type": "module"}');
});
Deno.test.afterAll(() => dir?.[Symbol.dispose]());

const write = (name, text) => Deno.writeTextFileSync(`${cwd}/${name}`, text);

function installLine(program) {
  const line = Deno.readTextFileSync(`${cwd}/README.md`).split("\n").find((line) =>
    line.startsWith(`${program} install`)
  );
  return ["sh", "-c", `CLONE=$0; ${line}`, checkout];
}

/** With an empty environment, a fresh home, and a network that has only loopback. */
function isolated(...command) {
  const env = [`PATH=${cwd}/venv/bin:${Deno.env.get("PATH")}`, `HOME=${dir.path}/home`, "NO_COLOR=1"];
  return ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec env -i "$@"', "sh", ...env, ...command];
}

async function assertNoLabLeft() {
  const labs = async () =>
    (await output(["ps", "-eo", "args"])).split("\n").filter((line) =>
      line.includes(cwd) && line.includes("--for-test-runner")
    );
  await eventually(async () => (await labs()).length === 0);
}

async function assertKillLeavesNoLab(...command) {
  const { child } = await start(isolated(...command), /the lab is up/, { cwd });
  assert.ok((await output(["ps", "-eo", "args"])).includes("--for-test-runner"));
  child.kill("SIGKILL");
  await child.status;
  await assertNoLabLeft();
}

const VERDICT = /✗ deliver · NO_FOLLOW_UP[^]*Fix: /;

Deno.test("node:test and vitest", async (t) => {
  await output(installLine("npm"), { cwd });
  await t.step("the examples pass", async () => {
    assert.match(await output(isolated("node", "--test", "tracker-node.mjs"), { cwd }), /pass 2\n/);
    assert.match(
      await output(isolated("node_modules/.bin/vitest", "run", "tracker.spec.mjs"), { cwd }),
      /Tests +1 passed/,
    );
    await assertNoLabLeft();
  });
  await t.step("a failing assertion prints the verdict", async () => {
    write(
      "failing.mjs",
      Deno.readTextFileSync(`${cwd}/tracker-node.mjs`).replace('"NO_FOLLOW_UP"', '"PASS"'),
    );
    const { code, stdout } = await run(isolated("node", "--test", "failing.mjs"), { cwd });
    assert.equal(code, 1);
    assert.match(stdout, VERDICT);
  });
  await t.step("a lab that is not closed ends with its runner", async () => {
    const opening =
      'import { startLab } from "mcp-toolcall-lab"; await startLab(); console.log("the lab is up");';
    await output(isolated("node", "--input-type=module", "-e", opening), { cwd });
    await assertKillLeavesNoLab(
      "node",
      "--input-type=module",
      "-e",
      `${opening} setInterval(() => {}, 1000);`,
    );
  });
  await t.step("the types hold, for a user and for the client itself", async () => {
    await output(["npm", "install", "typescript@5.9.3", "@types/node@22"], { cwd });
    write(
      "typed.ts",
      `import { type Diagnosis, startLab } from "mcp-toolcall-lab";
      await using lab = await startLab({ tools: ["qa"], files: [new URL("file:///a.yaml")] });
      export const turns: Diagnosis[] = await lab.scope("a").why({ expectTool: "b" });
      // @ts-expect-error
      await lab.addFaults({ fault: "hangs" });
      // @ts-expect-error
      await startLab({ prot: 1 });`,
    );
    const tsc = [
      "node_modules/.bin/tsc",
      "--noEmit",
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "esnext",
    ];
    await output([...tsc, "--types", "node", "typed.ts"], { cwd });
    cpSync(`${cwd}/node_modules/mcp-toolcall-lab`, `${cwd}/own`, { recursive: true });
    await output([
      ...tsc,
      "--types",
      "node",
      "--allowJs",
      "--checkJs",
      "own/node/index.js",
      "own/node/scope.js",
    ], { cwd });
  });
});

Deno.test("pytest", async (t) => {
  await output(["python3", "-m", "venv", "venv"], { cwd });
  const env = { PATH: `${cwd}/venv/bin:${Deno.env.get("PATH")}` };
  await output(installLine("pip"), { cwd, env });
  const example = Deno.readTextFileSync(`${cwd}/test_tracker.py`);
  await t.step("the example passes", async () => {
    assert.match(await output(isolated("pytest", "test_tracker.py"), { cwd }), /3 passed/);
    await assertNoLabLeft();
  });
  await t.step("any failing assertion prints the verdict, once", async () => {
    for (const failing of ['lab.assert_why("PASS")', "assert not lab.calls()"]) {
      write("test_failing.py", example.replace('lab.assert_why("NO_FOLLOW_UP")', failing));
      const { code, stdout } = await run(isolated("pytest", "-rN", "-k", "too_few", "test_failing.py"), {
        cwd,
      });
      assert.deepEqual([code, stdout.split("✗ deliver ·").length], [1, 2], stdout);
      assert.match(stdout, VERDICT);
    }
  });
  await t.step("a bad setting is named", async () => {
    write(
      "test_bad.py",
      'import pytest\n@pytest.mark.parametrize("lab_options", [{"tool_dela": 1}])\ndef test(lab): pass\n',
    );
    assert.match((await run(isolated("pytest", "test_bad.py"), { cwd })).stdout, /Did you mean "toolDelay"/);
  });
  await t.step("a killed run leaves no lab", async () => {
    write(
      "test_slow.py",
      'import time\ndef test(lab):\n    print("the lab is up", flush=True)\n    time.sleep(60)\n',
    );
    await assertKillLeavesNoLab("pytest", "-s", "test_slow.py");
  });
  await t.step("it installs from a Git URL", async () => {
    await output(["sh", "-c", 'pip install --force-reinstall --no-deps "git+file://$0"', checkout], {
      cwd,
      env,
    });
    assert.match(await output(isolated("pytest", "-k", "second", "test_tracker.py"), { cwd }), /1 passed/);
  });
});
