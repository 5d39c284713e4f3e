import assert from "node:assert/strict";
import { withDisabledTls } from "../../cli/database-url.ts";
import { openPostgres } from "../../store/postgres/open.ts";
import { runCli, spawnLab } from "../support/process.ts";
import { handshake } from "../support/wire.ts";
import { postgresForFile } from "./server.ts";

const plain = postgresForFile();
const tlsOnly = postgresForFile({ admit: "hostssl" });
const either = postgresForFile({ admit: "host" });
const refusesTls = postgresForFile({ admit: "hostnossl" });
const oldCiphers = postgresForFile({
  admit: "host",
  settings: ["ssl_max_protocol_version = 'TLSv1.2'", "ssl_ciphers = 'AES128-SHA'"],
});

/** How the server sees the lab's connections, "tls" or "plain", or else the lab's error. */
async function outcome(server, query = "", { mode = "", host = "127.0.0.1" } = {}) {
  const url = await server.database();
  Deno.env.set("PGSSLMODE", mode);
  try {
    const retention = { maxBytes: 2 ** 24, maxAgeMs: 3_600_000 };
    const store = await openPostgres(
      withDisabledTls(url.replace("127.0.0.1", host) + query),
      retention,
      assert.fail,
    );
    const seen = await server.query(
      url,
      "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) " +
        "where application_name = 'toolcall-lab' and datname = current_database()",
    );
    await store.close();
    return seen.map(({ ssl }) => ssl ? "tls" : "plain").join();
  } catch (error) {
    assert.equal(error.name, "UserError", error.stack);
    assert.doesNotMatch(error.message, /planted-password/);
    return error.message;
  } finally {
    Deno.env.delete("PGSSLMODE");
  }
}

Deno.test("without sslmode, and with prefer, TLS is used wherever it works", async () => {
  for (const query of ["", "?sslmode=prefer"]) {
    const seen = [];
    for (const server of [tlsOnly, either, plain, refusesTls, oldCiphers]) {
      seen.push(await outcome(server, query));
    }
    assert.deepEqual(seen, ["tls", "tls", "plain", "plain", "plain"]);
  }
});

Deno.test("a mode in the URL or in PGSSLMODE is obeyed, and one that insists never goes without TLS", async () => {
  const cases = [
    [either, "disable", /^plain$/],
    [tlsOnly, "disable", /no encryption\. Check sslmode/],
    [tlsOnly, "allow", /^tls$/],
    [tlsOnly, "require", /^tls$/],
    [plain, "require", /does not support SSL/],
    [refusesTls, "require", /SSL encryption\.$/],
    [oldCiphers, "require", /Handshake/],
    [either, "verify-ca", /self-signed.*sslrootcert/],
    [either, "verify-full", /self-signed.*sslrootcert/],
  ];
  for (const [server, mode, expected] of cases) {
    assert.match(await outcome(server, `?sslmode=${mode}`), expected);
    assert.match(await outcome(server, "", { mode }), expected);
  }
  assert.equal(await outcome(either, "?sslmode=require", { mode: "disable" }), "tls");
  assert.equal(await outcome(either, "?ssl=false"), "plain");
});

Deno.test("sslrootcert decides whom to trust", async () => {
  const trusting = `sslrootcert=${either.certificate}`;
  assert.equal(await outcome(either, `?sslmode=verify-ca&${trusting}`), "tls");
  assert.equal(await outcome(either, `?sslmode=verify-full&${trusting}`, { host: "localhost" }), "tls");
  assert.match(await outcome(either, `?sslmode=verify-full&${trusting}`), /does not match/);
  assert.match(await outcome(either, `?sslrootcert=${tlsOnly.certificate}`), /^Cannot use/);
  assert.match(await outcome(either, "?sslrootcert=missing.crt"), /^Cannot use the database.*missing\.crt/);
});

Deno.test("as on Deno Deploy, a bare DATABASE_URL of a TLS-only server keeps the rows", async () => {
  const url = await tlsOnly.database();
  await using lab = await spawnLab([], {
    env: { DENO_DEPLOY: "true", MCP_HOST: "127.0.0.1", DATABASE_URL: url },
  });
  await (await handshake(lab.mcpUrl)).call("find_stations", { municipality_code: "14109" });
  const [{ count }] = await tlsOnly.query(url, "select count(*)::int from toolcall_lab.rows");
  assert.ok(count >= 3);
});

Deno.test("serve obeys PGSSLMODE=disable", async () => {
  const args = ["serve", "--stdio", "--database", await tlsOnly.database()];
  const { code, stderr } = await runCli(args, { env: { PGSSLMODE: "disable" } });
  assert.equal(code, 2);
  assert.match(stderr, /no encryption\. Check sslmode in the URL, and PGSSLMODE/);
});
