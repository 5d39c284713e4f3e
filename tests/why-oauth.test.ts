import assert from "node:assert/strict";
import { examineServer } from "../diagnosis/doctor/server.ts";
import { diagnose, startLab } from "../mod.ts";
import { redactedLine } from "../trace/redact.ts";
import { capture } from "./antipatterns/capture.ts";
import {
  back,
  challenge,
  error,
  loginUntil,
  midChat,
  REFRESHED,
  STEPPED_UP,
  STEPS,
} from "./antipatterns/login.ts";
import { ECHO, loggedIn, OAUTH_CLIENTS } from "./support/oauth.ts";

const told = (turns) =>
  turns.flatMap((turn) => [turn, ...turn.warnings]).flatMap((one) => one.antipattern_id ?? []);

async function callUnder(name, fault, options?) {
  await using lab = await startLab({ oauth: true, mock: { ...ECHO, faults: [fault] } });
  const failed = await (async () => {
    await using client = await loggedIn(name, lab.mcpUrl, undefined, options);
    await client.call();
  })().then(() => false, () => true);
  return { failed, turns: await diagnose(lab.url) };
}

/** A client that leaves a refused call at that. */
async function givingUp(url, init) {
  const response = await fetch(url, init);
  if (response.ok || !String(init?.body).includes("tools/call")) return response;
  throw new Error(await response.text());
}

for (const name of Object.keys(OAUTH_CLIENTS)) {
  Deno.test(`each OAuth fault that stops ${name} has its own verdict and fix`, async () => {
    for (
      const [fault, id, fix, options] of [
        ["noRegistration", "OAUTH_REGISTRATION_FAILED", /Register the client/],
        ["wrongResource", "OAUTH_DISCOVERY_FAILED", /resource mismatch/],
        ["wrongAudience", "OAUTH_WRONG_AUDIENCE", /in the token's audience/],
        ["expiredToken", "OAUTH_NOT_REFRESHED", /use its refresh token/, { fetch: givingUp }],
        ["expiredToken", "OAUTH_TOKEN_FAILED", /lifetime of tokens/],
        ["refusedRefresh", "OAUTH_REFRESH_FAILED", /Log in again/],
        ["stepUp", "OAUTH_SCOPE_LACKING", /ask for the scope "mcp mcp:write"/, { fetch: givingUp }],
        [
          "insufficientScope",
          "OAUTH_SCOPE_LACKING",
          name === "SDK 1" ? /ask for the scope/ : /Allow this client/,
        ],
      ]
    ) {
      const { failed, turns } = await callUnder(name, { fault }, options);
      assert.deepEqual([fault, failed, ...told(turns)], [fault, true, id]);
      assert.match(turns[0].fix, fix);
    }
  });

  Deno.test(`a login, a refresh and a step-up of ${name} get neither blame nor a warning`, async () => {
    for (
      const fault of [{ fault: "expiredToken", call: 1 }, ...name === "SDK 1" ? [] : [{ fault: "stepUp" }]]
    ) {
      const { failed, turns } = await callUnder(name, fault);
      assert.deepEqual([failed, turns.length, told(turns)], [false, 1, []]);
    }
  });
}

Deno.test("a turn passes cleanly through a refresh or a step-up", async () => {
  for (const changes of [REFRESHED, STEPPED_UP]) {
    const turns = await diagnose(capture(changes));
    assert.deepEqual([turns.map(({ verdict }) => verdict), told(turns)], [["PASS"], []]);
  }
});

Deno.test("a login is not blamed for being all that a program did, or for a slow user", async () => {
  assert.deepEqual(await diagnose(capture(loginUntil("token"))), []);
  const start = (scene) => {
    loginUntil("register")(scene);
    scene.now += 480_000;
    STEPS.authorize(scene);
    STEPS.token(scene);
  };
  assert.deepEqual(told(await diagnose(capture({ after: { start } }))), []);
});

Deno.test("the fix follows what the authorization server said, or where the client stopped", async () => {
  const unknownClient = (scene) => {
    loginUntil("issuer", { body: { authorization_endpoint: "/a" } })(scene);
    STEPS.authorize(scene, error("invalid_client", 401));
  };
  const noPkce = { issuer: "http://login.test", authorization_endpoint: "/a", registration_endpoint: "/r" };
  for (
    const [changes, id, words] of [
      [loginUntil("resource", { status: 404 }), "OAUTH_DISCOVERY_FAILED", /found no OAuth metadata/],
      [loginUntil("issuer", { status: 404 }), "OAUTH_DISCOVERY_FAILED", /Correct authorization_servers/],
      [loginUntil("issuer", { body: { issuer: "http://else.test" } }), "OAUTH_DISCOVERY_FAILED", /same URL/],
      [loginUntil("issuer", { body: noPkce }), "OAUTH_DISCOVERY_FAILED", /S256/],
      [loginUntil("register", error("invalid_redirect_uri")), "OAUTH_REGISTRATION_FAILED", /redirect URL/],
      [unknownClient, "OAUTH_REGISTRATION_FAILED", /no registration_endpoint.*invalid_client/],
      [loginUntil("register"), "OAUTH_AUTHORIZATION_FAILED", /Finish the login/],
      [loginUntil("authorize"), "OAUTH_AUTHORIZATION_FAILED", /reach the client's redirect URL/],
      [loginUntil("authorize", back("error=invalid_scope")), "OAUTH_SCOPE_LACKING", /Ask only for/],
      [loginUntil("token", error("invalid_target")), "OAUTH_WRONG_AUDIENCE", /as resource/],
      [loginUntil("token", error("invalid_grant")), "OAUTH_TOKEN_FAILED", /code_verifier/],
      [
        loginUntil("token", error("bad_verification_code", 200)),
        "OAUTH_TOKEN_FAILED",
        /bad_verification_code/,
      ],
      [(scene) => STEPS.token(scene, error("invalid_client", 401)), "OAUTH_TOKEN_FAILED", /id and secret/],
      [
        { greet: challenge(401), until: "greet", after: { start: loginUntil("token") } },
        "OAUTH_TOKEN_FAILED",
        /trusts/,
      ],
      [
        midChat(challenge(401, 'error_description="Invalid or expired token"')),
        "AUTH_REFUSED",
        /a valid token/,
      ],
    ]
  ) {
    const turns = await diagnose(capture(changes));
    assert.deepEqual([words, ...told(turns)], [words, id]);
    assert.match(`${turns[0].detail} ${turns[0].fix}`, words);
  }
});

Deno.test("a challenge that leads past the address which the client uses is a resource mismatch", async () => {
  for (const [host, id] of [["127.0.0.1:9000", "OAUTH_DISCOVERY_FAILED"], ["post.test:80", "AUTH_REFUSED"]]) {
    const rows = capture(loginUntil("refusal"));
    rows[0].request.headers.host = host;
    const [{ antipattern_id, fix }] = await diagnose(rows);
    assert.deepEqual([antipattern_id, /resource mismatch/.test(fix)], [id, id !== "AUTH_REFUSED"]);
  }
});

Deno.test("an authorization code of any shape is redacted", () => {
  const rows = capture(loginUntil("token"));
  assert.equal(JSON.stringify(rows).match(/0Adeu5BW/g).length, 2);
  assert.doesNotMatch(rows.map(redactedLine).join(), /0Adeu5BW/);
});

Deno.test("doctor names the step that each OAuth fault breaks", async () => {
  const listing = { method: "tools/list" };
  for (
    const [fault, hasToken, expected] of [
      [undefined, true, []],
      [undefined, false, ["auth_required"]],
      [{ fault: "noRegistration" }, false, ["auth_required", "oauth_registration"]],
      [{ fault: "wrongResource" }, false, ["auth_required", "oauth_discovery"]],
      [{ fault: "wrongAudience" }, true, ["auth_required", "oauth_audience"]],
      [{ fault: "expiredToken", ...listing }, true, ["oauth_refresh"]],
      [{ fault: "insufficientScope", ...listing }, true, ["oauth_scope"]],
    ]
  ) {
    await using lab = await startLab({ oauth: true, mock: ECHO });
    const scope = lab.scope("s");
    if (fault) await scope.addFaults(fault);
    const login = { grant_type: "client_credentials", client_id: "lab-client", client_secret: "lab-secret" };
    const { access_token } =
      await (await fetch(`${scope.url}/token`, { method: "POST", body: new URLSearchParams(login) })).json();
    const headers = hasToken ? { authorization: `Bearer ${access_token}` } : undefined;
    const { findings } = await examineServer({ url: scope.mcpUrl }, { headers, timeoutMs: 20_000 });
    const ids = [...new Set(findings.map(({ id }) => id))];
    assert.deepEqual(ids.filter((id) => !fault?.method || id.startsWith("oauth")), expected);
  }
});
