import assert from "node:assert/strict";
import { eventually, jsonLines, ROOT, runCli, spawnCli, tempDir } from "./support/process.ts";
import { call, calls, says, serveScripted } from "./support/scripted-model.ts";

const rowsOf = (path) => jsonLines(Deno.readTextFileSync(path));
const namesIn = (dir) => [...Deno.readDirSync(dir.path)].map(({ name }) => name).sort();
const promptOf = (body) => body.messages.find(({ role }) => role === "user").content;
const run = (dir, args, env) => runCli(["eval", "run", ...args], { cwd: dir.path, env });
const refusal = (status, message, headers) => Response.json({ error: { message } }, { status, headers });

function greetings(count) {
  return Array.from({ length: count }, (_, i) => ({ prompt: `Hello ${i}`, expect: "none" }));
}

Deno.test("the built-in suite runs offline, and leaves no file behind", async () => {
  using dir = tempDir();
  const { code, stdout, stderr } = await run(dir, ["--limit", "2", "--json"]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /^4 cells × 2 cases × 1 repeat = 8 trials. About 16 requests/);
  assert.deepEqual(JSON.parse(stdout).cells.map(({ n, passed }) => [n, passed]), Array(4).fill([2, 2]));
  assert.deepEqual(namesIn(dir), []);
});

Deno.test("the examples are sound suites", async () => {
  using dir = tempDir();
  const plan = await run(dir, [`${ROOT}examples/eval/compare.yaml`, "--dry-run", "--json"]);
  assert.equal(JSON.parse(plan.stdout).trials, 240);
  const own = await run(dir, [`${ROOT}examples/eval/tracker-suite.yaml`, "--repeats", "1", "--json"]);
  assert.deepEqual(JSON.parse(own.stdout).cells.slice(0, 2).map(({ passed }) => passed), [5, 5]);
});

Deno.test("validation and search change what the server does and what the model is offered", async () => {
  using dir = tempDir();
  await using model = serveScripted(({ tools, messages }) => {
    const round = messages.filter(({ role }) => role === "tool").length;
    const steps = tools[0].function.name === "catalog_search"
      ? [["catalog_search", { query: "list orders" }], ["catalog_call", {
        name: "list_orders",
        arguments: { limit: "2" },
      }]]
      : [["list_orders", { limit: "2" }]];
    return steps[round]
      ? calls(call(`c${round}`, steps[round][0], JSON.stringify(steps[round][1])))
      : says("Done.");
  });
  const suite = dir.write("s.json", {
    prompts: { terse: "Be terse." },
    tools: 7,
    validation: ["coerce", "strict"],
    search: [false, true],
    params: { temperature: 0.5 },
    cases: [{ prompt: "Two orders", expect: { tool: "list_orders", arguments: { limit: 2 } } }],
  });
  const { code, stderr } = await run(dir, [suite, "--model", model.url, "--jsonl", "out.jsonl"]);
  assert.equal(code, 0, stderr);
  const shown = rowsOf(`${dir.path}/out.jsonl`)
    .map((
      row,
    ) => [row.outcome, row.stage, row.right_tool, row.schema_valid, row.server_accepted, row.input_tokens]);
  assert.deepEqual(shown, [
    ["pass", null, true, false, true, 20],
    ["pass", null, true, false, true, 30],
    ["fail", "arguments", true, false, false, 20],
    ["fail", "arguments", true, false, false, 30],
  ]);
  assert.deepEqual([...new Set(model.requests.map(({ tools }) => tools.length))].sort(), [2, 7]);
  assert(
    model.requests.every((body) => body.temperature === 0.5 && body.messages[0].content === "Be terse."),
  );
});

Deno.test("a 429 is retried, an endpoint's failure is counted apart, and a parser's is the model's", async () => {
  using dir = tempDir();
  let [busy, open, mostOpen] = [2, 0, 0];
  await using model = serveScripted(async (body) => {
    mostOpen = Math.max(mostOpen, ++open);
    await new Promise((resolve) => setTimeout(resolve, 30));
    open--;
    if (promptOf(body) === "Hello 0" && busy-- > 0) {
      return refusal(429, "Slow down", { "retry-after-ms": "50" });
    }
    if (promptOf(body) === "Hello 1") return refusal(400, "The context length is exceeded");
    return promptOf(body) === "Hello 2" ? refusal(500, "Failed to parse tool call") : says("Hi.");
  });
  const suite = dir.write("s.json", { tools: 2, cases: greetings(8) });
  const { code, stdout } = await run(dir, [suite, "--model", model.url, "--concurrency", "2", "--json"]);
  const [{ n, passed, endpoint_errors }] = JSON.parse(stdout).cells;
  assert.deepEqual([code, n, passed, endpoint_errors, model.requests.length], [0, 7, 6, 1, 10]);
  assert(mostOpen <= 2);
  assert.deepEqual(namesIn(dir), ["s.json"]);
});

Deno.test("a key goes only to its own endpoint, and a model that keeps refusing it is given up", async () => {
  using dir = tempDir();
  await using keyed = serveScripted(() => says("Hi."));
  await using other = serveScripted(() => refusal(401, "No key"));
  const models = [{ name: "a", url: keyed.url, apiKeyEnv: "A_KEY" }, { name: "b", url: other.url }];
  const suite = dir.write("s.json", { models, tools: 2, cases: greetings(14) });
  const env = { A_KEY: "key-for-a", OPENAI_API_KEY: "key-for-openai" };
  const { code, stderr } = await run(dir, [suite, "--concurrency", "1"], env);
  assert.equal(code, 2);
  assert.match(stderr, /Gave up on b: .*HTTP 401.*apiKeyEnv/);
  assert.deepEqual(
    keyed.requests.map(({ headers }) => headers.authorization),
    Array(14).fill("Bearer key-for-a"),
  );
  assert.deepEqual(other.requests.map(({ headers }) => headers.authorization), Array(10).fill(undefined));
});

Deno.test("a real model's name is never run on the mock model", async () => {
  using dir = tempDir();
  const { code, stderr } = await run(dir, [dir.write("s.yaml", "models: [lab-model, gpt-4o]")]);
  assert.equal(code, 2);
  assert.match(stderr, /s.yaml:1:21: the model "gpt-4o" has no endpoint/);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  Deno.test(`after ${signal} the same command runs only what has no answer`, async () => {
    using dir = tempDir();
    const held = Promise.withResolvers();
    await using model = serveScripted(async (body) => {
      if (/[34]/.test(promptOf(body))) await held.promise;
      return says("Hi.");
    });
    const args = [
      dir.write("s.json", { tools: 2, cases: greetings(8) }),
      "--model",
      model.url,
      "--concurrency",
      "2",
    ];
    const child = spawnCli(["eval", "run", ...args], { cwd: dir.path });
    let printed = "";
    const reading = child.stderr.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (printed += text) }));
    await eventually(() => model.requests.length === 5);
    child.kill(signal);
    await (signal === "SIGINT" ? eventually(() => printed.includes("Finishing")) : child.status);
    held.resolve();
    await Promise.all([reading, child.stdin.close(), new Response(child.stdout).text()]);
    assert.equal((await child.status).success, false);
    if (signal === "SIGKILL") {
      Deno.writeTextFileSync(`${dir.path}/${namesIn(dir)[0]}`, '{"v":1,"event":"trial","case":"Hel', {
        append: true,
      });
    }

    const { code, stderr } = await run(dir, [...args, "--jsonl", "out.jsonl"]);
    assert.equal(code, 0, stderr);
    const all = greetings(8).map(({ prompt }) => prompt);
    const unanswered = signal === "SIGKILL" ? ["Hello 3", "Hello 4"] : [];
    assert.deepEqual(model.requests.map(promptOf).sort(), [...all, ...unanswered].sort());
    assert.deepEqual(rowsOf(`${dir.path}/out.jsonl`).map((row) => row.case), all);
    assert.deepEqual(namesIn(dir), ["out.jsonl", "s.json"]);
  });
}

Deno.test("--resume asks again where the endpoint failed, and refuses another suite or file", async () => {
  using dir = tempDir();
  let down = true;
  await using model = serveScripted((body) =>
    down && promptOf(body) === "Hello 1" ? refusal(400, "No") : says("Hi.")
  );
  const suite = dir.write("s.json", { tools: 2, cases: greetings(3) });
  const resume = (file, ...more) =>
    run(dir, [suite, "--model", model.url, "--resume", file, "--json", ...more]);
  assert.equal(JSON.parse((await resume("run.jsonl")).stdout).n, 2);
  down = false;
  assert.deepEqual([JSON.parse((await resume("run.jsonl")).stdout).n, model.requests.length], [3, 4]);
  assert.deepEqual([
    JSON.parse((await resume("run.jsonl", "--repeats", "2")).stdout).n,
    model.requests.length,
  ], [6, 7]);

  const texts = () => namesIn(dir).map((name) => Deno.readTextFileSync(`${dir.path}/${name}`));
  const before = texts();
  assert.match(
    (await resume("run.jsonl", "--seed", "2")).stderr,
    /run.jsonl:1: it is from a different suite/,
  );
  assert.match((await resume("run.jsonl", "--jsonl", "run.jsonl")).stderr, /would drop 3 trials/);
  assert.match((await resume(suite)).stderr, /s.json:1: this line is not a trial/);
  assert.deepEqual([texts(), model.requests.length], [before, 7]);
});
