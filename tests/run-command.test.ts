import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { dirname } from "node:path";
import { pipeline } from "node:stream";
import { readLines } from "../base/lines.ts";
import { createHandler } from "../mod.ts";
import { YOKOHAMA } from "./support/model.ts";
import { cleanEnv, eventually, jsonLines, labCommand, runCli, tempDir } from "./support/process.ts";
import { CHAT, httpsUpstream, serverIdentity } from "./support/proxy.ts";

const DIRECT = Object.fromEntries(
  ["http", "https", "all"].flatMap((name) => [[`${name}_proxy`, ""], [`${name.toUpperCase()}_PROXY`, ""]]),
);
const chat = (
  mcp,
  model,
) => ["sh", "-c", `"$@" --mcp ${mcp} --model ${model} >/dev/null`, "-", ...labCommand("chat", YOKOHAMA)];
const run = (dir, args, env) =>
  runCli(["run", "--log", `${dir.path}/t.jsonl`, ...args], { env: { ...DIRECT, ...env } });
const eventsIn = (dir) =>
  jsonLines(Deno.readTextFileSync(`${dir.path}/t.jsonl`)).map(({ event }) => event).filter((event) =>
    event !== "pending"
  );
const ONE_TURN = ["server/discover", "tools/list", "chat.completions", "tools/call", "chat.completions"];

Deno.test("an agent with HTTPS URLs of its own is traced, and a private root is still trusted", async () => {
  using dir = tempDir();
  await using lab = await createHandler();
  await using upstream = httpsUpstream((request) => lab(request));
  const env = { SSL_CERT_FILE: dir.write("own.pem", serverIdentity().cert), NO_PROXY: "localhost" };
  const { code, stdout, stderr } = await run(dir, ["--", ...chat(`${upstream.url}/mcp`, upstream.url)], env);
  assert.match(stderr, /^\n✓ PASS.*\n.*\n\nTrace: .*t\.jsonl\n$/);
  assert.deepEqual([code, stdout, eventsIn(dir)], [0, "", ONE_TURN]);
});

Deno.test("--mock and --model each take a wire, and no exchange is recorded twice", async () => {
  using dir = tempDir();
  await using lab = await createHandler();
  await using upstream = httpsUpstream((request) => lab(request));
  const env = { NODE_EXTRA_CA_CERTS: dir.write("own.pem", serverIdentity().cert) };
  const { stderr } = await run(dir, [
    "--mock",
    "--model",
    upstream.url,
    "--",
    ...chat("$LAB_MCP_URL", "$OPENAI_BASE_URL"),
  ], env);
  assert.match(stderr, /✓ PASS/);
  assert.deepEqual(eventsIn(dir).filter((event) => ONE_TURN.includes(event)), ONE_TURN);
});

Deno.test("a broken turn exits 1, the program's own code wins, and an earlier run in the log is not judged again", async () => {
  using dir = tempDir();
  await using upstream = httpsUpstream(() =>
    Response.json({ error: { message: "Bad key" } }, { status: 401 })
  );
  const env = { SSL_CERT_FILE: dir.write("own.pem", serverIdentity().cert) };
  const broken = await run(
    dir,
    ["--", "curl", "-qs", `${upstream.url}/v1/chat/completions`, "-d", CHAT],
    env,
  );
  assert.deepEqual([broken.code, broken.stdout], [1, '{"error":{"message":"Bad key"}}']);
  assert.match(broken.stderr, /✗ offer[^]*No MCP traffic was seen/);

  const script =
    'echo "$OPENAI_API_KEY $ANTHROPIC_API_KEY $SSL_CERT_FILE"; grep -rl PRIVATE "$(dirname "$SSL_CERT_FILE")"; exit 7';
  const quiet = await run(dir, ["--mock", "--", "sh", "-c", script], { OPENAI_API_KEY: "mine" });
  const [, bundle] = /^mine toolcall-lab-mock-key (.*)\n$/.exec(quiet.stdout);
  assert.equal(quiet.code, 7);
  assert.match(quiet.stderr, /^\nNo model traffic was seen.*\nNo MCP traffic was seen.*\nTrace/);
  assert(!existsSync(dirname(bundle)));
});

Deno.test("a signal reaches the program once, --open shows its rows, and kill -9 leaves no folder", async () => {
  using dir = tempDir();
  const program =
    `for (const name of ["SIGINT", "SIGTERM"]) Deno.addSignalListener(name, () => console.log(name));
    await (await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", { method: "POST", body: '${CHAT}' })).text();
    console.log(Deno.env.get("DENO_CERT"));
    await new Response(Deno.stdin.readable).text();`;
  const [deno, ...args] = labCommand(
    "run",
    "--mock",
    "--open",
    "--log",
    `${dir.path}/t.jsonl`,
    "--",
    Deno.execPath(),
    "eval",
    program,
  );
  const piped = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(deno, {
    args,
    env: cleanEnv(DIRECT),
    clearEnv: true,
    detached: true,
    ...piped,
  }).spawn();
  const [lines, errors] = [readLines(child.stdout, 1000), readLines(child.stderr, 1000)];
  const next = async () => (await lines.next()).value;
  try {
    const folder = dirname(await next());
    const [pages] = /http:[^ ]*(?=\/traces)/.exec((await errors.next()).value);
    await eventually(async () => (await (await fetch(`${pages}/_lab/trace`)).text()).includes("Hello"));
    Deno.kill(-child.pid, "SIGINT");
    assert.equal(await next(), "SIGINT");
    child.kill("SIGTERM");
    assert.equal(await next(), "SIGTERM");
    child.kill("SIGKILL");
    await eventually(() => !existsSync(folder));
  } finally {
    await child.stdin.close();
    await child.status;
  }
  assert.deepEqual([await Array.fromAsync(lines), await Array.fromAsync(errors)], [[], []]);
});

Deno.test("a client that tries a WebSocket on the mock model is sent to HTTP, and no turn breaks", async () => {
  using dir = tempDir();
  const script =
    `curl -qso /dev/null -w '%{http_code}' -H 'Connection: Upgrade' -H 'Upgrade: websocket' "$OPENAI_BASE_URL/responses"`;
  const { code, stdout, stderr } = await run(dir, ["--mock", "--", "sh", "-c", script]);
  assert.deepEqual([code, stdout], [0, "426"], stderr);
});

Deno.test("bad usage exits 2 with the cause", async () => {
  using dir = tempDir();
  for (
    const [args, message, env] of [
      [["python", "agent.py"], /Unexpected word "python"/],
      [["--", "no-such-command"], /Cannot run "no-such-command": there is no such command/],
      [["--", "true"], /Bad value for HTTPS_PROXY/, { HTTPS_PROXY: "ftp://localhost" }],
    ]
  ) {
    const { code, stderr } = await run(dir, args, env);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

Deno.test("the user's own proxy is asked once for a tunnel, also where NODE_USE_ENV_PROXY is set", async () => {
  using dir = tempDir();
  await using upstream = httpsUpstream(() => new Response("secure"));
  const seen = [];
  await using own = createServer().on("connect", ({ url }, socket) => {
    seen.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(upstream.port, "127.0.0.1"), socket, () => {});
  });
  await once(own.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${own.address().port}`;
  const { stdout } = await run(dir, ["--", "curl", "-qs", upstream.url], {
    http_proxy: url,
    https_proxy: url,
    no_proxy: "",
    NO_PROXY: "",
    NODE_USE_ENV_PROXY: "1",
    DENO_NO_UPDATE_CHECK: "1",
    SSL_CERT_FILE: dir.write("own.pem", serverIdentity().cert),
  });
  assert.deepEqual([stdout, seen], ["secure", [`localhost:${upstream.port}`]]);
});
