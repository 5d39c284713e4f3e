import assert from "node:assert/strict";
import { connect, createServer } from "node:net";
import postgres from "postgres";
import { migrate, MIGRATIONS } from "../../store/postgres/migrations.ts";
import { openPostgres } from "../../store/postgres/open.ts";
import { StoreFailure } from "../../store/store.ts";
import { eventually } from "../support/process.ts";
import { linesOf, storeContract } from "../support/store-contract.ts";
import { postgresForFile } from "./server.ts";

const server = postgresForFile();

async function open(url, retention) {
  const warnings = [];
  const limits = { maxBytes: 2 ** 24, maxAgeMs: 3_600_000, ...retention };
  const store = await openPostgres(url, limits, (text) => warnings.push(text));
  return { ...store, warnings, [Symbol.asyncDispose]: store.close };
}

/** A link to the server that can swallow the server's answers, as a failing network does. */
async function lossyLink(url) {
  const sockets = new Set();
  const link = { deaf: false };
  const listener = createServer((client) => {
    const upstream = connect(server.port, "127.0.0.1");
    client.on("data", (bytes) => {
      if (link.deafAfter && bytes.includes(link.deafAfter)) link.deaf = true;
      upstream.write(bytes);
    });
    upstream.on("data", (bytes) => link.deaf || client.write(bytes));
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => [client, upstream].forEach((end) => end.destroy()));
    }
  });
  await new Promise((resolve) => listener.listen(0, "127.0.0.1", resolve));
  return Object.assign(link, {
    url: url.replace(`:${server.port}/`, `:${listener.address().port}/`),
    cut: () => sockets.forEach((socket) => socket.destroy()),
    [Symbol.dispose]() {
      link.cut();
      listener.close();
    },
  });
}

storeContract("postgres", async (maxBytes) => await open(await server.database(), { maxBytes }));

Deno.test("instances that start together migrate once, and share a secret, state and rows", async () => {
  const url = await server.database();
  const stores = await Promise.all(Array.from({ length: 8 }, () => open(url)));
  const counts = await Promise.all(
    stores.flatMap(({ state }) => Array.from({ length: 25 }, () => state.update("n", (n = 0) => n + 1))),
  );
  await Promise.all(stores.map(({ close }) => close()));
  assert.deepEqual(counts.sort((a, b) => a - b), Array.from({ length: 200 }, (_, n) => n + 1));
  assert.equal(new Set(stores.map((store) => store.sessionSecret)).size, 1);
  assert.deepEqual(await server.query(url, "select version from toolcall_lab.versions"), [{ version: 1 }]);
  assert.deepEqual(stores.flatMap((store) => store.warnings), []);
});

Deno.test("a reader that follows its cursor misses no row of several writers", async () => {
  const url = await server.database();
  await using one = await open(url), two = await open(url), reader = await open(url);
  const writing = Promise.all([one, two, one, two].map(async ({ rows }, writer) => {
    for (let n = 0; n < 100; n++) await rows.append("", `${writer}.${n}`);
  }));
  const seen = [];
  let done = false;
  writing.then(() => done = true);
  for (let last = false; !last;) {
    last = done;
    seen.push(...await Array.fromAsync(reader.rows.read("", seen.at(-1)?.position)));
  }
  assert.deepEqual([seen.length, new Set(seen.map((row) => row.line)).size], [400, 400]);
});

Deno.test("a later migration keeps the data, a failed one changes nothing, and an older lab refuses", async () => {
  const url = await server.database();
  {
    await using store = await open(url);
    await store.rows.append("", "kept");
  }
  await using sql = postgres(url, { onnotice() {} });
  const next = "alter table toolcall_lab.rows add column note text";
  await assert.rejects(migrate(sql, [...MIGRATIONS, next, "select nonsense"]), /nonsense/);
  await (await open(url)).close();
  await migrate(sql, [...MIGRATIONS, next]);
  assert.deepEqual(await server.query(url, "select line, note from toolcall_lab.rows"), [{
    line: "kept",
    note: null,
  }]);
  await assert.rejects(open(url), /schema is version 2, and this lab knows up to 1/);
});

Deno.test("rows and state past the retention are deleted", async () => {
  const url = await server.database();
  await using first = await open(url);
  await first.rows.append("a", "old");
  await first.state.update("old", () => 1);
  await server.query(url, "update toolcall_lab.rows set stored_at = now() - interval '2 hours'");
  await server.query(url, "update toolcall_lab.state set expires_at = expires_at - interval '2 hours'");
  await first.rows.append("a", "new");
  await using second = await open(url);
  await eventually(async () => await second.rows.dropped("a") === 1);
  assert.deepEqual(await linesOf(second.rows, "a"), ["new"]);
  assert.deepEqual(await server.query(url, "select key from toolcall_lab.state"), []);
});

Deno.test("a row whose commit was never confirmed is stored once", async () => {
  const url = await server.database();
  using link = await lossyLink(url);
  await using store = await open(link.url);
  await store.rows.append("", "first");
  link.deafAfter = "unconfirmed";
  const appended = store.rows.append("", "unconfirmed");
  const count = async () => (await server.query(url, "select from toolcall_lab.rows")).length;
  await eventually(async () => await count() === 2);
  link.cut();
  link.deaf = link.deafAfter = false;
  await appended;
  await store.rows.append("", "last");
  assert.deepEqual(await linesOf(store.rows, ""), ["first", "unconfirmed", "last"]);
});

Deno.test("a database that stops answering fails each use, and works again by itself", async () => {
  using link = await lossyLink(await server.database());
  await using store = await open(link.url);
  link.deaf = true;
  await Promise.all([
    assert.rejects(store.state.get("key"), StoreFailure),
    assert.rejects(store.state.update("key", () => 1), StoreFailure),
    store.rows.append("", "during"),
  ]);
  link.deaf = false;
  await eventually(async () => (await linesOf(store.rows, "").catch(() => [])).length > 0);
  assert.deepEqual(await linesOf(store.rows, ""), ["during"]);
  assert.match(store.warnings[0], /failed: .*Still trying/);
  assert.match(store.warnings.at(-1), /works again/);
});

Deno.test("a database that cannot be used is named with the cause, and without the password", async () => {
  const latin = await server.database("encoding 'LATIN1' template template0");
  const cases = [
    [latin, /encoding is LATIN1/],
    [`${latin}_absent`, /database "lab\d+_absent" does not exist/],
    ["mysql://lab:planted-password@127.0.0.1/lab", /expected postgres:/],
  ];
  for (const [url, cause] of cases) {
    await assert.rejects(open(url), ({ name, message }) => {
      assert.match(message, cause);
      return name === "UserError" && !message.includes("planted-password");
    });
  }
});
