import assert from "node:assert/strict";
import { QUIRKS } from "../mock/model/quirks.ts";
import { createHandler, diagnose, startLab } from "../mod.ts";
import { ask, open, PROMPT, WIKIPEDIA } from "./support/pages.ts";
import { ROOT, tempDir } from "./support/process.ts";
import { traceOf } from "./support/wire.ts";

Deno.test("the chat id goes out in _meta and in X-Chat-Id, on both wires", async () => {
  await using lab = await startLab();
  const turn = await ask(lab.url, { prompt: PROMPT, chat_id: "chat-7" });
  assert.deepEqual([turn.case, turn.verdict, turn.arguments], ["MCP_SUCCESS", "PASS", { query: "Yokohama" }]);
  const rows = await traceOf(lab.url);
  assert.deepEqual([...new Set(rows.map(({ wire }) => wire))], ["mcp", "model"]);
  for (const { request } of rows) assert.equal(request.headers["x-chat-id"], "chat-7");
  assert.equal(rows.find(({ event }) => event === "tools/call").meta.chat_id, "chat-7");
});

Deno.test("each quirk in the picker breaks its stage, and why agrees with the chat", async () => {
  await using lab = await startLab();
  const picker = (await open(`${lab.url}/c/one`)).text;
  const shown = [];
  for (const { name, stage, needs = [] } of QUIRKS) {
    assert.ok(picker.includes(`value="lab-model:${name}"`), name);
    if (needs.includes("over 128 tools")) continue;
    const prompt = needs.includes("parallel calls") ? `${PROMPT} and Matsudo` : PROMPT;
    const turn = await ask(lab.url, { prompt, model: `lab-model:${name}` });
    assert.deepEqual([turn.verdict, turn.stage], ["ANTIPATTERN", stage], name);
    shown.push([turn.chat_id, turn.antipattern_id]);
  }
  assert.deepEqual((await diagnose(lab.url)).map((turn) => [turn.chat_id, turn.antipattern_id]), shown);
});

Deno.test("a quirk that had no chance to show says what it needs", async () => {
  await using lab = await startLab();
  await ask(lab.url, { prompt: PROMPT, model: "lab-model:reuses-index", chat_id: "one" });
  assert.match((await open(`${lab.url}/c/one`)).text, /Ask for two things at once/);
});

Deno.test("the sample prompt passes with other catalogs too", async () => {
  const catalogs = [{ tools: ["wikipedia"] }, { tools: ["qa"] }, {
    files: [`${ROOT}examples/testing/tracker.yaml`],
  }];
  for (const options of catalogs) {
    await using lab = await startLab({ ...WIKIPEDIA, ...options });
    const prompt = /name="prompt" value="(.*?)"/.exec((await open(lab.url)).text)[1].replaceAll(
      "&quot;",
      '"',
    );
    const turn = await ask(lab.url, { prompt });
    assert.deepEqual([turn.case, turn.verdict], ["MCP_SUCCESS", "PASS"], prompt);
  }
});

Deno.test("a fault of the server is a turn with a verdict, also before the model is asked", async () => {
  await using lab = await startLab();
  await lab.addFaults({ fault: "toolError" });
  assert.equal((await ask(lab.url, { prompt: PROMPT })).stage, "execute");
  await lab.addFaults({ fault: "rpcError", method: "tools/list" });
  assert.equal((await ask(lab.url, { prompt: PROMPT, chat_id: "one" })).stage, "list");
  assert.match((await open(`${lab.url}/c/one`)).text, /ended without an answer/);
});

Deno.test("turns that run at once in one chat each get their own verdict", async () => {
  await using lab = await startLab();
  const models = ["lab-model", "lab-model:promises-call", "lab-model:arguments-wrong-type", "lab-model"];
  const turns = await Promise.all(
    models.map((model) => ask(lab.url, { prompt: PROMPT, model, chat_id: "one" })),
  );
  assert.deepEqual(turns.map(({ stage }) => stage), [null, "choose", "arguments", null]);
});

Deno.test("a later turn has the earlier ones as context, until a reset", async () => {
  await using lab = await startLab();
  await ask(lab.url, { prompt: "Find municipalities named Matsudo", chat_id: "one" });
  const later = await ask(lab.url, { prompt: "Which stations are nearby?", chat_id: "one" });
  assert.deepEqual(later.arguments, { municipality_code: "12207" });
  await lab.reset();
  assert.match((await open(`${lab.url}/c/one`)).text, /No messages yet/);
  assert.equal((await ask(lab.url, { prompt: PROMPT, chat_id: "one" })).verdict, "PASS");
});

Deno.test("a long chat keeps its latest turns, and says so", async () => {
  await using lab = await startLab();
  for (let n = 0; n < 32; n++) await ask(lab.url, { prompt: `Hello ${n}!`, chat_id: "one" });
  const { text } = await open(`${lab.url}/c/one`);
  assert.match(text, /2 earlier turns[^]*Hello 2![^]*Hello 31!/);
  assert.doesNotMatch(text, /Hello 1!/);
});

Deno.test("a heading of the corpus can be picked", async () => {
  using dir = tempDir();
  dir.write("notes.md", "# Harbour\nShips come in.\n");
  await using lab = await startLab({ corpus: dir.path });
  assert.match((await open(`${lab.url}/c/one`)).text, /"heading-select"><option value="Harbour"/);
  const turn = await ask(lab.url, { heading: "Harbour" });
  assert.deepEqual([turn.case, turn.heading], ["HEADING_HIT", "Harbour"]);
  assert.match(turn.assistant, /Ships come in/);
  assert.equal((await ask(lab.url, { prompt: "Zebra" })).case, "HEADING_MISS");
});

Deno.test("a bad message is refused with its cause, and nothing is sent", async () => {
  await using lab = await startLab();
  const cases = [
    ["{", /^invalid json$/],
    [{ prompt: " " }, /empty/],
    [{ prompt: 7 }, /"prompt" must be text/],
    [{ prompt: "x".repeat(20_001) }, /limit of 20000/],
    [{ prompt: PROMPT, chat_id: "a\r\nb" }, /Cannot use the chat id/],
  ];
  for (const [fields, cause] of cases) {
    const { status, error } = await ask(lab.url, fields);
    assert.equal(status, 400);
    assert.match(error, cause);
  }
  assert.deepEqual(await traceOf(lab.url), []);
});

Deno.test("away from loopback and with no token, chat works and traces stay closed", async () => {
  await using handler = await createHandler({ host: "0.0.0.0" });
  const headers = { host: "lab.example", origin: "https://lab.example" };
  const get = (path, init) => handler(new Request(`https://lab.example${path}`, { headers, ...init }));
  const sent = await get("/c", { method: "POST", body: new URLSearchParams({ prompt: PROMPT }) });
  const chat = await get(sent.headers.get("location").replace("#latest", ""));
  assert.match(await chat.text(), /data-verdict="PASS"/);
  assert.equal((await get("/traces")).status, 403);
});
