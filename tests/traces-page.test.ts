import assert from "node:assert/strict";
import { createHandler, diagnose, sendViaChat, startLab } from "../mod.ts";
import { MemoryRows } from "../store/memory-rows.ts";
import { timestamp } from "../trace/row.ts";
import { Source } from "../web/pages/traces/index/source.ts";
import { TurnIndex } from "../web/pages/traces/index/turn-index.ts";
import { jsonLines, runCli, spawnCli, tempDir } from "./support/process.ts";
import { tapOf } from "./support/tap.ts";
import { jsonl, rowAt } from "./support/traces.ts";
import { linksIn, marksIn, pagesOver, stored, verdictsIn } from "./support/trace-pages.ts";

const PROMPT = "Find municipalities named Yokohama";
const TEXT_QUIRK = "lab-model:call-as-text-hermes";
const healthy = (await sendViaChat({ prompt: PROMPT, chatId: "CHAT" })).rows;
const broken = (await sendViaChat({ prompt: PROMPT, chatId: "CHAT", modelName: TEXT_QUIRK })).rows;

/** A copy of a turn for another chat, at so many seconds into 2026. */
function moved(rows, chat, seconds) {
  return JSON.parse(JSON.stringify(rows).replaceAll("CHAT", chat))
    .map((row, i) => ({ ...row, at: rowAt(seconds + i / 100).at, duration_ms: 5 }));
}

function manyTurns(count) {
  return Array.from({ length: count }, (_, i) => moved(i % 5 ? healthy : broken, `c${i}`, i)).flat();
}

async function settled(get, path = "/traces") {
  for (;;) {
    const page = await get(path);
    if (!page.includes("Still reading")) return page;
  }
}

Deno.test("the evidence is marked in the joined text and in the raw stream", async () => {
  const get = pagesOver(stored(broken));
  const marks = marksIn(await get(linksIn(await get("/traces"))[0]));
  assert.match(marks[0], /^<tool_call>[^]*find_municipalities[^]*<\/tool_call>$/);
  assert.ok(marks.length > 1 && marks.slice(1).every((text) => text.startsWith('"content":')));
});

Deno.test("a turn is listed at once, and keeps its address while it grows", async () => {
  const store = stored([]);
  const get = pagesOver(store);
  assert.match(await get("/traces"), /No turns yet/);
  const rows = healthy.map((row, i) => ({
    ...row,
    at: timestamp(Date.now() + 60_000 + i * 10),
    duration_ms: 5,
  }));
  stored(rows.slice(0, -1), store);
  const before = await get("/traces");
  assert.match(before, /in progress/);
  stored(rows.slice(-1), store);
  const after = await get("/traces");
  assert.deepEqual([verdictsIn(after), linksIn(after)], [["PASS"], linksIn(before)]);
  assert.doesNotMatch(after, /in progress/);
});

Deno.test("a call that a person approves after minutes stays in its turn", async () => {
  const call = healthy.findIndex(({ event }) => event === "tools/call");
  const rows = healthy.map((row, i) => ({
    ...row,
    at: timestamp(Date.now() + i * 100 - (i < call ? 240_000 : 0)),
    duration_ms: 5,
  }));
  const store = stored(rows.slice(0, call));
  const get = pagesOver(store);
  assert.match(await get("/traces"), /MCP_NOT_CALLED/);
  stored(rows.slice(call), store);
  assert.deepEqual(verdictsIn(await get("/traces")), ["PASS"]);
});

Deno.test("turns are filtered by verdict, tool, any id and text, and paged", async () => {
  const other = (await sendViaChat({ prompt: "Find stations in 14109", chatId: "CHAT" })).rows;
  const get = pagesOver(stored([...manyTurns(60), ...moved(other, "last", 100)]));
  await settled(get);
  const count = async (query) => linksIn(await get(`/traces?${query}`)).length;
  const { call_id } = other.find(({ event }) => event === "tools/call").debug;
  const { completion_id } = other.findLast(({ wire }) => wire === "model").debug;
  const expected = {
    "verdict=ANTIPATTERN": 12,
    "verdict=call_as_text": 12,
    "verdict=PASS&tool=find_stations": 1,
    "q=c1": 1,
    "q=http://localhost:3080/c/c7": 1,
    [`q=${call_id}`]: 1,
    [`q=${completion_id.slice(0, 20)}`]: 1,
    "q=STATIONS+in": 1,
    "q=(%5B*": 0,
    "before=x&verdict=constructor": 0,
  };
  for (const [query, number] of Object.entries(expected)) assert.equal(await count(query), number, query);
  const first = await get("/traces");
  const second = await get(/id="older" href="([^"]+)"/.exec(first)[1]);
  assert.equal(new Set([...linksIn(first), ...linksIn(second)]).size, 61);
});

Deno.test("a long trace shows its newest turns after few rows, and then all of them", async () => {
  const rows = manyTurns(1200);
  const store = stored(rows);
  let read = 0;
  const counting = {
    dropped: (scope) => store.dropped(scope),
    async *read(scope, after) {
      for await (const row of store.read(scope, after)) yield (read++, row);
    },
  };
  const get = pagesOver(counting);
  const preview = await get("/traces");
  assert.match(preview, /Still reading/);
  assert.ok(read < rows.length / 2, `${read} of ${rows.length}`);
  const whole = await settled(get);
  assert.deepEqual([linksIn(preview), verdictsIn(preview)], [linksIn(whole), verdictsIn(whole)]);
  assert.match(whole, /All <b>1,200<\/b>[^]*Broke <b>240<\/b>/);

  const [path] = linksIn(await get("/traces?q=c900"));
  read = 0;
  assert.equal(await pagesOver(counting)(path), await get(path), "another instance shows the same");
  assert.ok(read < rows.length / 2, `${read} of ${rows.length}`);
});

Deno.test("a turn finds a listing from long before, also on an instance that has read nothing", async () => {
  const first = healthy.findIndex(({ wire }) => wire === "model");
  const later = Array.from({ length: 500 }, (_, i) => moved(healthy.slice(first), "one", i + 1)).flat();
  const store = stored([...moved(healthy.slice(0, first), "one", 0), ...later]);
  const [path] = linksIn(await settled(pagesOver(store)));
  const [{ verdict, listed }] = await diagnose(jsonLines(await pagesOver(store)(`${path}/trace.jsonl`)));
  assert.deepEqual([verdict, listed], ["PASS", 5]);
});

Deno.test("busy traffic loses no turn and shows none twice", async () => {
  const store = stored([]);
  const get = pagesOver(store);
  const start = (Date.now() - Date.UTC(2026, 0, 1)) / 1000 - 400;
  for (let i = 0; i < 300; i++) {
    stored(moved(i % 2 ? healthy : broken, `c${i}`, start + i), store);
    if (i % 50 === 49) {
      assert.match(await settled(get), new RegExp(`All <b>${i + 1}</b>[^]*Broke <b>${(i + 1) / 2}</b>`));
    }
  }
});

Deno.test("dropped rows are announced, cleared rows leave, and scopes stay apart", async () => {
  const store = stored(manyTurns(2), new MemoryRows(300_000));
  const get = pagesOver(store);
  const [path] = linksIn(await get("/traces"));
  assert.match(await get("/scope/a/traces", 200, "a"), /No turns yet/);
  await get(`/scope/a${path}`, 404, "a");
  stored(manyTurns(40).slice(manyTurns(2).length), store);
  const page = await get("/traces");
  assert.match(page, new RegExp(`${await store.dropped("")} rows had to be dropped`));
  assert.ok(!linksIn(page).includes(path));
  assert.match(await get(path, 404), /may have been dropped/);
  await store.clear("");
  stored(moved(broken, "new", 500), store);
  assert.deepEqual(verdictsIn(await get("/traces")), ["ANTIPATTERN"]);
  assert.match(await get(path, 404), /cleared/);
});

Deno.test("a full index counts the turns that it gave up, and still finds them", async () => {
  const index = new TurnIndex(new Source(stored(manyTurns(40)), ""), 10_000);
  const { turns, forgotten } = await index.list();
  assert.ok(forgotten > 0 && index.bytes <= 10_000);
  assert.equal(turns.length + forgotten, 40);
  const position = broken.findIndex(({ wire }) => wire === "model") + 1;
  assert.equal((await index.find({ position, offset: 0 })).antipattern_id, "CALL_AS_TEXT");
});

Deno.test("a huge result gives a page of bounded size, and a whole download", async () => {
  const text = "word ".repeat(400_000);
  const tools = [{
    name: "get_report",
    inputSchema: { type: "object", properties: {} },
    outputExample: text,
  }];
  await using lab = await createHandler({ mock: { tools } });
  const get = pagesOver(stored((await sendViaChat({ lab, prompt: "Get the report" })).rows));
  const [path] = linksIn(await get("/traces"));
  assert.ok((await get(path)).length < 500_000);
  assert.ok((await get(`${path}/trace.jsonl`)).includes(text));
});

Deno.test("a tap shows its turns, and with a token only to those who have it", async () => {
  await using lab = await startLab();
  await using open = await tapOf({ mcp: lab.mcpUrl, model: lab.modelUrl });
  await sendViaChat({
    mcp: `${open.url}/scope/s/mcp`,
    model: `${open.url}/scope/s/v1`,
    modelName: "lab-model",
    prompt: PROMPT,
  });
  const page = await (await fetch(`${open.url}/scope/s/traces`)).text();
  assert.deepEqual(verdictsIn(page), ["PASS"]);
  const statusOf = async (url, init?) => {
    const response = await fetch(url, { redirect: "manual", ...init });
    await response.body?.cancel();
    return response.status;
  };
  for (const path of [...linksIn(page), /src="(\/_lab\/assets[^"]+)"/.exec(page)[1]]) {
    assert.equal(await statusOf(open.url + path), 200, path);
  }
  assert.equal(await statusOf(`${open.url}/traces`, { headers: { origin: "http://example.com" } }), 403);

  await using closed = await tapOf({ mcp: lab.mcpUrl, token: "open-sesame" });
  for (const path of ["", "/1", "/1/trace.jsonl", "/1/mock.yaml"]) {
    assert.equal(await statusOf(`${closed.url}/traces${path}`), 401);
  }
  const form = { method: "POST", body: "token=open-sesame", redirect: "manual" };
  const signedIn = await fetch(`${closed.url}/traces?sign-in`, form);
  await signedIn.body?.cancel();
  const cookie = signedIn.headers.get("set-cookie").split(";")[0];
  assert.equal(await statusOf(`${closed.url}/traces`, { headers: { cookie } }), 200);
});

Deno.test("why --open serves several files, names each row's line, and shows no credential", async () => {
  using dir = tempDir();
  const secret = "sk-abcdefghijklmnopqrstuvwxyz0123456789";
  const rows = moved(healthy, "one", 0);
  rows.at(-1).request.headers.authorization = `Bearer ${secret}`;
  const files = ["mcp", "model"].map((wire) =>
    dir.write(wire, `# ${wire}\n${jsonl(rows.filter((row) => row.wire === wire))}`)
  );
  const child = spawnCli(["why", ...files, "--open", "--expect-tool", "find_stations"]);
  try {
    const reader = child.stdout.getReader();
    const url = new TextDecoder().decode((await reader.read()).value).trim();
    reader.releaseLock();
    const get = async (path) => await (await fetch(new URL(path, url))).text();
    const [path] = linksIn(await get("/"));
    const page = await get(path);
    assert.ok(page.includes("EXPECTED_TOOL_NOT_CHOSEN") && page.includes(`${files[1]}:2`));
    for (const text of [page, await get(`${path}/trace.jsonl`)]) assert.ok(!text.includes(secret));
  } finally {
    child.kill();
    await child.stdin.close();
  }
  assert.equal((await child.output()).code, 0);
  for (const args of [[dir.write("empty", "")], [`${dir.path}/missing`], [files[0], "--retest"]]) {
    const { code, stdout } = await runCli(["why", ...args, "--open"]);
    assert.deepEqual([code, stdout], [2, ""]);
  }
});
