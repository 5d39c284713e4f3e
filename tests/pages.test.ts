import assert from "node:assert/strict";
import { startLab } from "../mod.ts";
import { articleReply, MARKUP, MARKUP_MOCK, open, PROMPT, WIKIPEDIA } from "./support/pages.ts";
import { tempDir } from "./support/process.ts";
import { traceOf } from "./support/wire.ts";

Deno.test("home shows the endpoint, each client's settings and the tools that are served", async () => {
  await using lab = await startLab({ tools: ["qa"] });
  const { text } = await open(lab.url);
  for (const part of [lab.mcpUrl, "TOOL_SERVER_CONNECTIONS", "streamable-http", "Claude Desktop"]) {
    assert.ok(text.includes(part), part);
  }
  assert.match(text, /run_test_case/);
  assert.doesNotMatch(text, /find_municipalities/);
  const behindProxy = await open(lab.url, { headers: { "x-forwarded-proto": "https" } });
  assert.ok(behindProxy.text.includes(lab.mcpUrl.replace("http:", "https:")));
});

Deno.test("every page has a policy, and all that it loads comes from the lab", async () => {
  await using lab = await startLab(WIKIPEDIA);
  for (const path of ["/", "/c/one", "/wiki?title=Yokohama", "/nowhere"]) {
    const { headers, text } = await open(lab.url + path);
    assert.match(headers.get("content-security-policy"), /^default-src 'none'.*frame-ancestors 'none'$/);
    assert.doesNotMatch(headers.get("content-security-policy"), /unsafe|\*|http/);
    const loaded = Array.from(text.matchAll(/<(?:script|link)[^>]* (?:src|href)="(?!data:)(.*?)"/g));
    assert.ok(loaded.length > 0);
    for (const [, asset] of loaded) {
      assert.match(asset, /^\/_lab\/assets\//);
      assert.equal((await open(lab.url + asset)).status, 200);
    }
  }
});

Deno.test("a tool's form sends each field as the type in its schema", async () => {
  const properties = {
    code: { type: "string" },
    count: { $ref: "#/$defs/count" },
    open: { type: "boolean" },
    tags: { type: "array" },
    note: { anyOf: [{ type: "string" }, { type: "null" }] },
    unsent: { type: "string" },
  };
  const inputSchema = { type: "object", properties, $defs: { count: { type: "integer" } } };
  await using lab = await startLab({ mock: { tools: [{ name: "a/b c", inputSchema }] } });
  const form = {
    arg0: "007",
    arg1: "7",
    arg2: "false",
    arg3: '["a"]',
    arg4: "12",
    arg5: "",
    more: '{"x": ""}',
  };
  const { text } = await open(`${lab.url}/?tool=a%2Fb+c`, { form });
  const [call] = await lab.calls();
  assert.deepEqual(call.arguments, { code: "007", count: 7, open: false, tags: ["a"], note: "12", x: "" });
  const [turn] = /\/traces\/\d+/.exec(text);
  assert.ok((await open(lab.url + turn)).text.includes(call.chat_id));
});

Deno.test("a bad call from a form says what is wrong, and keeps what was typed", async () => {
  await using lab = await startLab();
  const url = `${lab.url}/?tool=find_transaction_prices`;
  const { text } = await open(url, { form: { arg0: "14109", arg1: "last year" } });
  assert.match(text, /Tool error[^]*year[^]*integer/);
  assert.match(text, /value="last year"/);
  assert.match((await open(url, { form: { more: "[1" } })).text, /not a JSON object/);
  assert.equal((await lab.calls()).length, 1);
  assert.equal((await open(`${lab.url}/?tool=gone`, { form: {} })).status, 404);
  assert.equal((await open(url, { form: { arg0: "x".repeat(2 ** 20) } })).status, 413);
});

Deno.test("a large catalog is cut short, and can be searched", async () => {
  const tools = Array.from(
    { length: 300 },
    (_, n) => ({ name: `tool_${n}`, inputSchema: { type: "object" } }),
  );
  await using lab = await startLab({ mock: { tools } });
  const { text } = await open(lab.url);
  assert.match(text, /first 50 of 300/);
  assert.doesNotMatch(text, /tool_299/);
  assert.match((await open(`${lab.url}/?q=TOOL_299`)).text, /tool=tool_299/);
  assert.match((await open(`${lab.url}/?q=zebra`)).text, /No tool has those words/);
});

Deno.test("markup is escaped wherever a page repeats it", async () => {
  await using lab = await startLab({ ...WIKIPEDIA, mock: MARKUP_MOCK });
  const given = encodeURIComponent(MARKUP);
  await open(`${lab.url}/c/one`, { form: { prompt: `Call echo ${MARKUP}`, model: MARKUP } });
  const pages = [
    await open(`${lab.url}/?q=${given}`),
    await open(`${lab.url}/?tool=echo${given}`, { form: { arg0: MARKUP, arg2: MARKUP, more: MARKUP } }),
    await open(`${lab.url}/c/one`),
    await open(`${lab.url}/c/${given}`),
    await open(`${lab.url}/wiki?title=${given}&lang=${given}`),
    await open(`${lab.url}/wiki?title=Yokohama&heading=${given}`),
  ];
  for (const { text } of pages) {
    assert.match(text, /&lt;img id=planted/);
    assert.doesNotMatch(text, /<img id=planted|<script>/);
  }
});

Deno.test("the Wikipedia page lists headings, shows a section, and adds no row", async () => {
  await using lab = await startLab(WIKIPEDIA);
  const wiki = async (query) => (await open(`${lab.url}/wiki?${new URLSearchParams(query)}`)).text;
  assert.match(await wiki({}), /Try Yokohama/);
  assert.match(await wiki({ title: "Yokohama" }), /data-cache="miss"[^]*value="Climate">### Climate/);
  assert.match(
    await wiki({ title: "Yokohama", heading: "geography" }),
    /data-cache="hit"[^]*"wiki-section">Yokohama lies[^<]*18 wards.</,
  );
  assert.match(await wiki({ title: "横浜", lang: "ja", heading: "歴史" }), /"wiki-section">小さな漁村/);
  assert.match(await wiki({ title: "Yokohama", heading: "Zoos" }), /No heading matches/);
  assert.match(await wiki({ title: "Atlantis" }), /data-cache="error"[^]*Atlantis/);
  assert.match(await wiki({ title: "Yokohama", lang: "e/n" }), /expected a Wikipedia language code/);
  assert.deepEqual(await traceOf(lab.url), []);
});

Deno.test("each of two sections with one heading can be picked", async () => {
  using dir = tempDir();
  const extract = "Lead\n== A ==\n=== Notes ===\nFirst\n== B ==\n=== Notes ===\nSecond";
  await using lab = await startLab({ wikipediaFixture: dir.write("a.json", articleReply("Twice", extract)) });
  const { text } = await open(`${lab.url}/wiki?title=Twice&heading=Notes_2`);
  assert.match(text, /value="Notes">[^]*value="Notes_2" selected[^]*"wiki-section">Second</);
});

Deno.test("forms from another origin are refused, even one that may call /mcp", async () => {
  await using lab = await startLab({ corsOrigin: ["*"] });
  const strangers = [
    { origin: "https://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" },
  ];
  const form = { prompt: PROMPT, arg0: "Yokohama" };
  for (const path of ["/c/one", "/?tool=find_municipalities", "/api/turn", "/_lab/reset"]) {
    // A browser's POST always names its origin, and that is what the admin routes go by.
    for (const headers of path.startsWith("/_lab") ? strangers.slice(0, 3) : strangers) {
      assert.equal((await open(lab.url + path, { form, headers })).status, 403, path);
    }
  }
  assert.deepEqual(await traceOf(lab.url), []);
  assert.equal((await open(`${lab.url}/c/one`, { form, headers: { origin: lab.url } })).status, 303);
});

Deno.test("another site may link to a page, and may not load one", async () => {
  await using lab = await startLab();
  const status = async (dest) =>
    (await open(lab.url, { headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": dest } })).status;
  assert.deepEqual([await status("document"), await status("iframe"), await status("image")], [
    200,
    403,
    403,
  ]);
});

Deno.test("with a token each page asks for it, and neither a page nor the cookie holds it", async () => {
  const token = "right-token-1";
  await using lab = await startLab({ token });
  for (const path of ["/", "/c/one", "/wiki", "/traces", "/?token=wrong"]) {
    const { status, text } = await open(lab.url + path);
    assert.equal(status, 401, path);
    assert.match(text, /This lab needs its token/);
  }
  const entered = await open(`${lab.url}/wiki?lang=ja&token=${token}`);
  assert.deepEqual([entered.status, entered.headers.get("location")], [303, "/wiki?lang=ja"]);
  assert.match(entered.headers.get("set-cookie"), /HttpOnly; SameSite=Strict/);
  const headers = { cookie: entered.headers.get("set-cookie").split(";")[0] };
  await open(`${lab.url}/c/one`, { form: { prompt: PROMPT }, headers });
  const [home, chat] = [await open(lab.url, { headers }), await open(`${lab.url}/c/one`, { headers })];
  assert.match(home.text, /YOUR_TOKEN/);
  assert.match(chat.text, /data-verdict="PASS"/);
  const rows = await traceOf(lab.url, headers);
  assert.ok(!JSON.stringify([headers, home.text, chat.text, rows]).includes(token));
});

Deno.test("a scope has its own endpoints, links, chats and rows", async () => {
  await using lab = await startLab();
  const root = `${lab.url}/scope/a`;
  const { text } = await open(`${root}/`);
  assert.ok(text.includes(`${root}/mcp`));
  const sent = await open(`${root}/c/one`, { form: { prompt: PROMPT } });
  assert.equal(sent.headers.get("location"), "/scope/a/c/one#latest");
  const chat = (await open(`${root}/c/one`)).text;
  assert.match(chat, /data-verdict="PASS"/);
  const links = Array.from((text + chat).matchAll(/(?:href|action)="(\/(?!_lab).*?)"/g), ([, link]) => link);
  assert.ok(links.some((link) => /^\/scope\/a\/traces\/\d+$/.test(link)));
  assert.deepEqual(links.filter((link) => !link.startsWith("/scope/a/")), []);
  assert.match((await open(`${lab.url}/c/one`)).text, /No messages yet/);
  assert.deepEqual([(await lab.scope("a").calls()).length, (await lab.calls()).length], [1, 0]);
});

Deno.test("a person who is lost gets a page, and a program gets JSON", async () => {
  await using lab = await startLab();
  const lost = await open(`${lab.url}/nowhere`);
  assert.equal(lost.status, 404);
  assert.match(lost.text, /Go to Home/);
  const headers = { accept: "application/json" };
  assert.match(JSON.parse((await open(`${lab.url}/nowhere`, { headers })).text).error, /\/mcp/);
  assert.equal(JSON.parse((await open(lab.url, { headers })).text).ok, true);
});
