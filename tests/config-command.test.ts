import assert from "node:assert/strict";
import { parse } from "yaml";
import { connect } from "../mcp/client/connect.ts";
import { runCli, tempDir } from "./support/process.ts";

const HOSTILE = `a'b"c$HOME\`id\`#:x`;

async function config(...args) {
  const { code, stdout, stderr } = await runCli(["config", ...args]);
  assert.equal(code, 0, stderr);
  return stdout;
}

Deno.test({
  name: "a shell reads Open WebUI's file as the settings of --json, with the token intact",
  ignore: Deno.build.os === "windows",
  async fn() {
    using dir = tempDir();
    const args = ["openwebui", "--url", "http://lab:8000/scope/a/mcp/", "--token", HOSTILE, "--prompt-based"];
    const [text, json] = await Promise.all([config(...args), config(...args, "--json")]);
    const script = ["-c", 'set -a; . "$0"; env', dir.write("open-webui.env", text)];
    const { stdout } = await new Deno.Command("sh", { args: script }).output();
    const variables = new TextDecoder().decode(stdout).split("\n");
    const { settings, system_prompt } = JSON.parse(json);
    for (const [name, value] of Object.entries(settings)) {
      assert.ok(variables.includes(`${name}=${value}`), name);
    }

    const [server] = JSON.parse(settings.TOOL_SERVER_CONNECTIONS);
    assert.equal(server.url, "http://lab:8000/scope/a/mcp");
    assert.equal(settings.OPENAI_API_BASE_URLS, "http://lab:8000/scope/a/v1");
    for (const { headers } of [server, JSON.parse(settings.OPENAI_API_CONFIGS)[0]]) {
      assert.deepEqual([headers["X-Lab-Token"], headers["X-Chat-Id"]], [HOSTILE, "{{CHAT_ID}}"]);
    }
    assert.equal(settings.OPENAI_API_KEYS, "none");
    assert.equal(JSON.parse(settings.DEFAULT_MODEL_PARAMS).function_calling, "legacy");
    assert.equal(JSON.parse(settings.DEFAULT_INTERFACE_SETTINGS).system, system_prompt);
  },
});

Deno.test("LibreChat's YAML keeps names as text, and allows the server's address", async () => {
  const wires = ["--mcp", "https://tap.internal/servers/a/mcp", "--model", "http://tap:9/api/v1"];
  const text = await config("librechat", ...wires, "--model-name", "no", "--token", HOSTILE);
  const { mcpSettings, mcpServers: { lab }, endpoints, modelSpecs } = parse(text, { version: "1.1" });
  assert.deepEqual(mcpSettings.allowedAddresses, ["tap.internal:443"]);
  assert.deepEqual([lab.type, lab.url, lab.headers["X-Lab-Token"]], ["streamable-http", wires[1], HOSTILE]);
  assert.equal(endpoints.custom[0].baseURL, wires[3]);
  assert.equal(modelSpecs.list[0].preset.model, "no");
  assert.match(modelSpecs.list[0].preset.promptPrefix, /TOOL_mcp_lab/);
});

Deno.test("the command in Claude Desktop's settings starts a lab", async () => {
  const { command, args } = JSON.parse(await config("claude-desktop")).mcpServers.lab;
  const connection = await connect({ command: [command, ...args] });
  await connection.close();
  assert.equal(connection.serverInfo.name, "mcp-toolcall-lab");
});

Deno.test("Claude Desktop reaches a URL through a bridge", async () => {
  const { args } =
    JSON.parse(await config("Claude_Desktop", "--url", "http://lab:1", "--token", "t")).mcpServers.lab;
  assert.deepEqual(args, [
    "-y",
    "mcp-remote",
    "http://lab:1/mcp",
    "--allow-http",
    "--header",
    "X-Lab-Token:t",
  ]);
});

Deno.test("--system-prompt prints the prompt alone, with the client's tool names", async () => {
  assert.match(await config("openwebui", "--system-prompt"), /^You are [^]* lab_TOOL/);
});

Deno.test("bad usage of config and chat --client names its cause, and exits 2", async () => {
  const page = ["chat", "Hello", "--client", "openwebui", "--url", "http://127.0.0.1:1"];
  const cases = [
    [["config", "librechatt"], /Did you mean "librechat"/],
    [["config", "openwebui", "--url", "lab:8000"], /--url takes an http/],
    [["config", "openwebui", "--model-name", "a'\nB=1"], /--model-name holds "'"/],
    [["config", "librechat", "--token", "${SECRET}"], /--token holds "\$\{"/],
    [["config", "librechat", "--url", "http://lab:0"], /port 0/],
    [["config", "claude-desktop", "--model-name", "a"], /its own model/],
    [["chat", "Hello", "--expect", "a"], /--expect needs --client/],
    [[...page, "--no-stream"], /--no-stream cannot go with --client/],
    [[...page, "--email", "a@example.com"], /both --email and --password/],
    [[...page, "--browser", "./no-browser"], /Cannot find the browser/],
  ];
  await Promise.all(cases.map(async ([args, message]) => {
    const { code, stdout, stderr } = await runCli(args);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }));
});
