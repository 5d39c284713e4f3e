import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { cleanEnv, eventually, labCommand, ROOT, runCli, spawnCli, tempDir } from "../support/process.ts";
import { httpsUpstream } from "../support/proxy.ts";

const TOY = [
  Deno.execPath(),
  "run",
  "-A",
  "--no-config",
  fileURLToPath(new URL("../support/toy-agent.ts", import.meta.url)),
];

/** Runs the script, and then the toy agent. */
const toyAfter = (script, ...traits) => ["sh", "-c", `${script}\nexec "$@"`, "sh", ...TOY, ...traits];

function isRunning(pid) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", pid] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

Deno.test("a row's command repeats it, and a saved result fails an agent that got worse", async () => {
  using dir = tempDir();
  const [saved, env] = [`${dir.path}/drill.json`, { TMPDIR: dir.path }];
  const odd = `it's "$(touch ${dir.path}/ran)" *`;
  const drill = (flags, env) =>
    runCli(["drill", "--only", "httpStatus", ...flags, "--", ...TOY, odd], { env });
  const first = await drill(["--json", "--out", saved], env);
  assert.equal(first.code, 0, first.stderr);
  assert.equal(Deno.readTextFileSync(saved), first.stdout);
  const { v, rows: [row] } = JSON.parse(first.stdout);
  assert.deepEqual([v, row.outcome, row.fired, row.antipattern_id], [
    1,
    "told_model",
    true,
    "SERVER_HTTP_ERROR",
  ]);

  const args = ["-c", row.repeat.replace(/^.*? drill /, '"$@" drill '), "sh", ...labCommand()];
  const again = await new Deno.Command("sh", { args, env: cleanEnv(env), clearEnv: true, cwd: ROOT })
    .output();
  assert.ok(new TextDecoder().decode(again.stdout).includes(`Repeat: ${row.repeat}\n`));
  assert.ok(!existsSync(`${dir.path}/ran`));

  const worse = await drill(["--baseline", saved], { ...env, TRAITS: "throws" });
  assert.equal(worse.code, 1);
  assert.match(worse.stdout, /httpStatus: failed with an error \(before: told the model\)/);
});

Deno.test("Ctrl-C ends every process of a run, also one that ignores SIGTERM, and leaves no file", async () => {
  using dir = tempDir();
  using own = tempDir();
  const pids = dir.write("pids", "");
  const program = toyAfter(`(trap '' TERM; exec sleep 600) >/dev/null 2>&1 & echo $! $$ >> ${pids}`);
  const child = spawnCli(["drill", "--only", "hang", "--", ...program], { env: { TMPDIR: own.path } });
  const started = () => Deno.readTextFileSync(pids).split(/\s+/).filter(Boolean);
  await eventually(() => started().length === 4);
  child.kill("SIGINT");
  await child.stdin.close();
  assert.equal((await child.output()).code, 130);
  assert.deepEqual(started().filter(isRunning), []);
  assert.deepEqual([...Deno.readDirSync(own.path)], []);
});

Deno.test("a program that does not end in the healthy run is ended with its children", async () => {
  using dir = tempDir();
  const program = ["sh", "-c", `sleep 600 & echo $! > ${dir.path}/pid; wait`];
  const { code, stderr } = await runCli(["drill", "--timeout", "1", "--traces", dir.path, "--", ...program]);
  assert.equal(code, 2);
  assert.match(stderr, /must first pass.*Raise --timeout/);
  assert.ok(!isRunning(Deno.readTextFileSync(`${dir.path}/pid`).trim()));
});

Deno.test("the mocks answer for the program's own URLs, all else is refused, and its keys are dummies", async () => {
  using dir = tempDir();
  const reached = [];
  const count = ({ method, url }) => new Response(String(reached.push(`${method} ${url}`)));
  await using plain = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, count);
  await using secure = httpsUpstream(count);
  const real = `http://127.0.0.1:${plain.addr.port}`;
  const program = toyAfter(`env > ${dir.path}/env
    for url in ${real}/other ${secure.url}/other; do curl -so /dev/null -w '%{http_code}\\n' $url; done > ${dir.path}/statuses
    curl -sp --http2-prior-knowledge ${real}/tunnel
    export LAB_MCP_URL=${real}/api/tools OPENAI_BASE_URL=${secure.url}/v1`);
  const keys = {
    OPENAI_API_KEY: "real",
    GITHUB_TOKEN: "Zx81-real-0193",
    DATABASE_URL: "postgres://me:real-9f3A77@db/app",
  };
  const env = {
    ...keys,
    HTTP_PROXY: real,
    HTTPS_PROXY: real,
    NO_PROXY: "localhost",
    DENO_NO_UPDATE_CHECK: "1",
  };
  const { code, stdout, stderr } = await runCli([
    "drill",
    "--only",
    "toolError",
    "--traces",
    dir.path,
    "--",
    ...program,
  ], { env });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /toolError +told the model/);
  assert.deepEqual(reached, []);
  assert.equal(Deno.readTextFileSync(`${dir.path}/statuses`), "403\n403\n");
  assert.match(stderr, /A connection to 127.0.0.1:\d+ was refused/);
  const given = Deno.readTextFileSync(`${dir.path}/env`).split("\n").filter((line) =>
    line.split("=")[0] in keys
  );
  assert.deepEqual(given.map((line) => /real/.test(line)), [false, false, false]);
});

Deno.test("a stdio server of the settings is not started, and the mock answers in its place", async () => {
  using dir = tempDir();
  const config = dir.write("mcp.json", {
    mcpServers: { own: { command: "touch", args: [`${dir.path}/started`] } },
  });
  const call = [
    "sh",
    "-c",
    '"$@" "$LAB_MCP_CONFIG" --server own find_municipalities query=Yokohama',
    "sh",
    ...labCommand("call"),
  ];
  const flags = ["--only", "droppedStream", "--config", config, "--traces", dir.path, "--json"];
  const { stdout, stderr } = await runCli(["drill", ...flags, "--", ...call]);
  assert.match(stdout, /"outcome": "error"/, stderr);
  assert.ok(!existsSync(`${dir.path}/started`));

  Deno.mkdirSync(`${dir.path}/project/.gemini`, { recursive: true });
  Deno.copyFileSync(config, `${dir.path}/project/.gemini/settings.json`);
  const refused = await runCli(["drill", "--", "./gemini", "-p", "Hello"], {
    cwd: `${dir.path}/project`,
    env: { GEMINI_CLI_HOME: dir.path },
  });
  assert.match(refused.stderr, /Cannot drill: a real stdio server might be started/);
});

Deno.test("a secret that the program prints is in neither its saved output nor the evidence", async () => {
  using dir = tempDir();
  const program = toyAfter(`echo "password: $((7 * 7))plantedX1"; exit 3`);
  const { stdout, stderr } = await runCli(["drill", "--traces", dir.path, "--", ...program]);
  assert.equal(Deno.readTextFileSync(`${dir.path}/healthy.txt`), "password: [REDACTED]\n");
  assert.doesNotMatch(stdout + stderr, /49planted/);
});
