// No Docker engine is needed: these run the image's entry script, and hold the stacks to the output of `config`.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { parse } from "yaml";
import { readLines } from "../base/lines.ts";
import { ROOT, runCli, tempDir } from "./support/process.ts";

const read = (path) => Deno.readTextFileSync(`${ROOT}docker/${path}`);
const TOKEN = parse(read("lab.yaml")).services.lab.environment.LAB_TOKEN;
const STACKS = { openwebui: "open-webui/open-webui.env", librechat: "librechat/librechat.yaml" };

for (const [client, file] of Object.entries(STACKS)) {
  Deno.test(`the ${client} stack has the settings that config prints for the lab's service`, async () => {
    const args = ["config", client, "--url", "http://lab:8000", "--token", TOKEN];
    const { stdout } = await runCli(args);
    assert.equal(read(file), stdout, `To renew it: deno task -q lab ${args.join(" ")} > docker/${file}`);
  });
}

Deno.test("the stacks, whose secrets are public, publish ports only on loopback", () => {
  const files = ["lab.yaml", "open-webui/compose.yaml", "librechat/compose.yaml"];
  const ports = files.flatMap((file) =>
    Object.values(parse(read(file)).services).flatMap(({ ports }) => ports ?? [])
  );
  assert.deepEqual(ports.map((port) => port.split(":")[0]), ["127.0.0.1", "127.0.0.1", "127.0.0.1"]);
});

function mounted() {
  const dir = tempDir();
  dir.write("schema.json", { tools: [{ name: "get_issue", inputSchema: { type: "object" } }] });
  dir.write("fixtures.json", {
    sequence: [{ tool: "get_issue", input: { id: 7 }, output: "Crash on start" }],
  });
  return dir;
}

const ENTRY = `${ROOT}docker/entrypoint.sh`;
const PATH = `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`;
const ignore = Deno.build.os === "windows";

Deno.test("the entry script serves the mounted files over stdio", { ignore }, async () => {
  using dir = mounted();
  const options = { cwd: dir.path, env: { PATH } };
  const { stdout } = await runCli(["call", "get_issue", "id=7", "--", "sh", ENTRY, "--stdio"], options);
  assert.equal(stdout.trim(), "Crash on start");
});

Deno.test(
  "the entry script serves the mounted files over HTTP unless told otherwise",
  { ignore },
  async () => {
    using dir = mounted();
    await using child = new Deno.Command("sh", {
      args: [ENTRY, "--port", "0", "--json", "--quiet"],
      cwd: dir.path,
      env: { PATH },
      stdin: "null",
      stdout: "piped",
    }).spawn();
    const lines = readLines(child.stdout, 2 ** 20);
    const { mcp_url } = JSON.parse((await lines.next()).value);
    await lines.return();
    const { stdout } = await runCli(["call", mcp_url, "get_issue", "id=7"]);
    assert.equal(stdout.trim(), "Crash on start");
  },
);
