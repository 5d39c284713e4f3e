import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { connect } from "../mcp/client/connect.ts";
import { readTrace, startLab } from "../mod.ts";
import { clientPath, parseUpstreams } from "../trace/tap/upstreams.ts";
import { approvingProvider, ECHO, loggedIn, OAUTH_CLIENTS } from "./support/oauth.ts";
import { ROOT, runCli, tempDir } from "./support/process.ts";
import { sseServer } from "./support/sse-server.ts";
import { rawUpstream, tapOf } from "./support/tap.ts";

const labWith = (...faults) => startLab({ oauth: true, mock: { ...ECHO, faults } });

function listen(handler) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** The lab under another origin. `own` may answer in its place. */
function before(lab, own) {
  return listen(async (request) => {
    const url = new URL(request.url);
    const forward = async (path = url.pathname + url.search) => {
      const headers = new Headers(request.headers);
      headers.set("x-forwarded-host", url.host);
      const body = request.method === "POST" ? await request.text() : undefined;
      return fetch(lab.url + path, { method: request.method, headers, body, redirect: "manual" });
    };
    if (request.method === "GET" && url.pathname === "/mcp") return new Response(null, { status: 405 });
    return await own(url, forward) ?? forward();
  });
}

async function verdictOn(rows) {
  using dir = tempDir();
  return (await runCli(["why", dir.write("t.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"))]))
    .stdout;
}

for (const name of Object.keys(OAUTH_CLIENTS)) {
  Deno.test(`${name} logs in to two servers through one tap, and refreshes, with no secret in a row`, async () => {
    await using a = await labWith({ fault: "expiredToken", call: 2 });
    await using b = await labWith();
    using model = await rawUpstream();
    await using tap = await tapOf({ mcp: [`a=${a.mcpUrl}`, `b=${b.scope("s").mcpUrl}`], model: model.url });
    await using first = await loggedIn(name, `${tap.url}/servers/a/mcp`);
    await using second = await loggedIn(name, `${tap.url}/scope/t/servers/b/mcp`);
    for (const client of [first, second, first]) assert.ok(!(await client.call()).isError);
    const grants = tap.rows.filter(({ request }) => request.url.endsWith("/token"));
    assert.deepEqual(grants.map((row) => [row.server, row.scope, row.outcome]), [
      ["a", undefined, "success"],
      ["b", "t", "success"],
      ["a", undefined, "success"],
    ]);
    assert.deepEqual(grants[0].rewritten[0], {
      field: "resource",
      from: `${tap.url}/servers/a/mcp`,
      to: a.mcpUrl,
    });
    const metadata = tap.rows.find(({ request }) => request.url.includes("protected-resource"));
    assert.equal(JSON.parse(metadata.response.body).resource, a.mcpUrl);
    for (const secret of [...first.provider.secrets, ...second.provider.secrets]) {
      assert.ok(!JSON.stringify(tap.rows).includes(secret), secret);
    }
    assert.deepEqual(model.peers, []);
  });

  Deno.test(`${name} logs in through the tap at a provider with pages of its own`, async () => {
    await using lab = await labWith();
    await using server = before(lab, (url, forward) => {
      if (url.pathname === "/authorize") return new Response("<h1>Log in</h1>");
      if (url.pathname === "/approve") return forward(`/authorize${url.search}`);
    });
    await using tap = await tapOf({ mcp: `${server.url}/mcp`, token: "tap-token" });
    const provider = approvingProvider();
    const approve = provider.redirectToAuthorization;
    const next = async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location");
    provider.redirectToAuthorization = async (url) => {
      const page = await next(url);
      assert.ok(page.startsWith(`${server.url}/authorize?`));
      await approve(await next(page.replace("/authorize", "/approve")));
    };
    const withToken = (url, init) => {
      const headers = new Headers(init?.headers);
      headers.set("x-lab-token", "tap-token");
      return fetch(url, { ...init, headers });
    };
    await using client = await loggedIn(name, `${tap.url}/mcp`, provider, { fetch: withToken });
    assert.ok(!(await client.call()).isError);
  });
}

Deno.test("an authorization server on another origin is reached, also by a tap that has been restarted", async () => {
  await using lab = await labWith({ fault: "expiredToken", call: 2 });
  const seen = [];
  await using issuer = listen(async (request) => {
    const { pathname, search } = new URL(request.url);
    seen.push(pathname);
    const headers = {
      "x-forwarded-host": new URL(server.url).host,
      "content-type": request.headers.get("content-type") ?? "",
    };
    const init = {
      method: request.method,
      headers,
      body: await request.text() || undefined,
      redirect: "manual",
    };
    const response = await fetch(lab.url + pathname + search, init);
    const location = response.headers.get("location");
    if (location) {
      return Response.redirect(
        location.replace(encodeURIComponent(server.url), encodeURIComponent(issuer.url)),
      );
    }
    return new Response((await response.text()).replaceAll(server.url, issuer.url), {
      status: response.status,
    });
  });
  await using server = before(lab, (url) => {
    if (url.pathname.includes("protected-resource")) {
      return Response.json({ resource: url.origin, authorization_servers: [issuer.url] });
    }
    if (url.pathname !== "/mcp") return new Response(null, { status: 404 });
  });
  await using tap = await tapOf({ mcp: `${server.url}/mcp` });
  await using client = await loggedIn("SDK 2, stateless", `${tap.url}/mcp`);
  await client.call();
  await tap.close();
  await using again = await tapOf({ mcp: `${server.url}/mcp`, port: Number(new URL(tap.url).port) });
  assert.ok(!(await client.call()).isError);
  assert.deepEqual(seen.filter((path) => !path.includes("well-known")), [
    "/register",
    "/authorize",
    "/token",
    "/token",
  ]);
  assert.ok(again.rows.some(({ request }) => request.url === `${issuer.url}/token`));
});

for (const hidden of [/protected-resource/, /well-known/]) {
  Deno.test(`a server of 2025-03-26 that lacks ${hidden.source} gets its login, and the model none`, async () => {
    await using lab = await labWith();
    await using server = before(lab, async (url, forward) => {
      if (hidden.test(url.pathname)) return new Response(null, { status: 404 });
      const response = await forward();
      if (response.status === 401) {
        return new Response(response.body, { status: 401, headers: { "www-authenticate": "Bearer" } });
      }
      const location = response.headers.get("location");
      return location
        ? Response.redirect(location.replace(/&iss=[^&]*/, hidden.test("well-known") ? "" : "$&"))
        : response;
    });
    using other = await rawUpstream();
    await using tap = await tapOf({ mcp: [other.url, `old=${server.url}/mcp`], model: other.url });
    for (const name of Object.keys(OAUTH_CLIENTS)) {
      await using client = await loggedIn(name, `${tap.url}/servers/old/mcp`);
      assert.ok(!(await client.call()).isError);
    }
    assert.deepEqual(other.peers, []);
  });
}

Deno.test("a step that could be any server's is refused, with a pointer to run", async () => {
  using upstream = await rawUpstream();
  await using tap = await tapOf({ mcp: [upstream.url, `b=${upstream.url}`], model: upstream.url });
  const response = await fetch(`${tap.url}/token`, { method: "POST", body: "grant_type=refresh_token" });
  assert.match(await response.text(), /`run`/);
  assert.deepEqual([response.status, upstream.peers], [404, []]);
});

Deno.test("the tap points to run where a provider's pages will name it to a client with a fixed id", async () => {
  await using lab = await labWith();
  await using server = before(
    lab,
    (url) => url.pathname === "/authorize" ? new Response("Log in") : undefined,
  );
  await using tap = await tapOf({ mcp: `${server.url}/mcp`, quiet: false });
  const [said, { error }] = [[], console];
  console.error = (...words) => said.push(words.join(" "));
  await assert.rejects(
    loggedIn("SDK 1", `${tap.url}/mcp`, approvingProvider({ client: { client_id: "lab-client" } })),
  )
    .finally(() => console.error = error);
  assert.match(said.join("\n"), /did not register through this tap.*`run`/);
});

Deno.test("a wrong resource still fails through the tap, and is named", async () => {
  await using lab = await labWith({ fault: "wrongResource" });
  await using tap = await tapOf({ mcp: lab.mcpUrl });
  for (const name of Object.keys(OAUTH_CLIENTS)) {
    await assert.rejects(loggedIn(name, `${tap.url}/mcp`), /other\.invalid.* does not match/);
  }
  assert.match(await verdictOn(tap.rows), /names the resource .*other\.invalid/);
});

Deno.test("a client without OAuth is not told of a mismatch that the tap has mended", async () => {
  await using lab = await labWith();
  await using tap = await tapOf({ mcp: lab.mcpUrl });
  await assert.rejects(connect({ url: `${tap.url}/mcp` }), /401/);
  assert.match(await verdictOn(tap.rows), /AUTH_REFUSED/);
});

Deno.test("a fallback to the old SSE transport through the tap earns no warning", async () => {
  using server = await sseServer();
  await using tap = await tapOf({ mcp: server.url });
  const connection = await connect({ url: `${tap.url}/mcp` });
  await connection.listTools();
  await connection.callTool("hello");
  await connection.close();
  await tap.close();
  const verdict = await verdictOn(tap.rows);
  assert.match(verdict, /✓ connect/);
  assert.doesNotMatch(verdict, /✗|^ *! /m);
});

Deno.test("each fault of a login is named through the tap as it is directly", async () => {
  const ids = (text) => text.match(/OAUTH_\w+|AUTH_REFUSED/g);
  const faults = ["noRegistration", "wrongAudience", "refusedRefresh", "insufficientScope"];
  for (const fault of faults) {
    await using lab = await labWith({ fault });
    await using tap = await tapOf({ mcp: lab.scope("tapped").mcpUrl });
    for (const url of [lab.mcpUrl, `${tap.url}/mcp`]) {
      await assert.rejects(async () => {
        await using client = await loggedIn("SDK 2", url);
        await client.call();
      });
    }
    const direct = ids(
      await verdictOn((await Array.fromAsync(readTrace(lab.url))).filter(({ scope }) => !scope)),
    );
    assert.match(direct[0], /^OAUTH_/);
    assert.deepEqual(ids(await verdictOn(tap.rows)), direct, fault);
  }
});

Deno.test("a wrong issuer still fails through the tap", async () => {
  await using lab = await labWith();
  await using server = before(lab, async (url, forward) => {
    if (!url.pathname.includes("authorization-server")) return;
    return Response.json({ ...await (await forward()).json(), issuer: "https://other.invalid" });
  });
  await using tap = await tapOf({ mcp: `${server.url}/mcp` });
  await assert.rejects(loggedIn("SDK 2", `${tap.url}/mcp`), /other\.invalid/);
});

Deno.test("an absolute endpoint of the old SSE transport leads to the tap", async () => {
  using server = await sseServer({ origin: (url) => url });
  await using tap = await tapOf({ mcp: server.url });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new SSEClientTransport(new URL(`${tap.url}/mcp`)));
  await client.callTool({ name: "hello" });
  await client.close();
  assert.equal(tap.rows.find(({ event }) => event === "tools/call").result, "hi");
  await tap.row(({ response }) => response?.body?.includes(server.url.replace("/sse", "/messages")));
});

Deno.test("both official clients log in under run, by its proxy and by its tap", async () => {
  await using lab = await labWith();
  await using tapped = await labWith();
  using dir = tempDir();
  const script = dir.write(
    "client.ts",
    `import { loggedIn } from ${JSON.stringify(import.meta.resolve("./support/oauth.ts"))};
    for (const url of [Deno.args[0], Deno.env.get("LAB_MCP_URL")]) {
      for (const name of ["SDK 1", "SDK 2"]) {
        await using client = await loggedIn(name, url);
        await client.call();
        console.log(client.provider.secrets.join("\\n"));
      }
    }`,
  );
  const log = `${dir.path}/trace.jsonl`;
  const program = [Deno.execPath(), "run", "-A", "--config", `${ROOT}/deno.json`, script, lab.mcpUrl];
  const { stdout, stderr } = await runCli(["run", "--log", log, "--mcp", tapped.mcpUrl, "--", ...program]);
  const trace = await Deno.readTextFile(log);
  const rows = trace.trim().split("\n").map((line) => JSON.parse(line)).filter(({ outcome }) =>
    outcome !== "pending"
  );
  assert.equal(rows.filter(({ event }) => event === "tools/call").length, 4, stderr);
  assert.equal(rows.filter(({ request }) => request.url.endsWith("/token")).length, 4);
  for (const secret of stdout.trim().split("\n")) assert.ok(!trace.includes(secret), secret);
  assert.doesNotMatch(stderr, /✗/);
});

Deno.test("the tap's URL for a server at /sse ends in /sse, and leads to that server", async () => {
  await using lab = await startLab({ mock: ECHO });
  const mcp = [`${lab.url}/sse`, `old=${lab.url}/sse`, `new=${lab.mcpUrl}`];
  const paths = parseUpstreams(mcp).map(clientPath);
  assert.deepEqual(paths, ["/mcp/sse", "/servers/old/mcp/sse", "/servers/new/mcp"]);
  await using tap = await tapOf({ mcp });
  for (const path of paths.slice(0, 2)) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new SSEClientTransport(new URL(tap.url + path)));
    assert.equal((await client.listTools()).tools.length, ECHO.tools.length);
    await client.close();
  }
});

Deno.test("a client that only posts to /sse has the wrong transport", async () => {
  await using lab = await startLab({ mock: ECHO });
  await using tap = await tapOf({ mcp: `${lab.url}/sse` });
  const transport = new StreamableHTTPClientTransport(new URL(`${tap.url}/mcp`));
  await assert.rejects(new Client({ name: "test", version: "1" }).connect(transport));
  await tap.close();
  assert.match(await verdictOn(tap.rows), /connect · WRONG_TRANSPORT/);
});
