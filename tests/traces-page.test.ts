import assert from "node:assert/strict";
import { QUIRKS } from "../mock/model/quirks.ts";
import { FAULT_KINDS } from "../mock/server/faults/kinds.ts";
import { createHandler, diagnose, sendViaChat, startLab } from "../mod.ts";
import { MemoryRows } from "../store/memory-rows.ts";
import { readTrace } from "../trace/read/read-trace.ts";
import { timestamp } from "../trace/row.ts";
import { FileRows } from "../web/pages/traces/file-rows.ts";
import { Source } from "../web/pages/traces/index/source.ts";
import { TurnIndex } from "../web/pages/traces/index/turn-index.ts";
import { tracePages } from "../web/pages/traces/routes.ts";
import { jsonLines, ROOT, runCli, spawnCli, tempDir } from "./support/process.ts";
import { tapOf } from "./support/tap.ts";
import { jsonl, rowAt } from "./support/traces.ts";

const PROMPT = "Find municipalities named Yokohama";
const TEXT_QUIRK = "lab-model:call-as-text-hermes";
const healthy = (await sendViaChat({ prompt: PROMPT, chatId: "CHAT" })).rows;
const broken = (await sendViaChat({ prompt: PROMPT, chatId: "CHAT", modelName: TEXT_QUIRK })).rows;

/** The pages over some rows, as a function from a path to its text. */
function pagesOver(rows, host?) {
  const app = tracePages(rows, host);
  return async (path, status = 200, scope = "") => {
    const response = await app.fetch(new Request(`http://localhost${path}`), { scope });
    const text = await response.text();
    assert.equal(response.status, status, text);
    return text;
  };
}

function stored(rows, store = new MemoryRows(2 ** 27), scope = "") {
  for (const row of rows) store.append(scope, JSON.stringify(row));
  return store;
}

/** A copy of a turn for another chat, at so many seconds into 2026. */
function moved(rows, chat, seconds) {
  return JSON.parse(JSON.stringify(rows).replaceAll("CHAT", chat))
    .map((row, i) => ({ ...row, at: rowAt(seconds + i / 100).at, duration_ms: 5 }));
}

function manyTurns(count) {
  return Array.from({ length: count }, (_, i) => moved(i % 5 ? healthy : broken, `c${i}`, i)).flat();
}

const linksIn = (page) => [...page.matchAll(/href="([^"]*\/traces\/[\d-]+)"/g)].map(([, path]) => path);
const verdictsIn = (page) => [...page.matchAll(/data-verdict="(\w+)"/g)].map(([, verdict]) => verdict);
const outcome = ({ verdict, stage, antipattern_id }) => [verdict, stage, antipattern_id];
const marksIn = (page) => [...page.matchAll(/<mark>([^]*?)<\/mark>/g)].map(([, text]) => decoded(text));
const decoded = (text) =>
  text.replace(
    /&(quot|#39|lt|gt|amp);/g,
    (_, name) => ({ quot: '"', "#39": "'", lt: "<", gt: ">", amp: "&" })[name],
  );

async function settled(get, path = "/traces") {
  for (;;) {
    const page = await get(path);
    if (!page.includes("Still reading")) return page;
  }
}

/** Runs a mock file as its own heading says, and gives the verdict. */
async function replay(yaml) {
  using dir = tempDir();
  const [, prompt, flags] = /^# +MOCK_SCHEMA_PATH=\S+ toolcall-lab chat '(.*)'(.*)$/m.exec(yaml);
  const flag = (name) => new RegExp(`--${name} (\\S+)`).exec(flags)?.[1];
  await using lab = await createHandler({
    schema: dir.write("turn.yaml", yaml),
    revisions: flag("revision")?.split(),
  });
  const { rows, answer } = await sendViaChat({
    lab,
    prompt: prompt.replaceAll(String.raw`'\''`, "'"),
    modelName: flag("model-name"),
    toolChoice: flag("tool-choice"),
    timeoutMs: flag("timeout") ? 1200 : 30_000,
  });
  return { ...(await diagnose(rows))[0], answer };
}

/** Both downloads of the only turn in the rows have to end as it did. */
async function assertReproduced(rows) {
  const [original] = await diagnose(rows);
  const get = pagesOver(stored(rows));
  const [path, ...others] = linksIn(await get("/traces"));
  assert.deepEqual(others, []);
  const page = await get(path);
  assert.equal(marksIn(page).length > 0, original.verdict === "ANTIPATTERN");
  assert.deepEqual((await diagnose(jsonLines(await get(`${path}/trace.jsonl`)))).map(outcome), [
    outcome(original),
  ]);
  const again = await replay(await get(`${path}/mock.yaml`));
  assert.deepEqual(outcome(again), outcome(original), again.detail);
  return again;
}

for (const { name, needs = [] } of QUIRKS) {
  Deno.test(`the downloads of a turn reproduce the quirk ${name}`, async () => {
    const tools = Array.from(
      { length: 129 },
      (_, i) => ({ name: `t${i}`, inputSchema: { type: "object", properties: {} } }),
    );
    await using lab = await createHandler(needs.includes("over 128 tools") ? { mock: { tools } } : {});
    const toolChoice = needs.includes("forced tool_choice") ? "required" : undefined;
    const prompt = `${PROMPT} and Matsudo`;
    await assertReproduced(
      (await sendViaChat({ lab, prompt, toolChoice, modelName: `lab-model:${name}` })).rows,
    );
  });
}

for (const fault of Object.keys(FAULT_KINDS)) {
  Deno.test(`the downloads of a turn reproduce the fault ${fault}, from either side's rows`, async () => {
    const faults = [{ fault, tool: "find_municipalities", ...fault === "delay" && { ms: 20 } }];
    await using lab = await startLab({ mock: { faults }, revisions: ["2025-11-25"] });
    const { rows } = await sendViaChat({ lab, prompt: PROMPT, timeoutMs: fault === "hang" ? 1500 : 30_000 });
    const served = await Array.fromAsync(readTrace(lab.url), ({ row }) => row);
    await Promise.all([rows, served].map(assertReproduced));
  });
}

Deno.test("a mock file repeats the calls and the answer of a turn of several rounds", async () => {
  const { rows, answer, calls } = await sendViaChat({ prompt: "Prices in Matsudo for 2022" });
  const again = await assertReproduced(rows);
  assert.equal(calls.length, 2);
  assert.deepEqual(again.calls.map((call) => call.arguments), calls.map((call) => call.arguments));
  assert.equal(again.answer, answer);
});

Deno.test("the command on a turn's page reproduces it in a shell, whatever the prompt holds", async () => {
  const prompt = `-${PROMPT}. It's "$HOME" \`x\`\nrules: 1`;
  const get = pagesOver(stored((await sendViaChat({ prompt, modelName: "lab-model:drops-index" })).rows));
  const [path] = linksIn(await get("/traces"));
  const command = decoded(/<pre id="command">(.*)<\/pre>/.exec(await get(path))[1]);
  using dir = tempDir();
  const args = ["-c", command.replace("toolcall-lab chat", String.raw`printf '%s\n'`)];
  const words = new TextDecoder().decode((await new Deno.Command("sh", { args }).output()).stdout).split("\n")
    .slice(0, -1);
  assert.equal(words[0], ` ${prompt.split("\n")[0]}`);
  const env = { MOCK_SCHEMA_PATH: dir.write("turn.yaml", await get(`${path}/mock.yaml`)) };
  const { code, stderr } = await runCli(["chat", ...words, "--log", `${dir.path}/log`], { env });
  assert.equal(code, 1, stderr);
  assert.equal((await diagnose(`${dir.path}/log`))[0].antipattern_id, "DELTA_WITHOUT_INDEX");
});

Deno.test("each turn of every captured case has why's verdict on its page and in its downloads", async () => {
  const problems = [];
  for (const folder of ["cases", "clients"]) {
    for (const { name } of Deno.readDirSync(`${ROOT}fixtures/${folder}`)) {
      if (!/\.(har|jsonl)$/.test(name)) continue;
      const file = `${ROOT}fixtures/${folder}/${name}`;
      using rows = new FileRows();
      await rows.load(readTrace(file));
      const get = pagesOver(rows, { names: [name], originOf: (position) => rows.originOf(position) });
      const expected = await diagnose(file);
      const paths = linksIn(await get("/traces")).reverse();
      assert.equal(paths.length, expected.length, name);
      const shown = [];
      for (const path of paths) {
        const page = await get(path);
        const downloaded = (await diagnose(jsonLines(await get(`${path}/trace.jsonl`)))).map(outcome);
        const own = downloaded.find(([verdict, , id]) =>
          verdictsIn(page)[0] === verdict && page.includes(id ?? "")
        );
        shown.push(own);
        if (downloaded.length > 1 && !page.includes("realtime")) problems.push(`${name}: several turns`);
        if (own[0] === "ANTIPATTERN" && marksIn(page).length === 0) problems.push(`${name}: no mark`);
        const yaml = await get(`${path}/mock.yaml`);
        const again = await replay(yaml).catch((error) => ({ verdict: error.message }));
        const isPromised = !yaml.includes("may end differently");
        if (isPromised && String(outcome(again)) !== String(own)) {
          problems.push(`${name}: ${own} became ${outcome(again)}`);
        }
        if (/Cannot load/.test(again.verdict)) problems.push(`${name}: ${again.verdict}`);
      }
      assert.deepEqual(shown.sort(), expected.map(outcome).sort(), name);
    }
  }
  assert.deepEqual(problems, []);
});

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
  assert.ok(read < rows.length / 3, `${read} of ${rows.length}`);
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
