// A real Postgres of the test's own, in a temporary folder and on a free loopback port.
import { existsSync, readdirSync } from "node:fs";
import postgres from "postgres";
import { eventually } from "../support/process.ts";

const DEBIAN = "/usr/lib/postgresql";
/** Postgres refuses to run as root. */
const USER = Deno.uid() === 0 ? { uid: 65534, gid: 65534 } : {};

function programs() {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => `${DEBIAN}/${version}/bin`) : [];
  const folder = [...Deno.env.get("PATH").split(":"), ...debian].find((dir) => existsSync(`${dir}/initdb`));
  if (!folder) throw new Error("These tests need Postgres: install it, or put its initdb on the PATH.");
  return folder;
}

/** With `tls`, it has a self-signed certificate for localhost, and admits that kind of line in pg_hba.conf. */
async function startPostgres(tls?: { admit: "host" | "hostssl" | "hostnossl"; settings?: string[] }) {
  const bin = programs();
  const dir = await Deno.makeTempDir();
  if (USER.uid) await Deno.chown(dir, USER.uid, USER.gid);
  const command = (name, args, more) =>
    new Deno.Command(`${bin}/${name}`, { args, cwd: dir, ...USER, ...more });
  const made = await command("initdb", [
    "-D",
    "data",
    "-U",
    "lab",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--locale=C",
    "-N",
  ])
    .output();
  if (!made.success) throw new Error(new TextDecoder().decode(made.stderr));
  if (tls) await turnOnTls(`${dir}/data`, tls);
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  probe.close();
  const urlOf = (name) => `postgres://lab:planted-password@127.0.0.1:${port}/${name}`;
  let child;
  let databases = 0;

  const server = {
    port,
    certificate: `${dir}/data/server.crt`,
    async query(url, text) {
      const ssl = tls?.admit === "hostssl" && "require";
      await using sql = postgres(url, { ssl, onnotice() {}, connect_timeout: 2 });
      return [...await sql.unsafe(text)];
    },
    async start() {
      const args = ["-D", "data", "-p", port, "-h", "127.0.0.1", "-k", "", "-c", "fsync=off"].map(String);
      child = command("postgres", args, { stdout: "null", stderr: "null" }).spawn();
      await eventually(() => server.query(urlOf("postgres"), "select 1").catch(() => false));
    },
    /** As a crash would: no connection is told first. */
    async stop() {
      child?.kill("SIGQUIT");
      await child?.status;
      child = undefined;
    },
    /** The URL of a new, empty database. */
    async database(options = "") {
      const name = `lab${++databases}`;
      await server.query(urlOf("postgres"), `create database ${name} ${options}`);
      return urlOf(name);
    },
    async close() {
      await server.stop();
      await Deno.remove(dir, { recursive: true });
    },
  };
  await server.start();
  return server;
}

async function turnOnTls(data, { admit, settings = [] }) {
  const request =
    "req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=localhost " +
    "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
  const made = await new Deno.Command("openssl", { args: request.split(" "), cwd: data, ...USER }).output();
  if (!made.success) throw new Error(new TextDecoder().decode(made.stderr));
  await Deno.writeTextFile(`${data}/pg_hba.conf`, `${admit} all all 127.0.0.1/32 trust\n`);
  await Deno.writeTextFile(`${data}/postgresql.conf`, ["ssl = on", ...settings, ""].join("\n"), {
    append: true,
  });
}

/** One server for the tests of a file. */
export function postgresForFile(tls) {
  const holder = {};
  Deno.test.beforeAll(async () => void Object.assign(holder, await startPostgres(tls)));
  Deno.test.afterAll(() => holder.close?.());
  return holder;
}
