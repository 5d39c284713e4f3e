import assert from "node:assert/strict";
import { diagnose } from "../mod.ts";
import { FIND, Scene, text } from "./support/scene.ts";

const CODE = { code: "KX41" };
const CHANGED = { method: "notifications/tools/list_changed" };
const EXITED = { cut: "server_closed", failure: "The server exited with code 1 before it replied." };

function goodTurn(scene, server) {
  scene.modelCalls();
  server.call(CODE, text("Oslo"));
  scene.modelAnswers("Oslo");
}

Deno.test("noise on stdout breaks a handshake that goes no further, and is a warning otherwise", async () => {
  for (const line of ["Listening on stdio", '{"level":30,"msg":"up"}']) {
    const [strict, tolerant] = [new Scene(), new Scene()];
    const server = strict.server("stdio");
    server.noise(line);
    server.greet();
    await strict.is("STDOUT_NOISE", /stderr/);
    const other = tolerant.server("stdio");
    other.noise(line);
    goodTurn(tolerant, other.open());
    await tolerant.is("PASS", undefined, ["STDOUT_NOISE"]);
  }
});

Deno.test("text on the line of a reply is why the call timed out", async () => {
  const scene = new Scene();
  const server = scene.server("stdio").open();
  scene.modelCalls();
  server.noise('working…{"jsonrpc":"2.0","id":3,"result":{}}', { at: scene.now + 5 });
  server.call(CODE, undefined, { ms: 60_000, cut: "cancelled" });
  await scene.is("REPLY_BROKEN", /working….*stderr/);
});

Deno.test("a crash is told by the line of stderr that names its cause", async () => {
  for (
    const [stderr, cause] of [
      ["Traceback (most recent call last):\n  File \"s.py\"\nKeyError: 'DB_URL'", /"KeyError: 'DB_URL'"/],
      [
        "Error: Cannot find module 'x'\n    at load (node:1)\n}\nNode.js v22",
        /"Error: Cannot find module 'x'"/,
      ],
      ["usage: server DIR", /usage: server DIR/],
    ]
  ) {
    const [atStart, inCall] = [new Scene(), new Scene()];
    const server = atStart.server("stdio");
    server.ask("initialize", {}, undefined, { ...EXITED, stderr });
    server.send({ method: "notifications/initialized" });
    await atStart.is("HANDSHAKE_FAILED", cause);
    inCall.server("stdio").open().call(CODE, undefined, { ...EXITED, stderr });
    await inCall.is("REPLY_BROKEN", cause);
  }
});

Deno.test("a failing exit is blamed before a call, and not after the turn", async () => {
  const exit = { cut: "server_closed", failure: "The server exited with code 1." };
  const [before, after] = [new Scene(), new Scene()];
  before.server("stdio").open().send(undefined, [], exit);
  before.modelCalls();
  before.modelAnswers("Error: not connected");
  await before.is("MCP_UNREACHABLE", /code 1/);
  const server = after.server("stdio").open();
  goodTurn(after, server);
  server.send(undefined, [], exit);
  await after.is("PASS", undefined, []);
});

Deno.test("a late reply to the handshake is blamed only where the client had gone", async () => {
  const [gone, patient] = [new Scene(), new Scene()];
  gone.server("stdio").greet({ ms: 30_000 });
  await gone.is("HANDSHAKE_FAILED", /30 s.*flush/);
  const server = patient.server("stdio");
  server.greet({ ms: 30_000 });
  server.list();
  patient.offer([FIND], "post");
  goodTurn(patient, server);
  await patient.is("PASS", undefined, []);
});

Deno.test("a compressed stream is blamed only where nothing came through it", async () => {
  const headers = { "content-encoding": "br" };
  const [handshake, call, healthy] = [new Scene(), new Scene(), new Scene()];
  handshake.server("http").ask("initialize", {}, undefined, { headers, cut: "client_closed" });
  await handshake.is("STREAM_BUFFERED", /buffering/);
  call.server("http").open().call(CODE, undefined, { headers, cut: "client_closed" });
  await call.is("TOOL_TIMEOUT", /buffering/);
  const server = healthy.server("http").open();
  healthy.modelCalls();
  server.call(CODE, text("Oslo"), { headers });
  healthy.modelAnswers("Oslo");
  await healthy.is("PASS", undefined, []);
});

for (const transport of ["http", "stdio"]) {
  Deno.test(`an ignored list_changed is the cause only where a tool was wanted (${transport})`, async () => {
    for (
      const [listsAgain, answer, verdict, warnings] of [
        [false, "No function here searches the archive.", "LIST_CHANGE_IGNORED", []],
        [false, "Hello.", "PASS", ["LIST_CHANGE_IGNORED"]],
        [true, "No function here searches the archive.", "PASS", []],
      ]
    ) {
      const scene = new Scene();
      const server = scene.server(transport).open();
      scene.now += 5000;
      server.send(undefined, [CHANGED]);
      if (listsAgain) server.list();
      scene.modelAnswers(undefined, answer);
      await scene.is(verdict, undefined, warnings);
    }
  });

  Deno.test(`a list_changed as the session opens is not held against a turn (${transport})`, async () => {
    const scene = new Scene();
    const server = scene.server(transport).open();
    server.send(undefined, [CHANGED]);
    goodTurn(scene, server);
    await scene.is("PASS", undefined, []);
  });

  Deno.test(`a timeout is the client's where it left the server's request unanswered (${transport})`, async () => {
    for (const method of ["elicitation/create", "sampling/createMessage"]) {
      for (const answers of [false, true]) {
        const scene = new Scene();
        const server = scene.server(transport).open();
        scene.modelCalls();
        server.send(undefined, [{ id: 0, method }], { at: scene.now + 5 });
        if (answers) server.send({ id: 0, result: {} }, [], { at: scene.now + 50, status: 202 });
        server.call(CODE, undefined, { ms: 60_000, cut: "cancelled" });
        await (answers ? scene.is("TOOL_TIMEOUT") : scene.is("INPUT_NOT_GIVEN", new RegExp(method)));
      }
    }
  });

  Deno.test(`a server that confirms a cancellation did not fail (${transport})`, async () => {
    const scene = new Scene();
    const server = scene.server(transport).open();
    server.call(CODE, { error: { code: 0, message: "Request cancelled" } }, { ms: 5000 });
    server.cancel();
    await scene.is("TOOL_TIMEOUT");
  });
}

Deno.test("a stream that ends empty is a timeout after the client's DELETE, and broken before it", async () => {
  for (const [deletedAfter, verdict] of [[1990, "TOOL_TIMEOUT"], [2010, "REPLY_BROKEN"]]) {
    const scene = new Scene();
    const server = scene.server("http").open();
    scene.modelCalls();
    server.send(undefined, [], { method: "DELETE", at: scene.now + deletedAfter });
    server.call(CODE, undefined, { ms: 2000 });
    await scene.is(verdict);
  }
});

Deno.test("clean-up of a dead session after a recovery is no failure", async () => {
  const gone = { error: { code: -32600, message: "Session not found" } };
  const scene = new Scene();
  const old = scene.server("http").open();
  scene.modelCalls();
  old.call(CODE, gone, { status: 404 });
  const fresh = scene.server("http", "post", "second");
  fresh.greet();
  fresh.call(CODE, text("Oslo"));
  old.ask("ping", {}, gone, { status: 404 });
  old.send(undefined, [gone], { method: "DELETE", status: 404 });
  scene.modelAnswers("Oslo");
  await scene.is("PASS");
});

Deno.test("the fix for a refused token follows the server's challenge", async () => {
  for (
    const [status, challenge, fix, id = "AUTH_REFUSED"] of [
      [
        401,
        'error="invalid_token", error_description="The access token expired"',
        /refresh token/,
        "OAUTH_NOT_REFRESHED",
      ],
      [
        403,
        'error="insufficient_scope", scope="parcels:read"',
        /ask for the scope "parcels:read"/,
        "OAUTH_SCOPE_LACKING",
      ],
      [401, 'realm="post"', /a valid token/],
    ]
  ) {
    const scene = new Scene();
    const headers = { "www-authenticate": `Bearer ${challenge}` };
    scene.server("http").open().call(CODE, undefined, { status, headers });
    await scene.is(id, fix);
  }
});

Deno.test("registration is the fix only where the authorization server offers none", async () => {
  for (
    const [more, fix, id = "AUTH_REFUSED"] of [[{}, /Register the client/, "OAUTH_REGISTRATION_FAILED"], [{
      registration_endpoint: "/r",
    }, /a valid token/]]
  ) {
    const scene = new Scene();
    scene.server("http").ask("initialize", {}, undefined, { status: 401 });
    scene.add({
      wire: "mcp",
      request: { method: "GET", url: "http://login.test/.well-known/openid-configuration" },
      response: { status: 200, body: JSON.stringify({ authorization_endpoint: "/a", ...more }) },
    });
    await scene.is(id, fix);
  }
});

Deno.test("one stdio server's handshake does not make up for another's noise", async () => {
  const scene = new Scene();
  const noisy = scene.server("stdio", "rail");
  noisy.noise("up");
  noisy.greet();
  scene.server("stdio").open();
  await scene.is("STDOUT_NOISE");
});

Deno.test("noise is not the cause where the model was asked before a handshake that went on", async () => {
  const scene = new Scene();
  const server = scene.server("stdio");
  server.noise("up");
  scene.modelAnswers();
  server.open();
  assert.ok((await diagnose(scene.rows)).every((turn) => turn.antipattern_id !== "STDOUT_NOISE"));
});

Deno.test("a list_changed on a stream that began before the listing counts from when it came", async () => {
  const scene = new Scene();
  const server = scene.server("http");
  server.greet();
  const opened = scene.now;
  server.list();
  scene.offer([FIND], "post");
  server.send(undefined, [CHANGED], { at: opened, ms: 5250 });
  scene.rows.at(-1).response.chunks = [[5000, 999]];
  scene.now += 6000;
  scene.modelAnswers(undefined, "Hello.");
  await scene.is("PASS", undefined, ["LIST_CHANGE_IGNORED"]);
});
