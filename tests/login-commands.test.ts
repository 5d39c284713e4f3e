import assert from "node:assert/strict";
import { readLines } from "../base/lines.ts";
import { startLab } from "../mod.ts";
import { redirectFrom } from "./support/login.ts";
import { denoDir, runCli, spawnCli, tempDir } from "./support/process.ts";

const DENO_DIR = denoDir();
const TOOLS = { tools: [{ name: "weather", description: "Get the weather", outputExample: "sunny" }] };

const envOf = (home) => ({ HOME: home.path, XDG_CONFIG_HOME: `${home.path}/.config`, DENO_DIR });
const fileIn = (home) => `${home.path}/.config/mcp-toolcall-lab/logins.json`;
const loginsIn = (home) => Object.values(JSON.parse(Deno.readTextFileSync(fileIn(home))).servers);

/** Runs `login`. `deliver` gets the redirect, and returns what to paste. */
async function login(home, args, deliver) {
  const child = spawnCli(["login", "--no-browser", ...args], { env: envOf(home) });
  const stdout = new Response(child.stdout).text();
  let stderr = "";
  for await (const line of readLines(child.stderr, 2 ** 20)) {
    stderr += `${line}\n`;
    if (line.startsWith("http")) {
      await new Blob([await deliver(await redirectFrom(line))]).stream().pipeTo(child.stdin);
    }
  }
  assert.equal((await child.status).code, 0, stderr);
  return { stdout: await stdout, stderr };
}

Deno.test("after a login through the redirect, each command uses the token and shows it nowhere", async () => {
  using home = tempDir();
  await using lab = await startLab({ oauth: true, mock: TOOLS });
  const { stdout, stderr } = await login(home, [lab.mcpUrl], async (redirect) => {
    const stray = await fetch(new URL("?code=1&state=other", redirect));
    assert.deepEqual([stray.status, /not the redirect/.test(await stray.text())], [400, true]);
    assert.match(await (await fetch(redirect)).text(), /close this page/);
    return "";
  });
  assert.equal(stdout, `Logged in to ${lab.mcpUrl} with the scope mcp.\n`);
  const [before] = loginsIn(home);
  await lab.addFaults({ fault: "expiredToken", call: 1 });
  const config = home.write("mcp.json", { mcpServers: { remote: { type: "http", url: lab.mcpUrl } } });
  const log = `${home.path}/trace.jsonl`;
  let shown = stderr;
  for (
    const [args, expected] of [
      [["chat", "Get the weather", "--mcp", lab.mcpUrl, "--log", log], /sunny/],
      [["call", config, "weather"], /sunny/],
      [["doctor", lab.mcpUrl], /1 tool/],
      [["record", lab.mcpUrl, "--catalog-only"], /weather/],
      [["list", lab.mcpUrl], /weather/],
    ]
  ) {
    const { code, stdout, stderr } = await runCli(args, { env: envOf(home), cwd: home.path });
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, expected);
    shown += stdout + stderr;
  }
  const [after] = loginsIn(home);
  assert.notEqual(after.tokens.access_token, before.tokens.access_token);
  shown += Deno.readTextFileSync(log);
  for (const { tokens } of [before, after]) {
    assert.ok(!shown.includes(tokens.access_token) && !shown.includes(tokens.refresh_token));
  }
  assert.deepEqual(
    [fileIn(home), `${fileIn(home)}/..`.replace(/[^/]+\/\.\.$/, "")].map((path) =>
      Deno.statSync(path).mode & 0o777
    ),
    [0o600, 0o700],
  );
  assert.match((await runCli(["logout", lab.mcpUrl], { env: envOf(home) })).stdout, /^Logged out/);
  assert.deepEqual(loginsIn(home), []);
});

Deno.test("a pre-registered client logs in by a pasted redirect, and serves the next login too", async () => {
  using home = tempDir();
  await using lab = await startLab({ oauth: true, mock: TOOLS });
  await lab.addFaults({ fault: "noRegistration" });
  const client = ["--client-id", "lab-client", "--redirect-url", "https://app.test/done"];
  const { stderr } = await login(home, [lab.mcpUrl, ...client], (redirect) => `oops\r\n  ${redirect}\r\n`);
  assert.match(stderr, /not this login's redirect/);
  const { stdout } = await login(home, [lab.mcpUrl, "--scope", "more", "--json"], String);
  assert.equal(JSON.parse(stdout).scope, "mcp more");
});
