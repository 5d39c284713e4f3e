// deno task smoke COMMAND…. Starts that command as a lab in an empty folder, and checks its real answers.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { readLines } from "../base/lines.ts";
import { connect } from "../mcp/client/connect.ts";
import type { Target } from "../mcp/client/connection.ts";
import type { Revision } from "../mcp/revisions.ts";

const LIMIT_MS = 180_000;
const ERAS: Revision[] = ["2025-11-25", "2026-07-28"];
const MOCK = `
tools:
  - { name: echo, inputSchema: { type: object, properties: { word: { type: string } }, required: [word] } }
rules:
  - { tool: echo, text: "Heard {{arguments.word}}" }
`;

if (Deno.args.length === 0) {
  console.error("Give the command that runs the lab, such as: deno task smoke dist/toolcall-lab");
  Deno.exit(2);
}
// The command runs elsewhere, so its paths have to be whole.
const [program, ...words] = Deno.args.map((word) =>
  /[./\\]/.test(word) && existsSync(word) ? resolve(word) : word
);
const folder = await Deno.makeTempDir();
const start = Deno.cwd();
Deno.chdir(folder);
try {
  await overHttp();
  await Deno.writeTextFile("mock.yaml", MOCK);
  await check("a mock file, on stdio", async () => {
    const command = [program!, ...words, "serve", "--stdio", "--quiet", "mock.yaml"];
    assert.match(await call({ command }, ERAS[0]!, "echo", { word: "smoke" }), /Heard smoke/);
  });
} catch (error) {
  console.error(reasonOf(error));
  Deno.exitCode = 1;
} finally {
  Deno.chdir(start);
  await Deno.remove(folder, { recursive: true });
}

async function overHttp(): Promise<void> {
  const args = [...words, "serve", "--port", "0", "--json", "--quiet", "--tools", "real-estate,qa,inventory"];
  const signal = AbortSignal.timeout(LIMIT_MS);
  await using child = new Deno.Command(program!, { args, stdin: "null", stdout: "piped", signal }).spawn();
  const lines = readLines(child.stdout, 2 ** 20);
  const url = await check("it starts", async () => {
    const ready = /"url":"(http:\/\/127\.0\.0\.1:\d+)"/.exec(String((await lines.next()).value));
    assert.ok(ready, "it printed no address");
    return ready[1]!;
  });
  for (const era of ERAS) {
    await check(`MCP ${era}`, async () => {
      const target = { url: new URL(`${url}/mcp`) };
      assert.match(await call(target, era, "find_municipalities", { query: "Yokohama" }), /14109/);
    });
  }
  await check("the model", async () => {
    const parameters = { type: "object", properties: { query: { type: "string" } } };
    const body = JSON.stringify({
      model: "lab-model",
      messages: [{ role: "user", content: "Find municipalities named Yokohama" }],
      tools: [{ type: "function", function: { name: "find_municipalities", parameters } }],
    });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    assert.match(
      await text(`${url}/v1/chat/completions`, init),
      /"tool_calls".*find_municipalities.*Yokohama/s,
    );
  });
  await check("the pages", async () => {
    for (const path of ["/", "/traces"]) {
      const page = await text(url + path, { headers: { accept: "text/html" } });
      const assets = page.match(/\/_lab\/assets\/[\w.-]+/g) ?? [];
      assert.ok(assets.some((asset) => asset.endsWith(".js")), `${path} has no script`);
      for (const asset of assets) assert.notEqual(await text(url + asset), "");
    }
  });
  await check("the trace", async () => assert.match(await text(`${url}/_lab/trace`), /tools\/call/));
  // Windows can only end a process by force.
  if (Deno.build.os === "windows") return;
  await check("SIGINT ends it cleanly", async () => {
    child.kill("SIGINT");
    assert.equal((await child.status).code, 0);
  });
}

async function call(
  target: Target,
  revision: Revision,
  tool: string,
  args: Record<string, unknown>,
): Promise<string> {
  const connection = await connect(target, { revision, timeoutMs: LIMIT_MS });
  try {
    assert.equal(connection.revision, revision);
    assert.ok(JSON.stringify(await connection.list("tools")).includes(tool), `${tool} is not listed`);
    return JSON.stringify(await connection.callTool(tool, args));
  } finally {
    await connection.close();
  }
}

async function text(url: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url, init);
  assert.equal(response.status, 200, `${url} answered ${response.status}`);
  return await response.text();
}

async function check<T>(name: string, work: () => Promise<T>): Promise<T> {
  const result = await work().catch((cause) => {
    throw new Error(`✗ ${name}`, { cause });
  });
  console.log(`✓ ${name}`);
  return result;
}
