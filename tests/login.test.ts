import assert from "node:assert/strict";
import { loginsPath } from "../cli/login/place.ts";
import { connect } from "../mcp/client/connect.ts";
import { withLogins } from "../mcp/client/oauth/bearer.ts";
import { logIn } from "../mcp/client/oauth/log-in.ts";
import { LoginFile } from "../mcp/client/oauth/login-file.ts";
import { revoke } from "../mcp/client/oauth/renew.ts";
import { withoutToken } from "../mcp/client/oauth/without-token.ts";
import { readTrace, startLab } from "../mod.ts";
import { approvingAgent } from "./support/login.ts";
import { ECHO } from "./support/oauth.ts";
import { tempDir } from "./support/process.ts";

const timeoutMs = 30_000;

async function setUp(...faults) {
  const dir = tempDir();
  const lab = await startLab({ oauth: true, mock: ECHO });
  if (faults.length > 0) await lab.addFaults(...faults);
  const url = new URL(lab.mcpUrl);
  const file = new LoginFile(`${dir.path}/config/logins.json`);
  return {
    lab,
    url,
    file,
    logIn: (options) => logIn(url, { file, timeoutMs, userAgent: approvingAgent(), ...options }),
    expire: () => file.update(url, () => ({ ...file.get(url), expiresAt: 1 })),
    async call(options) {
      const connection = await connect({ url }, { authorize: withLogins(file, timeoutMs), ...options });
      const [{ name }] = (await connection.listTools()).items;
      return await connection.callTool(name).finally(connection.close);
    },
    grants: async () =>
      (await Array.fromAsync(readTrace(lab.url)))
        .flatMap((row) => /grant_type=(\w+)/.exec(row.request.body ?? "")?.[1] ?? []),
    async [Symbol.asyncDispose]() {
      await lab[Symbol.asyncDispose]();
      dir[Symbol.dispose]();
    },
  };
}

for (const revision of ["2025-11-25", "2026-07-28"]) {
  Deno.test(`in ${revision}, a token that expires in a call is refreshed and kept`, async () => {
    await using user = await setUp({ fault: "expiredToken", call: 1 });
    await assert.rejects(user.call({ revision }), {
      message: new RegExp(`run \`toolcall-lab login ${user.url}\``),
    });
    const first = await user.logIn();
    assert.ok((await user.call({ revision })).content);
    assert.notEqual(user.file.get(user.url).tokens.access_token, first.tokens.access_token);
    await user.call({ revision });
    assert.deepEqual(await user.grants(), ["authorization_code", "refresh_token"]);
  });
}

Deno.test("a login also serves the old HTTP+SSE transport", async () => {
  await using user = await setUp({ fault: "expiredToken", call: 1 });
  user.url.pathname = "/sse";
  await user.logIn();
  assert.ok((await user.call()).content);
  assert.deepEqual(await user.grants(), ["authorization_code", "refresh_token"]);
});

Deno.test("connections that find the token expired at once share one refresh", async () => {
  await using user = await setUp();
  await user.logIn();
  await user.expire();
  await Promise.all([user.call(), user.call(), user.call()]);
  assert.deepEqual(await user.grants(), ["authorization_code", "refresh_token"]);
});

Deno.test("client credentials get a new token when theirs has expired", async () => {
  await using user = await setUp({ fault: "noRegistration" });
  const client = { client_id: "lab-client", client_secret: "lab-secret" };
  await assert.rejects(
    user.logIn({ userAgent: undefined, client: { ...client, client_secret: "wrong" } }),
    /token step.*invalid_client/,
  );
  const { tokens } = await user.logIn({ userAgent: undefined, client });
  await user.expire();
  await user.call();
  assert.notEqual(user.file.get(user.url).tokens.access_token, tokens.access_token);
  assert.deepEqual(new Set(await user.grants()), new Set(["client_credentials"]));
});

for (
  const [fault, message] of Object.entries({
    noRegistration: /registration step.*--client-id/,
    wrongResource: /discovery step.*does not match/,
    wrongAudience: /refused the token of your login/,
    refusedRefresh: /refresh of your login.*invalid_grant.*toolcall-lab login/,
    stepUp: /lacks the scope.*toolcall-lab login \S+ --scope .*mcp:write/,
  })
) {
  Deno.test(`the fault ${fault} is told with its step`, async () => {
    await using user = await setUp({ fault });
    await assert.rejects(user.logIn().then(() => user.call()), message);
  });
}

Deno.test("a login with more scope passes a step-up, and is not advised again where the scope is withheld", async () => {
  await using granted = await setUp({ fault: "stepUp" });
  await granted.logIn({ scope: "mcp:write" });
  assert.equal((await granted.logIn({ scope: "extra" })).scope, "mcp mcp:write extra");
  await granted.call();
  await using withheld = await setUp({ fault: "insufficientScope" });
  await withheld.logIn({ scope: "mcp:write" });
  await assert.rejects(withheld.call(), /The login asked for it/);
});

Deno.test("a denied login is told, and leaves the earlier one", async () => {
  await using user = await setUp();
  const { tokens } = await user.logIn();
  const visit = () => new URLSearchParams({ error: "access_denied", iss: user.lab.url });
  await assert.rejects(
    user.logIn({ userAgent: { ...approvingAgent(), visit } }),
    /authorization step.*access_denied/,
  );
  assert.equal(user.file.get(user.url).tokens.access_token, tokens.access_token);
});

Deno.test("a token goes to its own server alone, and yields to the user's header", async () => {
  await using user = await setUp();
  const { tokens } = await user.logIn();
  async function sentTo(url, location, { headers, transport } = {}) {
    const seen = new Map();
    const fetch = (request) => {
      seen.set(request.url, request.headers.get("authorization"));
      const moves = location && request.url === String(url);
      return new Response(null, moves ? { status: 307, headers: { location } } : { status: 500 });
    };
    await assert.rejects(
      connect({ url, transport }, { fetch, headers, authorize: withLogins(user.file, timeoutMs) }),
    );
    return [...seen.values()];
  }
  const bearer = `Bearer ${tokens.access_token}`;
  assert.deepEqual(await sentTo(user.url, "/mcp/"), [bearer, bearer]);
  assert.deepEqual(await sentTo(user.url, "/other/mcp"), [bearer, null]);
  assert.deepEqual(await sentTo(user.url, "http://127.0.0.1:1/mcp"), [bearer]);
  assert.deepEqual(await sentTo(`${user.lab.url}/other/mcp`), [null]);
  assert.deepEqual(await sentTo("http://127.0.0.1:1/mcp"), [null]);
  assert.deepEqual(await sentTo(user.url, undefined, { headers: { authorization: "Bearer own" } }), [
    "Bearer own",
  ]);
  assert.deepEqual(await sentTo(user.url, "/other/sse", { transport: "sse" }), [bearer, null]);
});

Deno.test("a token that the server quotes is hidden, wherever its reply is split", async () => {
  const text = "é tok token-0123456789 token-01";
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at <= bytes.length; at++) {
    const response = new Response(ReadableStream.from([bytes.slice(0, at), bytes.slice(at)]));
    assert.equal(await withoutToken(response, "token-0123456789").text(), "é tok [REDACTED] token-01");
  }
});

Deno.test("a damaged or newer file is left as it is, and hinders no server that needs no login", async () => {
  await using user = await setUp();
  await user.logIn();
  await using open = await startLab({ mock: ECHO });
  for (
    const [text, message] of [['{"v": 1, "servers": {"secret', /is damaged/], ['{"v": 2}', /has version 2/]]
  ) {
    Deno.writeTextFileSync(user.file.path, text);
    await assert.rejects(user.logIn(), message);
    assert.equal(Deno.readTextFileSync(user.file.path), text);
    const warnings = [];
    const authorize = withLogins(user.file, timeoutMs, (warning) => warnings.push(warning));
    await (await connect({ url: open.mcpUrl }, { authorize })).close();
    assert.match(warnings.join(), message);
  }
});

Deno.test("both tokens are revoked where the authorization server offers it", async () => {
  const bodies = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    bodies.push(await request.text());
    return new Response();
  });
  const login = (authorizationServerMetadata) => ({
    discovery: { authorizationServerMetadata },
    client: { client_id: "c" },
    tokens: { access_token: "a", refresh_token: "r" },
  });
  assert.equal(await revoke(login({}), timeoutMs), false);
  assert.ok(await revoke(login({ revocation_endpoint: `http://127.0.0.1:${server.addr.port}/` }), timeoutMs));
  assert.deepEqual(bodies, ["token=r&client_id=c", "token=a&client_id=c"]);
});

Deno.test("logins are kept in the platform's config folder, or in XDG's", () => {
  const end = "/mcp-toolcall-lab/logins.json";
  assert.equal(loginsPath({ HOME: "/h", XDG_CONFIG_HOME: "relative" }, "linux"), `/h/.config${end}`);
  assert.equal(loginsPath({ HOME: "/h" }, "darwin"), `/h/Library/Application Support${end}`);
  assert.equal(loginsPath({ HOME: "/h", APPDATA: "/a" }, "windows"), `/a${end}`);
  assert.equal(loginsPath({ HOME: "/h", XDG_CONFIG_HOME: "/x" }, "darwin"), `/x${end}`);
  assert.equal(loginsPath({}, "linux"), undefined);
});
