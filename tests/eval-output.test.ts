import assert from "node:assert/strict";
import { jsonLines, runCli, tempDir } from "./support/process.ts";

const RUN = ["eval", "run", "--limit", "2"];

Deno.test("a run writes each output, and passes as its own baseline", async () => {
  using dir = tempDir();
  const read = (kind) => Deno.readTextFileSync(`${dir.path}/out/run.${kind}`);
  const files = ["jsonl", "csv", "html"].flatMap((kind) => [`--${kind}`, `${dir.path}/out/run.${kind}`]);
  const first = await runCli([...RUN, "--json", ...files]);
  assert.equal(first.code, 0, first.stderr);
  const { cells, n } = JSON.parse(first.stdout);
  assert.equal(jsonLines(read("jsonl")).length, n);
  assert.equal(read("csv").trim().split("\r\n").length, cells.length + 1);
  assert.match(read("html"), /Accuracy against catalog size/);

  const second = await runCli([...RUN, "--baseline", dir.write("base.json", first.stdout)]);
  assert.equal(second.code, 0, second.stderr);
  assert.match(second.stdout, /✓ --baseline passed/);
});

Deno.test("a missed threshold exits 1, and a failing endpoint exits 2", async () => {
  let status = 200;
  const message = { role: "assistant", content: "No." };
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => Response.json({ choices: [{ index: 0, message, finish_reason: "stop" }] }, { status }),
  );
  const model = ["--model", `http://127.0.0.1:${server.addr.port}/v1`, "--model-name", "m", "--retries", "0"];
  const missed = await runCli([...RUN, ...model, "--min-pass", "50%"]);
  assert.equal(missed.code, 1, missed.stderr);
  assert.match(missed.stdout, /✗ --min-pass failed/);
  status = 500;
  const down = await runCli([...RUN, ...model, "--min-pass", "0"]);
  assert.equal(down.code, 2, down.stdout);
});

Deno.test("a threshold of 90 is refused before the run", async () => {
  const { code, stderr } = await runCli([...RUN, "--min-pass", "90"]);
  assert.equal(code, 2);
  assert.match(stderr, /such as 0\.9/);
});
