import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import { VERSION } from "../../base/version.ts";
import { permissionFlags } from "../../cli/permissions.ts";
import { tempDir } from "../support/process.ts";
import { copyCheckout, hintOf, makeProject, output, run, smoke, start } from "./support.ts";

/** What Deno Deploy documents as its runtime. */
const OLDEST_DENO = "2.5.0";
const INSTALL = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"];

let dir, checkout, noDeno;

Deno.test.beforeAll(async () => {
  dir = tempDir();
  checkout = await copyCheckout(`${dir.path}/checkout`);
  // A deno that fails comes first on this PATH, so a command that works has brought its own.
  Deno.chmodSync(dir.write("deno", "#!/bin/sh\nexit 127\n"), 0o755);
  noDeno = { PATH: dir.path + delimiter + Deno.env.get("PATH") };
});
Deno.test.afterAll(() => dir?.[Symbol.dispose]());

Deno.test("npm pack gives a command that brings its own Deno", async (t) => {
  const [packed] = JSON.parse(
    await output(["npm", "pack", "--json", "--pack-destination", dir.path], { cwd: checkout }),
  );
  assert.equal(packed.version, VERSION);
  const cwd = makeProject(`${dir.path}/from pack`);
  await output([...INSTALL, "--ignore-scripts", `${dir.path}/${packed.filename}`], { cwd });
  const lab = `${cwd}/node_modules/.bin/toolcall-lab`;
  const options = { cwd, env: noDeno };
  await smoke([lab], noDeno);

  await t.step("it runs the bundle, whatever the project's settings", async () => {
    const { stdout, stderr } = await run([lab, "config", "claude-desktop"], options);
    assert.match(stdout, /from pack.node_modules.deno.deno"[^]*dist.toolcall-lab\.js/);
    assert.equal(stderr, "");
  });
  await t.step("stdin, pipes and exit codes pass through", async () => {
    const har = `${checkout}/fixtures/cases/hermes-text.har`;
    const piped = await run([lab, "why", "-"], { ...options, input: Deno.readTextFileSync(har) });
    const named = await run(["bash", "-c", 'exec 9< <(cat "$1"); "$0" why /dev/fd/9', lab, har], options);
    for (const { code, stdout } of [piped, named]) {
      assert.deepEqual([code, /CALL_AS_TEXT/.test(stdout)], [1, true]);
    }
    assert.equal((await run([lab, "tap", "--stdio", "--", "sh", "-c", "exit 42"], options)).code, 42);
  });
  await t.step("signals pass through", async () => {
    for (const [sent, ended] of [["SIGTERM", null], ["SIGHUP", "SIGHUP"]]) {
      const { child, line } = await start([lab, "serve", "--port", "0", "--json"], /"url"/, options);
      child.kill(sent);
      const { success, signal } = await child.status;
      assert.deepEqual([success, signal], [ended === null, ended]);
      await assert.rejects(fetch(JSON.parse(line).url));
    }
  });
  await t.step("hints name the command as it was run", async () => {
    const env = { PATH: `${cwd}/node_modules/.bin${delimiter}${noDeno.PATH}`, npm_command: "" };
    assert.equal(await hintOf([lab], { cwd, env }), "toolcall-lab");
    assert.equal(await hintOf([lab], { cwd, env: { npm_command: "exec" } }), "npx toolcall-lab");
    assert.equal(await hintOf([lab], { cwd, env: { npm_command: "" } }), `"${lab}"`);
  });
  await t.step("it runs the source where npm did not build the bundle", async () => {
    Deno.removeSync(`${cwd}/node_modules/mcp-toolcall-lab/dist`, { recursive: true });
    await smoke([lab], noDeno);
    assert.match(await output([lab, "judge", "run", "--json"], options), /brier/i);
  });
});

Deno.test("npm install of a Git URL gives the same, with no Deno on the machine", async () => {
  const cwd = makeProject(`${dir.path}/from-git`);
  await output([...INSTALL, `git+file://${checkout}`], { cwd, env: noDeno });
  await smoke([`${cwd}/node_modules/.bin/toolcall-lab`], noDeno);
});

Deno.test("deno install -g gives the command, and needs no node_modules", async () => {
  const root = `${dir.path}/deno-root`;
  const flags = [
    "-g",
    "--root",
    root,
    "--name",
    "toolcall-lab",
    "--config",
    "deno.json",
    ...permissionFlags(),
  ];
  await output([Deno.execPath(), "install", ...flags, "main.ts"], { cwd: checkout });
  const env = { PATH: `${root}/bin${delimiter}${Deno.env.get("PATH")}` };
  await smoke(["toolcall-lab"], env);
  const cwd = makeProject(`${dir.path}/from-deno`);
  assert.equal(await hintOf([`${root}/bin/toolcall-lab`], { cwd, env }), "toolcall-lab");
  assert.match(await hintOf([Deno.execPath(), "task", "lab"], { cwd: checkout, env }), /deno task lab$/);
  assert.ok(!existsSync(`${checkout}/node_modules`));
  assert.equal(await output(["git", "status", "--porcelain"], { cwd: checkout }), "");
});

Deno.test(`the source runs on Deno ${OLDEST_DENO}`, async () => {
  const prefix = `${dir.path}/oldest`;
  await output([...INSTALL, "--ignore-scripts", "--prefix", prefix, `deno@${OLDEST_DENO}`]);
  const deno = (await output([`${prefix}/node_modules/.bin/deno`, "eval", "console.log(Deno.execPath())"]))
    .trim();
  assert.ok((await output([deno, "--version"])).startsWith(`deno ${OLDEST_DENO} `));
  await smoke([deno, "run", ...permissionFlags("serve"), `${checkout}/main.ts`]);
});

Deno.test("the smoke script fails a program that is not the lab", async () => {
  const { code, stderr } = await run([Deno.execPath(), "task", "smoke", "true"], { cwd: checkout });
  assert.equal(code, 1);
  assert.match(stderr, /✗ it starts/);
});
