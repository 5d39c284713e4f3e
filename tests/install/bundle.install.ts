import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { sleep } from "../../base/sleep.ts";
import { NEEDS } from "../../cli/permissions.ts";
import { browserTests } from "../browser/support.ts";
import { collectorThat } from "../support/collector.ts";
import { ROOT, tempDir } from "../support/process.ts";
import { hintOf, makeProject, output, run, smoke, start } from "./support.ts";

const PROMPT = "Find municipalities named Yokohama";

let dir, lab, cwd, offline;

Deno.test.beforeAll(async () => {
  await output([Deno.execPath(), "task", "bundle"], { cwd: ROOT });
  dir = tempDir();
  cwd = makeProject(`${dir.path}/my project`);
  lab = `${cwd}/toolcall-lab.js`;
  copyFileSync(`${ROOT}dist/toolcall-lab.js`, lab);
  Deno.chmodSync(lab, 0o755);
  copyFileSync(`${ROOT}fixtures/openapi/plants.yaml`, `${cwd}/spec.yaml`);
  // An empty cache and a registry that has nothing: whatever runs is in the file.
  const registry = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
    offline.requests++;
    return new Response(null, { status: 404 });
  });
  const env = {
    DENO_DIR: `${dir.path}/cache`,
    XDG_CONFIG_HOME: `${dir.path}/config`,
    SECRET: "lab-secret",
    NPM_CONFIG_REGISTRY: `http://127.0.0.1:${registry.addr.port}/`,
  };
  offline = { cwd, env, registry, requests: 0 };
});
Deno.test.afterAll(async () => {
  await offline?.registry.shutdown();
  dir?.[Symbol.dispose]();
});

const test = browserTests();

async function serve(...args) {
  const started = await start([lab, ...args, "--json"], /"url"/, offline);
  return { ...started, url: JSON.parse(started.line).url };
}

Deno.test("the bundle passes the smoke script with no package to be had", async () => {
  await smoke(["env", ...Object.entries(offline.env).map((pair) => pair.join("=")), lab]);
  assert.equal(offline.requests, 0);
});

Deno.test("a tap's worker starts from the bundle, and prints its verdict", async () => {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "absent", arguments: {} } };
  const script = `echo '${JSON.stringify(call)}' | "$0" tap -- "$0" serve --stdio --quiet 2>&1`;
  assert.match(await output(["sh", "-c", script, lab], offline), /✗ \w+ · [A-Z_]+ +.*call to absent/);
});

Deno.test("every command runs from the bundle", async () => {
  await using server = await serve("serve", "--port", "0");
  await using tap = await serve(
    "tap",
    "--port",
    "0",
    "--mcp",
    `${server.url}/mcp`,
    "--model",
    `${server.url}/v1`,
  );
  await using guarded = await serve("serve", "--port", "0", "--oauth");
  const [mcp, model] = [`${tap.url}/mcp`, `${tap.url}/v1`];
  Deno.writeTextFileSync(`${cwd}/expect.yaml`, "expect:\n  - { called: find_municipalities }\n");
  const runs = [
    [["chat", PROMPT, "--mcp", mcp, "--model", model, "--log", "trace.jsonl"], /14109/],
    [["list", "--", lab, "serve", "--stdio", "--tools", "qa,wikipedia,conformance"], /search_bug_db/],
    [["call", `${server.url}/mcp`, "find_municipalities", "query=Yokohama"], /14109/],
    [["doctor", `${server.url}/mcp`, "--json"], /"findings"/],
    [["why", tap.url], /PASS|✓ answer/],
    [["record", "trace.jsonl"], /find_municipalities/],
    [["diff", "spec.yaml", "spec.yaml"], /No change/],
    [["verify", "expect.yaml", "trace.jsonl", "--junit", "results.xml"], /find_municipalities/],
    [["trace", "timeline", "trace.jsonl"], /tools\/call/],
    [["search", "list plants", "spec.yaml"], /listPlants/],
    [["eval", "run", "--limit", "2", "--html", "eval.html", "--json"], /"passed": 8/],
    [["judge", "run", "--json"], /brier/i],
    [["report", "trace.jsonl", "--out", "site", "--json"], /index\.html/],
    [[
      "run",
      "--log",
      "run.jsonl",
      "--",
      lab,
      "call",
      `${server.url}/mcp`,
      "find_municipalities",
      "query=Yokohama",
    ], /14109/],
    [[
      "login",
      `${guarded.url}/mcp`,
      "--client-credentials",
      "--client-id",
      "lab-client",
      "--client-secret-env",
      "SECRET",
    ], /Logged in/],
    [["drill", "--only", "delay", "--", lab, "chat", PROMPT, "--mcp", mcp, "--model", model], /recovered/],
    [["logout", `${guarded.url}/mcp`], /Logged out/],
    [["config", "claude-desktop"], /toolcall-lab\.js/],
  ];
  assert.deepEqual(["serve", "tap", ...runs.map(([[name]]) => name)].sort(), Object.keys(NEEDS).sort());
  let printed;
  for (const [args, pattern] of runs) assert.match(printed = await output([lab, ...args], offline), pattern);
  const { command, args } = JSON.parse(printed).mcpServers.lab;
  assert.match(await output([lab, "list", "--", command, ...args], offline), /find_municipalities/);
  assert.equal(offline.requests, 0);
});

Deno.test("a tap's worker sends spans from the bundle", async () => {
  await using collector = collectorThat();
  await using server = await serve("serve", "--port", "0");
  const wires = ({ url }) => ["--mcp", `${url}/mcp`, "--model", `${url}/v1`];
  await using tap = await serve("tap", "--port", "0", ...wires(server), "--otlp", collector.url);
  await output([lab, "chat", PROMPT, ...wires(tap)], offline);
  for (let tries = 0; tries < 300 && !collector.holds("invoke_agent"); tries++) await sleep(100);
  assert.ok(collector.holds("invoke_agent") && collector.holds("PASS"));
  assert.equal(offline.requests, 0);
});

Deno.test("the bundle sends OpenTelemetry spans", async () => {
  await using collector = collectorThat();
  await output(
    [lab, "trace", "export", "--otlp", collector.url, `${ROOT}fixtures/cases/tool-error.har`],
    offline,
  );
  assert.ok(collector.holds("invoke_agent"));
  assert.equal(offline.requests, 0);
});

Deno.test("the bundle's hint is a command that works", async () => {
  assert.match(
    await output(["sh", "-c", `${await hintOf([lab], offline)} search invoices`], offline),
    /invoice/,
  );
});

Deno.test("the browser driver fetches playwright-core, and says so when it cannot", async () => {
  await using server = await serve("serve", "--port", "0");
  const drive = [lab, "chat", PROMPT, "--client", "librechat", "--url", server.url, "--expect", "14109"];
  const { code, stderr } = await run(drive, offline);
  assert.equal(code, 2);
  assert.match(stderr, /^Cannot load playwright-core.*npm registry/m);
  assert.match(await output(drive, { cwd }), /14109/);
});

test("the scripts of the pages survive bundling", async (page) => {
  await using server = await serve("serve", "--port", "0");
  await page.goto(server.url);
  await page.locator("[data-copy]").first().click();
  await page.getByRole("button", { name: /Copied|Selected/ }).waitFor();
  const traces = await page.context().newPage();
  await traces.goto(`${server.url}/traces`);
  await page.locator("#chat-input").fill(PROMPT);
  await page.keyboard.press("Enter");
  await page.locator(".turn", { hasText: "14109" }).waitFor();
  // This page was open before the turn, so only its script can have brought it.
  await traces.locator("main").getByText(PROMPT).first().waitFor();
  await traces.close();

  await output([lab, "report", "--out", "pages"], offline);
  const wiki = [...Deno.readDirSync(`${cwd}/pages`)].map(({ name }) => `${cwd}/pages/${name}`)
    .find((path) => path.endsWith(".html") && Deno.readTextFileSync(path).includes("pages-wiki-status"));
  await page.goto(`file://${wiki}`);
  await page.getByTestId("pages-wiki-title").fill("a|b");
  await page.keyboard.press("Enter");
  await page.getByTestId("pages-wiki-error").getByText("Give the title of one article").waitFor();
});
