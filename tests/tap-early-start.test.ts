import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { serverCommand } from "../cli/tap/early-start.ts";
import { StdioBacklog } from "../trace/tap/stdio-backlog.ts";
import { StdioRelay } from "../trace/tap/stdio-relay.ts";
import { tapStdio } from "../trace/tap/stdio-tap.ts";
import { eventually, runCli, tempDir } from "./support/process.ts";

const tick = () => new Promise((resolve) => setTimeout(resolve, 5));

Deno.test("only a command line that a tap on stdio takes is started early", () => {
  const command = (text) => serverCommand(text.split(" ")).join(" ");
  assert.equal(
    command("tap --stdio --quiet --log a --log-keep=2 -- node s.js -- --help"),
    "node s.js -- --help",
  );
  for (const flags of ["--help", "--stido", "--mcp http://a", "--json", "word", "--log"]) {
    assert.equal(command(`tap --stdio ${flags} -- node`), "", flags);
  }
});

Deno.test("a handshake passes with no recorder, and is recorded later with its own times", async () => {
  const script = `read line; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read line; exit 0`;
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const [input, output] = [new TransformStream(), new TransformStream()];
  const relay = new StdioRelay(new Deno.Command("sh", { args: ["-c", script], ...pipes }).spawn(), {
    input: input.readable,
    output: output.writable,
    errors: new WritableStream(),
  });
  const writer = input.writable.getWriter();
  await writer.write(Buffer.from('{"jsonrpc":"2.0","id":1,"method":"initialize"}\n'));
  await output.readable.getReader().read();
  const answeredBy = Date.now() + 25;
  await relay.backlog.due;
  await writer.close();
  const exchanges = [];
  await tapStdio(() => relay, { lingering() {}, finished: (exchange) => void exchanges.push(exchange) }, 999);
  assert.equal(exchanges.length, 1);
  assert.match(exchanges[0].response.body, /result/);
  assert.ok(exchanges[0].startedAt + exchanges[0].durationMs < answeredBy);
});

Deno.test("a tool call, and bytes past the backlog's room, wait for the recorder", async () => {
  for (const chunk of [Buffer.from('{"method":"tools/call"}'), Buffer.alloc(2 ** 20)]) {
    const backlog = new StdioBacklog();
    const order = [];
    const adding = backlog.add({ type: "stdin", chunk }).then(() => order.push("passed"));
    await tick();
    await backlog.drainTo(() => Promise.resolve(void order.push("seen")));
    await adding;
    assert.deepEqual(order, ["seen", "passed"]);
  }
});

Deno.test("a bad value is named, and the server that was started early is ended", async () => {
  using dir = tempDir();
  const pidFile = dir.write("pid", "");
  const server = ["sh", "-c", 'echo $$ > "$0"; echo up; exec sleep 600', pidFile];
  const { code, stderr } = await runCli(["tap", "--stdio", "--log-keep", "many", "--", ...server]);
  assert.equal(code, 2);
  assert.match(stderr, /--log-keep/);
  const args = ["-o", "stat=", "-p", Deno.readTextFileSync(pidFile).trim()];
  await eventually(() =>
    /^\s*(Z|$)/.test(Buffer.from(new Deno.Command("ps", { args }).outputSync().stdout).toString())
  );
});
