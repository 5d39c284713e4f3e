import assert from "node:assert/strict";
import { runCli, tempDir } from "./support/process.ts";
import { says, serveScripted } from "./support/scripted-model.ts";

const cases = Array.from({ length: 5 }, (_, i) => ({ prompt: `Hello ${i}`, expect: "none" }));
const refusal = (code, headers) =>
  Response.json({ error: { message: "Over the limit", code } }, { status: 429, headers });

function runner(dir, model) {
  const flags = [
    dir.write("s.json", { cases }),
    "--model",
    model.url,
    "--model-name",
    "m",
    "--concurrency",
    "1",
  ];
  return (...more) => runCli(["eval", "run", ...flags, ...more], { cwd: dir.path });
}

Deno.test("a used-up quota stops the run at once, and a dry run and the next run take only what is left", async () => {
  using dir = tempDir();
  await using model = serveScripted(() =>
    model.requests.length === 3 ? refusal("insufficient_quota") : says("Hi")
  );
  const run = runner(dir, model);
  const first = await run();
  assert.deepEqual([first.code, model.requests.length], [2, 3]);
  assert.match(first.stderr, /Gave up on m: .*quota is used up.*runs the 3 trials left/s);

  const journal = `${dir.path}/${[...Deno.readDirSync(dir.path)].find(({ name }) => name !== "s.json").name}`;
  Deno.writeTextFileSync(journal, '{"v":1,"eve', { append: true });
  const before = Deno.readTextFileSync(journal);
  const { trials, left, requests } = JSON.parse((await run("--dry-run", "--json")).stdout);
  assert.deepEqual([trials, left, requests], [5, 3, 3]);
  assert.equal(Deno.readTextFileSync(journal), before);

  assert.deepEqual([(await run()).code, model.requests.length], [0, 6]);
});

Deno.test("a quota that ends in the last trial is no whole run", async () => {
  using dir = tempDir();
  await using model = serveScripted(() =>
    model.requests.length === 5 ? refusal("insufficient_quota") : says("Hi")
  );
  const { code, stderr } = await runner(dir, model)();
  assert.equal(code, 2);
  assert.match(stderr, /Stopped after 4 of 5 trials/);
});

Deno.test("x-should-retry: false ends one trial's attempts, and the run goes on", async () => {
  using dir = tempDir();
  await using model = serveScripted(() =>
    model.requests.length === 1 ? refusal("too_large", { "x-should-retry": "false" }) : says("Hi")
  );
  await runner(dir, model)();
  assert.equal(model.requests.length, 5);
});
