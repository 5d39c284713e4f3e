import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { readSettingsFile } from "../../clients/settings/file.ts";
import { tempDir } from "../../tests/support/process.ts";
import { wrapSettings } from "./settings.ts";

const A = { command: "server", args: ["x"], env: { KEY: "hush" } };
const TAPPED = ["--server=a", "--", "server", "x"];

/** The files are under one folder, with the home in `h` and the project in `p`. */
function scene(files) {
  const dir = tempDir();
  const texts = Object.entries({ "p/.git": "", ...files }).map(([name, content]) => [
    join(dir.path, name),
    (typeof content === "string" ? content : JSON.stringify(content)).replaceAll("ROOT", dir.path),
  ]);
  for (const [path, text] of texts) {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text);
  }
  async function wrap(command, more = {}) {
    const folder = Deno.makeTempDirSync({ dir: dir.path });
    const env = { HOME: join(dir.path, "h") };
    const wrapped = await wrapSettings({
      command,
      cwd: join(dir.path, "p"),
      env,
      folder,
      log: "/log",
      ...more,
    });
    for (const [path, text] of texts) assert.equal(Deno.readTextFileSync(path), text);
    return wrapped;
  }
  return Object.assign(dir, { wrap });
}

async function copyAt(path) {
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  return (await readSettingsFile(path)).value;
}

Deno.test("Codex gets overrides after its own, however it is started, and no key on the command line", async () => {
  using dir = scene({
    "h/.codex/config.toml": '[mcp_servers.a]\ncommand = "server"\nenv = { KEY = "hush" }',
  });
  for (const start of [["codex"], ["/opt/bin/codex"], ["npx", "-y", "@openai/codex@latest"]]) {
    const own = [...start, "exec", "-c", 'mcp_servers.a.args=["x"]'];
    const { command } = await dir.wrap([...own, "hi"]);
    assert.deepEqual([command.slice(0, own.length), command.at(-1)], [own, "hi"]);
    assert.deepEqual(JSON.parse(command.at(-2).replace("mcp_servers.a.args=", "")).slice(-4), TAPPED);
    assert.doesNotMatch(command.join(), /hush/);
  }
  assert.deepEqual((await dir.wrap(["python", "codex"])).command, ["python", "codex"]);
});

Deno.test("a project's server is handed over only where its client would start it", async () => {
  const hash = createHash("sha256").update(JSON.stringify({ args: A.args, command: A.command, env: A.env }))
    .digest("hex");
  const project = {
    "p/.mcp.json": { mcpServers: { a: A } },
    "p/.codex/config.toml": 'mcp_servers.a.command = "s"',
  };
  using unapproved = scene(project);
  using approved = scene({
    ...project,
    "h/.codex/config.toml": '[projects."ROOT/p"]\ntrust_level = "trusted"',
    "h/.qwen/mcpApprovals.json": { "ROOT/p": { a: { status: "approved", hash } } },
    "h/.claude.json": { projects: { "ROOT/p": { enabledMcpjsonServers: ["a"] } } },
  });
  for (const [dir, handed] of [[unapproved, false], [approved, true]]) {
    assert.equal((await dir.wrap(["codex"])).command.length > 1, handed);
    assert.equal((await dir.wrap(["claude"])).command.length > 1, handed);
    const { env } = await dir.wrap(["qwen"]);
    assert.equal("a" in (await copyAt(env.QWEN_CODE_SYSTEM_SETTINGS_PATH)).mcpServers, handed);
  }
});

Deno.test("Gemini CLI keeps its login and settings, and a server that cannot be tapped is named", async () => {
  using dir = scene({
    "h/.gemini/settings.json": { ui: { theme: "x" }, mcpServers: { a: A, lab: { httpUrl: "http://h/" } } },
    "h/.gemini/oauth_creds.json": "login",
    "p/.gemini/settings.json": { mcpServers: { b: A } },
  });
  const { env, notes } = await dir.wrap(["gemini"], { mcpUrl: "http://lab/" });
  const { ui, mcpServers } = await copyAt(join(env.GEMINI_CLI_HOME, ".gemini/settings.json"));
  assert.deepEqual([ui, mcpServers.a.args.slice(-4), mcpServers.a.env], [{ theme: "x" }, TAPPED, A.env]);
  assert.deepEqual([mcpServers.lab.httpUrl, mcpServers.lab2.httpUrl], ["http://h/", "http://lab/"]);
  assert.equal(Deno.readTextFileSync(join(env.GEMINI_CLI_HOME, ".gemini/oauth_creds.json")), "login");
  assert.match(notes.join(), /server b is not traced/);
  const mocked = (await dir.wrap(["gemini"], { mcpUrl: "http://lab/", isMock: true })).env.GEMINI_CLI_HOME;
  const { lab2 } = (await copyAt(join(mocked, ".gemini/settings.json"))).mcpServers;
  assert.deepEqual([mcpServers.lab2.trust, lab2.trust], [undefined, true]);
});

Deno.test("opencode gets the commands of its merged files", async () => {
  const entry = { type: "local", command: ["server", "x"], environment: A.env };
  using dir = scene({
    "h/.config/opencode/opencode.jsonc": { mcp: { a: entry, off: entry } },
    "p/opencode.json": { mcp: { off: { enabled: false } } },
  });
  const content = (await dir.wrap(["opencode", "run"])).env.OPENCODE_CONFIG_CONTENT;
  const { a, off } = JSON.parse(content).mcp;
  assert.deepEqual([a.command.slice(-4), off, content.includes("hush")], [TAPPED, undefined, false]);
});

Deno.test("a file after --mcp-config is replaced by its tapped copy", async () => {
  using dir = scene({ "p/m.json": { mcpServers: { a: A } }, "h/.claude.json": { mcpServers: { b: A } } });
  const { command } = await dir.wrap(["claude", "--mcp-config", "m.json", "--strict-mcp-config", "hi"]);
  assert.equal(command.length, 5);
  assert.deepEqual((await copyAt(command[2])).mcpServers.a.args.slice(-4), TAPPED);
});

Deno.test("--config gives any program a copy in the file's own format", async () => {
  using dir = scene({
    "m.json": { other: 1, mcpServers: { a: A } },
    "m.yaml": "other: 1\nmcpServers:\n  a: {command: server, args: [x]}",
    "m.toml": 'other = 1\n[mcp_servers.a]\ncommand = "server"\nargs = ["x"]',
    "none.json": {},
  });
  for (const name of ["m.json", "m.yaml", "m.toml"]) {
    const { env } = await dir.wrap(["python"], { config: join(dir.path, name), mcpUrl: "http://lab/" });
    const { other, mcp_servers, mcpServers } = await copyAt(env.LAB_MCP_CONFIG);
    const { a, lab } = mcpServers ?? mcp_servers;
    assert.deepEqual([other, a.args.slice(-4), lab.url], [1, TAPPED, "http://lab/"]);
  }
  await assert.rejects(dir.wrap(["python"], { config: join(dir.path, "none.json") }), /names no MCP server/);
});

Deno.test("a client whose settings cannot be read still runs, with a note", async () => {
  using dir = scene({ "h/.codex/config.toml": "= broken" });
  const { command, notes } = await dir.wrap(["codex"]);
  assert.deepEqual(command, ["codex"]);
  assert.match(notes[0], /config\.toml:1:1/);
});
