import assert from "node:assert/strict";
import { startLab } from "../mod.ts";
import { Meaning } from "../tools/search/meaning.ts";
import { ToolIndex } from "../tools/search/rank.ts";
import { openVectorFile } from "../tools/search/vector-file.ts";
import { EmbeddingModel } from "../wires/client/embeddings.ts";
import { embeddingsServer } from "./support/embeddings.ts";
import { denoDir, runCli, tempDir } from "./support/process.ts";
import { handshake } from "./support/wire.ts";

const TOOLS = [
  ...Array.from({ length: 40 }, (_, n) => [`other_${n}`, `Does job ${n}`]),
  ["get_weather", "The weather of a city"],
  ["list_invoices", "List invoices"],
  ["void_invoice", "Void an invoice"],
].map(([name, description]) => ({ name, description, inputSchema: { type: "object" } }));
const index = new ToolIndex(TOOLS);
const best = async (query, meaning) => {
  const { ranked, failure } = await index.blended(query, 1, meaning);
  return [ranked[0]?.tool.name, failure];
};

Deno.test("catalog_search finds a tool that shares no word, embeds each tool once, and goes by words in an outage", async () => {
  await using endpoint = embeddingsServer();
  await using lab = await startLab({ mock: { tools: TOOLS }, search: true, embeddings: endpoint.url });
  const session = await handshake(lab.mcpUrl);
  const search = async (query) => (await session.call("catalog_search", { query, k: 1 })).result;
  const found = await Promise.all(["do I need an umbrella", "void a bill"].map(search));
  assert.deepEqual(found.map(({ structuredContent }) => structuredContent.tools[0].name), [
    "get_weather",
    "void_invoice",
  ]);
  assert.deepEqual(endpoint.requests.map(({ model, input }) => `${model} ${input.length}`).sort(), [
    "tiny 1",
    "tiny 1",
    "tiny 11",
    "tiny 32",
  ]);

  endpoint.refuse = () => Response.json({ error: { message: "loading" } }, { status: 503 });
  const { structuredContent, content, isError } = await search("weather");
  assert.deepEqual([structuredContent.tools[0].name, !!isError], ["get_weather", false]);
  assert.match(content.at(-1).text, /by words alone/);
  endpoint.refuse = undefined;
  assert.equal((await search("umbrella")).content.length, 1);
  assert.equal(endpoint.texts().length, TOOLS.length + 4);
});

Deno.test("each way for an endpoint to fail is named, and words decide", async () => {
  await using endpoint = embeddingsServer();
  const open = (more) => new Meaning(new EmbeddingModel({ url: `${endpoint.url}/v1/embeddings`, ...more }));
  for (
    const [reply, reason] of [
      [() => new Response("<html>"), /an HTML page/],
      [() => Response.json({ data: [] }), /0 usable vectors for 1 text/],
      [() => Response.json({ data: [{ embedding: [1, null] }] }), /0 usable vectors/],
      [
        () => Response.json({ error: "bad key sk-0123456789" }, { status: 401 }),
        /^(?!.*0123456789).*HTTP 401/,
      ],
    ]
  ) {
    endpoint.refuse = reply;
    const [name, failure] = await best("weather", open({ apiKey: "sk-0123456789" }));
    assert.equal(name, "get_weather");
    assert.match(failure, reason);
  }
  assert.equal(endpoint.requests[0].key, "Bearer sk-0123456789");
  endpoint.refuse = undefined;
  endpoint.models = ["a", "b"];
  assert.match(
    (await best("weather", open()))[1],
    /lists 2 models\. Choose one with --embeddings-model: a, b/,
  );

  const meaning = open({ name: "b" });
  assert.deepEqual(await best("umbrella", meaning), ["get_weather", undefined]);
  endpoint.topics = [/weather|umbrella/];
  assert.match((await best("umbrella", meaning))[1], /differ in length/);
  assert.deepEqual(await best("umbrella", meaning), ["get_weather", undefined]);
});

Deno.test("an endpoint that hangs holds up one search, and not the next", async () => {
  let asked = 0;
  const fetch = () => (asked++, new Promise(() => {}));
  const meaning = new Meaning(
    new EmbeddingModel({ url: "http://127.0.0.1/v1", name: "m", fetch, timeoutMs: 5 }),
  );
  using _awake = {
    timer: setInterval(() => {}, 10),
    [Symbol.dispose]() {
      clearInterval(this.timer);
    },
  };
  for (const _ of [1, 2]) assert.match((await best("weather", meaning))[1], /Timed out/);
  assert.equal(asked, 1);
});

Deno.test("vectors in a file serve the next command, until the model behind the name changes", async () => {
  await using endpoint = embeddingsServer();
  await using folder = await tempDir();
  async function sent() {
    const model = new EmbeddingModel({ url: endpoint.url });
    endpoint.requests = [];
    assert.deepEqual(await best("umbrella", new Meaning(model, await openVectorFile(folder.path, model))), [
      "get_weather",
      undefined,
    ]);
    return endpoint.texts().length;
  }
  assert.deepEqual([await sent(), await sent()], [TOOLS.length + 2, 2]);
  endpoint.topics = [/weather|umbrella/, /model/, /bill/];
  assert.equal(await sent(), TOOLS.length + 2);
});

Deno.test("search --embeddings ranks by meaning, and says when it could not", async () => {
  await using endpoint = embeddingsServer();
  await using folder = await tempDir();
  await Deno.writeTextFile(`${folder.path}/tools.json`, JSON.stringify({ tools: TOOLS }));
  const search = (query) =>
    runCli(["search", query, `${folder.path}/tools.json`, "--json", "--embeddings", endpoint.url], {
      env: { XDG_CACHE_HOME: folder.path, DENO_DIR: denoDir() },
    });
  const good = JSON.parse((await search("umbrella")).stdout);
  assert.deepEqual([good.tools[0].name, good.by_meaning], ["get_weather", true]);
  endpoint.refuse = () => new Response("down", { status: 500 });
  const { code, stdout, stderr } = await search("weather");
  assert.deepEqual([code, JSON.parse(stdout).tools[0].name, JSON.parse(stdout).by_meaning], [
    0,
    "get_weather",
    false,
  ]);
  assert.match(stderr, /^Warning: The embeddings failed, so search goes by words alone\. .*HTTP 500/);
});

Deno.test("a suite's embeddings choose its similar distractors and rank its searches", async () => {
  await using endpoint = embeddingsServer();
  using folder = tempDir();
  const pay = { name: "settle", description: "Pay a bill", inputSchema: { type: "object" } };
  folder.write("tools.json", { tools: [...TOOLS.slice(0, -1), pay] });
  const suite = folder.write("suite.json", {
    catalog: "tools.json",
    embeddings: endpoint.url,
    tools: 2,
    distractors: "similar",
    search: ["off", "on"],
    cases: [{ prompt: "List invoices", expect: "list_invoices" }],
  });
  const { code, stderr } = await runCli(["eval", "run", suite, "--log", `${folder.path}/log.jsonl`], {
    cwd: folder.path,
  });
  assert.equal(code, 0, stderr);
  const rows = Deno.readTextFileSync(`${folder.path}/log.jsonl`).trim().split("\n").map((line) =>
    JSON.parse(line)
  );
  assert.ok(rows.some(({ tool_names }) => tool_names?.toSorted().join() === "list_invoices,settle"));
  const { result } = rows.find(({ tool }) => tool === "catalog_search");
  assert.deepEqual(result.tools.map(({ name }) => name), ["list_invoices", "settle"]);
  assert.equal(endpoint.texts().filter((text) => text === "settle: Pay a bill").length, 1);
});
