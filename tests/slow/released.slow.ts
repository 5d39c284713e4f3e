// The part of tests/released.test.ts that starts many processes.
import assert from "node:assert/strict";
import { createHandler } from "../../mod.ts";
import { runCli, tempDir } from "../support/process.ts";
import { OUTPUTS } from "../support/surface.ts";
import { folderOf, testSurface } from "../support/surface/releases.ts";

testSurface(OUTPUTS);

const cwd = folderOf("0.2.0");
const AGENT = ["--", Deno.execPath(), "run", "-A", "--no-config", "agent.mjs"];
const saved = (name) => JSON.parse(Deno.readTextFileSync(`${cwd}/${name}`));

async function run(line, words = [], env = {}) {
  using dir = tempDir();
  return await runCli([...line.split(" "), ...words], { cwd, env: { TMPDIR: dir.path, ...env } });
}

Deno.test("a recording of both wires of 0.2.0 replays its program", async () => {
  const { code, stdout, stderr } = await run("run --mock both-wires.yaml", AGENT);
  assert.deepEqual([code, stdout], [0, "I closed issue 7.\n"], stderr);
  assert.match(stderr, /Replayed 3 of 3/);
});

Deno.test("a drill of 0.2.0 is a baseline, and the same program gets the same outcomes", async () => {
  const before = saved("drill.json");
  const only = before.rows.map(({ name }) => name).join();
  const { stdout } = await run(
    `drill --mock tracker.yaml --only ${only} --baseline drill.json --json`,
    AGENT,
  );
  const { rows, gate } = JSON.parse(stdout);
  const meaning = ({ name, outcome, stage, antipattern_id }) => [name, outcome, stage, antipattern_id];
  assert.deepEqual(rows.map(meaning), before.rows.map(meaning));
  assert.deepEqual(gate, { status: "passed", reasons: [], notes: [] });
});

Deno.test("diff finds the changes that 0.2.0 found, at the same levels", async () => {
  const before = saved("diff.json");
  for (const change of before.changes) delete change.message;
  const { stdout } = await run("diff tracker.yaml tracker-next.yaml --json");
  assert.partialDeepStrictEqual(JSON.parse(stdout), before);
});

Deno.test("a suite of 0.2.0 makes the same catalogs, and its results are a baseline", async () => {
  const before = saved("results.json");
  const { code, stdout, stderr } = await run("eval run catalogs.yaml --baseline results.json --json");
  assert.equal(code, 0, stderr);
  const { cells, catalogs } = JSON.parse(stdout);
  const meaning = ({ factors, catalog_id, passed }) => [factors, catalog_id, passed];
  assert.deepEqual(cells.map(meaning), before.cells.map(meaning));
  assert.partialDeepStrictEqual(catalogs, before.catalogs);
});

Deno.test("a login of 0.2.0 is renewed as its client, with its refresh token", async () => {
  using home = tempDir();
  await using lab = await createHandler();
  const renewals = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.url.endsWith("/token")) {
      renewals.push(Object.fromEntries(new URLSearchParams(await request.text())));
      return Response.json({ access_token: "the-renewed-token", token_type: "Bearer" });
    }
    const isRenewed = request.headers.get("authorization") === "Bearer the-renewed-token";
    return isRenewed ? await lab(request) : new Response(null, { status: 401 });
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const logins = saved("logins.json");
  const [[url, { client, tokens }]] = Object.entries(logins.servers);
  Deno.mkdirSync(`${home.path}/mcp-toolcall-lab`);
  home.write("mcp-toolcall-lab/logins.json", JSON.stringify(logins).replaceAll(new URL(url).origin, origin));
  const { code, stderr } = await run(`list ${origin}/mcp`, [], { XDG_CONFIG_HOME: home.path });
  assert.equal(code, 0, stderr);
  assert.partialDeepStrictEqual(renewals, [{
    client_id: client.client_id,
    refresh_token: tokens.refresh_token,
  }]);
});
