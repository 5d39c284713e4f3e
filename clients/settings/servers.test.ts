import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { hideSecrets } from "../../base/credentials.ts";
import { tempDir } from "../../tests/support/process.ts";
import { clientNamed } from "../clients.ts";
import { holdsSettings } from "./file.ts";
import { readServerSet } from "./servers.ts";

/** Reads the first file, from the folder `elsewhere`. Paths come back relative to the folder of the files. */
async function read(files, env = {}) {
  using dir = tempDir();
  const root = String(dir.path);
  for (const [name, content] of Object.entries({ ...files, "elsewhere/x": "" })) {
    await Deno.mkdir(dirname(join(root, name)), { recursive: true });
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    await Deno.writeTextFile(join(root, name), text.replaceAll("ROOT", root));
  }
  const path = join(root, Object.keys(files)[0]);
  const set = await readServerSet(path, { cwd: join(root, "elsewhere"), env });
  const plain = (_, value) => value instanceof Headers ? Object.fromEntries(value) : value;
  const servers = JSON.parse(JSON.stringify(set.servers, plain).replaceAll(root, ""));
  return {
    ...set,
    sniffed: await holdsSettings(path),
    ...Object.fromEntries(servers.map((one) => [one.name, one])),
  };
}

Deno.test("VS Code's inputs, envFile and variables are filled in, in mcp.json and in settings.json", async () => {
  const mcp = {
    inputs: [{ id: "api-key", password: true }, { id: "region", default: "eu" }],
    servers: {
      a: {
        command: "node",
        args: ["${workspaceFolder}${/}s.js", "${input:region}", "${env:USER}"],
        envFile: "${workspaceFolder}/.env",
        env: { K: "${input:api-key}", B: 2 },
      },
    },
  };
  for (const file of [{ "p/.vscode/mcp.json": mcp }, { "p/.vscode/settings.json": { mcp } }]) {
    const files = { ...file, "p/.env": '\uFEFFA="one two"\r\n# note\r\nB=1\r\n' };
    const { a, secrets, client } = await read(files, { USER: "ada", LAB_INPUT_API_KEY: "letmein" });
    assert.equal(client.id, "vscode");
    assert.deepEqual(a.target, {
      command: ["node", "/p/s.js", "eu", "ada"],
      env: { A: "one two", B: "2", K: "letmein" },
      cwd: "/p",
      name: "a",
    });
    assert.deepEqual([secrets.includes("letmein"), a.warnings], [true, []]);
    assert.match((await read(files)).a.problem, /json:\d+:\d+: a\.env\.K: .*LAB_INPUT_API_KEY/);
  }
});

Deno.test("Codex's TOML gives headers from variables, and each fault its line", async () => {
  const toml = `\uFEFFmodel = "x"\r
[mcp_servers.web]\r
url = "https://example.com/mcp"\r
bearer_token_env_var = "T"\r
env_http_headers = { X-Org = "ORG" }\r
[mcp_servers."a b"]\r
command = "s"\r
enabled = false\r
[mcp_servers."a b".env]\r
K = "$T"\r\n`;
  const set = await read({ "any.toml": toml }, { T: "t0ken", ORG: "o" });
  assert.deepEqual(set.web.target.headers, { authorization: "Bearer t0ken", "x-org": "o" });
  assert.deepEqual([set["a b"].disabled, set["a b"].target.env], [true, { K: "$T" }]);
  assert.match((await read({ "any.toml": toml })).web.problem, /any\.toml:4:1: .*variable T is not set/);
  await assert.rejects(read({ "c.toml": "a = 1\nb = = 2" }), /c\.toml:2:5: this is not TOML/);
});

Deno.test("each client's references are read as that client reads them", async () => {
  const entry = (word) => ({ mcpServers: { a: { command: "s", args: [word] } } });
  const cases = [
    [{ ".mcp.json": entry("${V}/${NONE:-d}/$V") }, "${W}/d/$V"],
    [{ ".gemini/settings.json": entry("$V/${V}") }, "${W}/${W}"],
    [{ ".qwen/settings.json": entry("$V") }, "${W}"],
    [{ ".cursor/mcp.json": entry("${env:V}") }, "${W}"],
    [{ "claude_desktop_config.json": entry("${V}") }, "${V}"],
    [{ "librechat.yaml": "mcpServers:\n  a:\n    command: s\n    args: ['${V}']" }, "${W}"],
    [
      { "x.json": { mcp: { a: { type: "local", command: ["s", "{env:V}{file:k}"] } } }, k: "key\n" },
      "${W}key",
    ],
  ];
  for (const [files, expected] of cases) {
    const { a, sniffed } = await read(files, { V: "${W}", W: "twice" });
    assert.deepEqual([a.target.command, sniffed], [["s", expected], true]);
    assert.equal(a.warnings.length, expected === "${V}" ? 1 : 0);
  }
});

Deno.test("a faulty entry is named with its line, and leaves the others usable", async () => {
  const mcpServers = {
    unset: { url: "http://h/${NONE}" },
    socket: { type: "ws", url: "ws://h" },
    empty: {},
    words: { command: "s", args: "a b" },
    lost: { command: "s", cwd: "gone" },
    typo: { command: "s", arg: ["x"] },
    bridge: { command: "s", args: ["Authorization:${AUTH}"], env: { AUTH: "x" } },
  };
  const set = await read({ "mcp.json": { mcpServers } });
  assert.equal(set.unset.problem, "/mcp.json:4:14: unset.url: the variable NONE is not set.");
  assert.match(set.socket.problem, /:7:15: socket\.type: the transport "ws" is not supported/);
  assert.match(set.empty.problem, /neither "command" nor "url"/);
  assert.match(set.words.problem, /not a list/);
  assert.match(set.lost.problem, /no folder \/elsewhere\/gone/);
  assert.match(set.typo.warnings[0], /"arg" is not used here. Did you mean "args"/);
  assert.deepEqual(set.bridge.target.command, ["s", "Authorization:${AUTH}"]);
});

Deno.test("~/.claude.json gives the user's servers and those of the open project", async () => {
  const set = await read({
    ".claude.json": {
      mcpServers: { a: { command: "user" }, b: { command: "b" } },
      projects: {
        "ROOT/elsewhere": { mcpServers: { a: { command: "local" } }, disabledMcpServers: ["b"] },
        "/other": { mcpServers: { c: { command: "c" } } },
      },
    },
  });
  assert.deepEqual([set.a.target.command, set.b.disabled, set.c], [["local"], true, undefined]);
  assert.match(set.warnings[0], /1 other project/);
});

Deno.test("a header that only LibreChat can fill is left out with a warning", async () => {
  const yaml =
    "mcpServers:\n  a:\n    url: http://h/\n    headers: {X-Chat: '{{LIBRECHAT_USER_ID}}', X-B: b}";
  const { a } = await read({ "librechat.yaml": yaml });
  assert.deepEqual(a.target.headers, { "x-b": "b" });
  assert.match(a.warnings[0], /:4:\d+: a\.headers\.X-Chat.*left out/);
});

Deno.test("secrets are found wherever people put them, and ordinary values are spared", async () => {
  const args = ["--api-key", "hush-1", "--token=hush-2", "postgres://u:hush-3@db/app", "@scope/server-files"];
  const env = {
    DB_PASSWORD: "hush-4",
    MODE: "production",
    KEY_FILE: "/etc/app.pem",
    H: '{"Authorization": "Bearer hush-5"}',
  };
  const web = {
    url: "https://h/s/a1b2c3d4e5f6a7b8c9d0e1/mcp?key=hush-6",
    headers: { "X-Api-Key": "hush-7" },
  };
  const mcpServers = { a: { command: "s", args, env }, web };
  const shown = hideSecrets(JSON.stringify(mcpServers), (await read({ "m.json": { mcpServers } })).secrets);
  assert.doesNotMatch(shown, /hush|a1b2/);
  assert.match(shown, /@scope\/server-files.*production.*app\.pem/);
  for (
    const files of [{ "m.json": '{"mcpServers": {"K": hush}}' }, { "m.yaml": "mcpServers:\n  K: |hush\n" }]
  ) {
    await assert.rejects(
      read(files),
      ({ message }) => /m\.\w+:\d+:\d+/.test(message) && !/ush/.test(message),
    );
  }
});

Deno.test("what config prints for a client reads back as the lab's server, token included", async () => {
  const [mcp, model] = [new URL("http://h/mcp"), new URL("http://h/v1")];
  for (const id of ["codex", "gemini", "qwen", "opencode", "claude-code", "vscode", "cursor", "librechat"]) {
    const { file, text } = await clientNamed(id, "config").config.write({
      mcp,
      model,
      modelName: "m",
      token: 'a"b',
    });
    const { lab, client } = await read({ [file]: text });
    assert.deepEqual([client.id, lab.target], [id, { url: mcp.href, headers: { "x-lab-token": 'a"b' } }]);
  }
});
