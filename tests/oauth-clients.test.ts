import assert from "node:assert/strict";
import { ClientCredentialsProvider } from "@modelcontextprotocol/client";
import { ClientCredentialsProvider as OldCredentials } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { readTrace, startLab } from "../mod.ts";
import { approvingProvider, ECHO, loggedIn, OAUTH_CLIENTS } from "./support/oauth.ts";

const rowsOf = (lab) => Array.fromAsync(readTrace(lab.url));
const grantsIn = (rows) => rows.flatMap((row) => /grant_type=(\w+)/.exec(row.request.body ?? "")?.[1] ?? []);

for (const name of Object.keys(OAUTH_CLIENTS)) {
  Deno.test(`${name} logs in to a scope, whose trace holds each step and no secret`, async () => {
    await using lab = await startLab({ oauth: true, mock: ECHO });
    const scope = lab.scope("a b:c");
    await scope.addFaults({ fault: "expiredToken", call: 2 });
    await using client = await loggedIn(name, scope.mcpUrl);
    await client.call();
    assert.ok(!(await client.call()).isError);
    const rows = await rowsOf(scope);
    assert.deepEqual(grantsIn(rows), ["authorization_code", "refresh_token"]);
    for (const step of ["protected-resource", "authorization-server", "/register", "/authorize", "/token"]) {
      const row = rows.find((row) => row.request.url.includes(step));
      assert.deepEqual([step, row.wire, row.outcome], [step, "mcp", "success"]);
    }
    assert.deepEqual(rows.flatMap((row) => row.fault ?? []), ["expiredToken"]);
    assert.ok(client.provider.secrets.length >= 7);
    for (const secret of client.provider.secrets) assert.ok(!JSON.stringify(rows).includes(secret), secret);
    assert.deepEqual(await rowsOf(lab), []);
  });

  Deno.test(`${name} gets a token with client credentials`, async () => {
    await using lab = await startLab({ oauth: true, mock: ECHO });
    const Provider = name === "SDK 1" ? OldCredentials : ClientCredentialsProvider;
    const provider = new Provider({
      clientId: "lab-client",
      clientSecret: "lab-secret",
      expectedIssuer: lab.url,
    });
    await using client = await loggedIn(name, lab.mcpUrl, provider);
    assert.ok(!(await client.call()).isError);
    assert.deepEqual(grantsIn(await rowsOf(lab)), ["client_credentials"]);
  });

  Deno.test(`${name} steps up to the scope that a tool needs`, async () => {
    const faults = [{ fault: "stepUp", tool: "echo", scope: "files:write" }];
    await using lab = await startLab({ oauth: true, mock: { ...ECHO, faults } });
    await using client = await loggedIn(name, lab.mcpUrl);
    assert.equal(client.provider.kept.tokens.scope, "mcp");
    // With a refresh token, SDK 1 answers the 403 with a refresh, which can add no scope.
    if (name === "SDK 1") delete client.provider.kept.tokens.refresh_token;
    assert.ok(!(await client.call()).isError);
    assert.equal(client.provider.kept.tokens.scope, "mcp files:write");
  });

  Deno.test(`${name} logs in with a known id where there is no registration`, async () => {
    await using lab = await startLab({
      oauth: true,
      mock: { ...ECHO, faults: [{ fault: "noRegistration" }] },
    });
    await assert.rejects(loggedIn(name, lab.mcpUrl), /registration/);
    await using client = await loggedIn(
      name,
      lab.mcpUrl,
      approvingProvider({ client: { client_id: "lab-client", issuer: lab.url } }),
    );
    assert.ok(!(await client.call()).isError);
  });
}
