import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createHandler, startLab } from "../mod.ts";
import { approvingProvider, ECHO, loggedIn, REDIRECT } from "./support/oauth.ts";

const LAB = "http://localhost";
const VERIFIER = "v".repeat(43);
const SECRET = { client_id: "lab-client", client_secret: "lab-secret" };
const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } },
});

/** A lab without a socket, and a login to it by hand. */
async function open(options = {}, base = LAB) {
  const handler = await createHandler({ oauth: true, mock: ECHO, ...options });
  const send = (path, init?) => handler(new Request(base + path, init));
  const token = async (fields) =>
    await (await send("/token", { method: "POST", body: new URLSearchParams(fields) })).json();
  return {
    send,
    token,
    credentials: (more = {}) => token({ grant_type: "client_credentials", ...SECRET, ...more }),
    register: async (metadata) =>
      await (await send("/register", { method: "POST", body: JSON.stringify(metadata) })).json(),
    async authorize(more = {}, headers = {}) {
      const query = new URLSearchParams({
        response_type: "code",
        client_id: "lab-client",
        redirect_uri: REDIRECT,
        code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
        code_challenge_method: "S256",
        ...more,
      });
      const response = await send(`/authorize?${query}`, { headers });
      const location = response.headers.get("location");
      const answer = location ? Object.fromEntries(new URL(location).searchParams) : await response.json();
      return { status: response.status, ...answer };
    },
    redeem: (code, more = {}) =>
      token({
        grant_type: "authorization_code",
        client_id: "lab-client",
        code,
        code_verifier: VERIFIER,
        ...more,
      }),
    async statusWith(bearer, { path = "/mcp", headers = {} } = {}) {
      const response = await send(path, {
        method: "POST",
        headers: { "content-type": "application/json", authorization: `Bearer ${bearer}`, ...headers },
        body: INITIALIZE,
      });
      await response.text();
      return response.status;
    },
    [Symbol.asyncDispose]: handler.close,
  };
}

Deno.test("a lab without --oauth has no login, and refuses its faults", async () => {
  await using lab = await open({ oauth: false });
  assert.equal((await lab.send("/.well-known/oauth-authorization-server")).status, 404);
  const added = await lab.send("/_lab/faults", {
    method: "POST",
    body: '{"fault":"stepUp"}',
    headers: { "content-type": "application/json" },
  });
  assert.match((await added.json()).error, /stepUp, which needs .*--oauth/);
});

Deno.test("a fault of the whole login aims at no request", async () => {
  await assert.rejects(open({ mock: { faults: [{ fault: "wrongAudience", call: 2 }] } }), /Remove "call"/);
});

Deno.test("a code is good once, for its own client, verifier and redirect", async () => {
  await using lab = await open();
  const { code, state, iss } = await lab.authorize({ state: "a&b" });
  assert.deepEqual([state, iss], ["a&b", LAB]);
  const other = await lab.register({ redirect_uris: [REDIRECT], token_endpoint_auth_method: "none" });
  for (
    const wrong of [{ code_verifier: "w".repeat(43) }, { redirect_uri: LAB }, { client_id: other.client_id }]
  ) {
    assert.equal((await lab.redeem(code, wrong)).error, "invalid_grant");
  }
  const { access_token, refresh_token } = await lab.redeem(code);
  assert.match((await lab.redeem(code)).error_description, /used already/);
  const statuses = [access_token, refresh_token, code, `${access_token}x`].map((one) => lab.statusWith(one));
  assert.deepEqual(await Promise.all(statuses), [200, 401, 401, 401]);
  const more = { grant_type: "refresh_token", client_id: "lab-client", refresh_token, scope: "admin" };
  assert.equal((await lab.token(more)).error, "invalid_scope");
});

Deno.test("an error is redirected only to a URL that the client registered", async () => {
  await using lab = await open();
  const { client_id } = await lab.register({ redirect_uris: [REDIRECT] });
  for (
    const [more, status, error] of [
      [{ code_challenge_method: "plain" }, 302, "invalid_request"],
      [{ response_type: "token" }, 302, "unsupported_response_type"],
      [{ resource: "http://localhost/scope/a/mcp" }, 302, "invalid_target"],
      [{ redirect_uri: "http://127.0.0.1:10/callback" }, 302, undefined],
      [{ redirect_uri: "https://else.invalid/callback" }, 400, "invalid_request"],
      [{ client_id: `${client_id}x` }, 401, "invalid_client"],
    ]
  ) {
    const answer = await lab.authorize({ client_id, ...more });
    assert.deepEqual([more, answer.status, answer.error], [more, status, error]);
  }
});

Deno.test("bad registrations and grants get OAuth's own errors", async () => {
  await using lab = await open();
  const answers = [
    await lab.register([]),
    await lab.register({}),
    await lab.register({ redirect_uris: ["javascript:void(0)"] }),
    await lab.credentials({ client_secret: "wrong" }),
    await lab.credentials({ client_secret: "" }),
    await lab.credentials({ grant_type: "constructor" }),
    await lab.credentials({ scope: "x".repeat(70_000) }),
  ];
  assert.deepEqual(answers.map(({ error }) => error), [
    "invalid_client_metadata",
    "invalid_redirect_uri",
    "invalid_redirect_uri",
    "invalid_client",
    "invalid_client",
    "unsupported_grant_type",
    "invalid_request",
  ]);
});

Deno.test("a token is good at each instance with the same secret, and in its own scope alone", async () => {
  await using first = await open({ sessionSecret: "shared" });
  await using second = await open({ sessionSecret: "shared" }, "http://127.0.0.1:1");
  await using stranger = await open();
  const { client_id, client_secret } = await first.register({ redirect_uris: [REDIRECT] });
  const { code } = await second.authorize({ client_id });
  const { access_token } = await first.redeem(code, { client_id, client_secret });
  assert.equal(await first.statusWith(access_token), 200);
  assert.equal(await second.statusWith(access_token), 200);
  assert.equal(await stranger.statusWith(access_token), 401);
  assert.equal(await first.statusWith(access_token, { path: "/scope/a/mcp" }), 401);
  await using scoped = await open({ sessionSecret: "shared" }, `${LAB}/scope/a`);
  assert.equal((await scoped.authorize({ client_id })).error, "invalid_client");
});

Deno.test("behind a proxy the challenge and the metadata give the public URL", async () => {
  await using lab = await open();
  for (
    const headers of [
      { "x-forwarded-host": "lab.example, inner", "x-forwarded-proto": "https" },
      { forwarded: 'for=192.0.2.1;proto=https;host="lab.example"' },
    ]
  ) {
    const path = "/.well-known/oauth-protected-resource/scope/a/mcp";
    const refusal = await lab.send("/scope/a/mcp", { headers });
    assert.equal(
      refusal.headers.get("www-authenticate"),
      `Bearer resource_metadata="https://lab.example${path}", scope="mcp"`,
    );
    const { resource, authorization_servers } = await (await lab.send(path, { headers })).json();
    assert.deepEqual([resource, authorization_servers], ["https://lab.example/scope/a/mcp", [
      "https://lab.example/scope/a",
    ]]);
    const { code } = await lab.authorize({ resource: "https://lab.example/mcp" }, headers);
    const body = new URLSearchParams({
      grant_type: "authorization_code",
      ...SECRET,
      code,
      code_verifier: VERIFIER,
    });
    const { access_token } = await (await lab.send("/token", { method: "POST", headers, body })).json();
    assert.equal(await lab.statusWith(access_token, { headers }), 200);
  }
});

Deno.test("with --token, approval needs that token, and an access token opens only MCP", async () => {
  const token = "s3cret-of-the-lab";
  await using lab = await open({ token });
  assert.equal((await lab.authorize()).status, 401);
  assert.equal((await lab.credentials()).error, "invalid_client");
  const registered = await lab.register({ grant_types: ["client_credentials"] });
  const { client_id, client_secret } = registered;
  assert.equal((await lab.credentials({ client_id, client_secret })).error, "unauthorized_client");
  for (const headers of [{ "x-lab-token": token }, { authorization: `Basic ${btoa(`me:${token}`)}` }]) {
    assert.ok((await lab.authorize({}, headers)).code);
  }
  const { access_token } = await lab.credentials({ client_secret: token });
  assert.deepEqual([await lab.statusWith(access_token), await lab.statusWith(token)], [200, 200]);
  assert.equal(await lab.statusWith("none", { headers: { "x-lab-token": token } }), 401);
  for (const path of ["/_lab/reset", "/v1/chat/completions"]) {
    assert.equal(await lab.statusWith(access_token, { path }), 401);
  }
  const trace = await (await lab.send("/_lab/trace", { headers: { "x-lab-token": token } })).text();
  assert.match(trace, /client_credentials/);
  for (const secret of [token, btoa(`me:${token}`), client_secret, access_token]) {
    assert.ok(!trace.includes(secret));
  }
});

Deno.test("a client's metadata document is fetched only from a host that was allowed", async () => {
  const asked = [];
  await using site = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    asked.push(new URL(url).pathname);
    if (url.endsWith("/moved")) return Response.redirect(new URL("/client", url));
    return Response.json({ client_id: new URL("/client", url), redirect_uris: [REDIRECT] });
  });
  const host = `127.0.0.1:${site.addr.port}`;
  const client_id = `http://${host}/client`;
  await using closed = await open({ oauthClientHost: ["app.example"] });
  assert.match((await closed.authorize({ client_id })).error_description, /--oauth-client-host/);
  assert.deepEqual(asked, []);

  await using allowed = await open({ oauthClientHost: [host] });
  assert.match(
    (await allowed.authorize({ client_id: `http://${host}/moved` })).error_description,
    /HTTP 302/,
  );
  assert.match(
    (await allowed.authorize({ client_id: `http://${host}/else` })).error_description,
    /is its URL/,
  );
  await using lab = await startLab({ oauth: true, oauthClientHost: [host], mock: ECHO });
  await using client = await loggedIn(
    "SDK 2",
    lab.mcpUrl,
    approvingProvider({ client: { client_id, issuer: lab.url } }),
  );
  assert.ok(!(await client.call()).isError);
  assert.deepEqual(asked, ["/moved", "/else", "/client"]);
});

Deno.test("the lab's own pages call tools without a login", async () => {
  await using lab = await startLab({ oauth: true });
  const page = await fetch(`${lab.url}/api/chat`, {
    method: "POST",
    body: new URLSearchParams({ prompt: "Find municipalities named Yokohama" }),
  });
  await page.text();
  assert.deepEqual((await lab.calls()).map(({ outcome }) => outcome), ["success"]);
});
