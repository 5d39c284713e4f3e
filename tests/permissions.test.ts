import assert from "node:assert/strict";
import { NEEDS, permissionFlags } from "../cli/permissions.ts";
import { ROOT, runCli, tempDir } from "./support/process.ts";

const read = (path) => Deno.readTextFileSync(ROOT + path);
const flagsIn = (text) => text.match(/--no-prompt|--allow-\w+|(?<= )-A\b/g);

/** Runs each command's help as a launcher would, and then tries one thing of each kind in that process. */
const PROBE = `
import { run } from ${JSON.stringify(new URL("../cli/program.ts", import.meta.url))};
await run([Deno.args[0], "--help"]);
const tries = {
  env: () => Deno.env.get("HOME"),
  net: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }).close(),
  read: () => Deno.statSync("probe.js"),
  write: () => Deno.writeTextFileSync("written", ""),
  sys: () => Deno.osRelease(),
  run: () => new Deno.Command(Deno.execPath(), { args: ["--version"] }).outputSync(),
  ffi: () => Deno.dlopen("./none.so", {}),
};
console.error(Object.keys(tries).filter((name) => {
  try {
    tries[name]();
  } catch (error) {
    return !(error instanceof Deno.errors.NotCapable);
  }
  return true;
}).join());
`;

async function deno(args, cwd, certificates = "") {
  const env = { NODE_EXTRA_CA_CERTS: certificates };
  const { code, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd, env }).output();
  return { code, stderr: new TextDecoder().decode(stderr).trim() };
}

Deno.test("under a launcher's grants, each command can do what its row says and nothing else", async () => {
  using dir = tempDir();
  const probe = ["run", ...permissionFlags(), "--config", `${ROOT}deno.json`, dir.write("probe.js", PROBE)];
  for (const [command, needs] of Object.entries(NEEDS)) {
    assert.deepEqual(await deno([...probe, command], dir.path), { code: 0, stderr: needs.join() }, command);
  }
  const trusting = await deno([...probe, "list"], dir.path, dir.write("ca.pem", ""));
  assert.match(trusting.stderr, /holds no PEM certificate.*\nenv,net,read,write,sys,run$/s);
});

Deno.test("the tasks and launchers grant what the table says", async () => {
  const { tasks } = JSON.parse(read("deno.json"));
  for (const launcher of [tasks.lab, read("bin/toolcall-lab.js"), read("docker/entrypoint.sh")]) {
    assert.deepEqual(flagsIn(launcher), permissionFlags());
  }
  const desktop = (await runCli(["config", "claude-desktop"])).stdout;
  for (const serve of [tasks.dev, desktop]) assert.deepEqual(flagsIn(serve), permissionFlags("serve"));
  assert.ok(!tasks.dev.includes("--allow-run"));
});

Deno.test("the manual's table is the real one", () => {
  const rows = read("docs/install.md").matchAll(/^\| (`\w+`(?:, `\w+`)*) +\| (env[a-z, ]*?) +\|/gm);
  const listed = [...rows].flatMap(([, names, needs]) =>
    names.match(/\w+/g).map((name) => [name, needs.split(", ")])
  );
  assert.deepEqual(Object.fromEntries(listed), NEEDS);
});

Deno.test("a bare deno run is told the flags, and asks nothing", async () => {
  const { code, stderr } = await deno(["run", "main.ts", "list"], ROOT);
  assert.equal(code, 2);
  assert.match(
    stderr,
    /^list needs permissions.* --no-prompt --allow-env --allow-net --allow-read --allow-write --allow-run$/,
  );
});

Deno.test("/dev/stdin is read, and another device is refused with the reason", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  const mock = await runCli(["search", "close", "/dev/stdin"], {
    input: read("examples/testing/tracker.yaml"),
  });
  assert.match(mock.stdout, /close_issue/);
  const trace = await runCli(["why", "/dev/stdin"], { input: read("fixtures/cases/hermes-text.har") });
  assert.match(trace.stdout, /CALL_AS_TEXT/);
  const refused = await runCli(["why", "/dev/stderr"]);
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /\/dev\/stderr: Deno opens devices .* -A/);
});
