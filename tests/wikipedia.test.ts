import assert from "node:assert/strict";
import { startMediaWiki, wikipediaTools } from "./support/mediawiki.ts";

for (const version of [1, 2] as const) {
  Deno.test(`format ${version}: an article comes under its own title, with its headings`, async () => {
    await using wiki = startMediaWiki({ version });
    const { article } = await wikipediaTools({ fetch: wiki.fetch });
    assert.deepEqual(await article({ title: " yokohama,_Japan " }), {
      canonical_title: "Yokohama",
      lang: "en",
      extract: "A port.\n\n\n== Geography ==\nA bay.\n\n\n=== Climate ===\nMild.\n\n\n== History ==\n1859.",
      headings: [
        { heading: "Yokohama", level: 1 },
        { heading: "Geography", level: 2 },
        { heading: "Climate", level: 3 },
        { heading: "History", level: 2 },
      ],
      redirected_from: "Yokohama, Japan",
    });
    assert.equal((await article({ title: "AT&T + 100% = ?" })).extract, "Punctuation.");
    assert.equal((await article({ title: "Mercury" })).disambiguation, true);
    assert.equal((await article({ title: "File:Harbour.jpg" })).extract, "");
  });

  Deno.test(`format ${version}: each kind of absent article has its own error`, async () => {
    await using wiki = startMediaWiki({ version });
    const { article } = await wikipediaTools({ fetch: wiki.fetch });
    const cases: [string, RegExp][] = [
      ["Atlantis", /no en\.wikipedia\.org article named "Atlantis"/],
      ["a[b]", /not a valid Wikipedia title: .*invalid characters: "\["/],
      ["Special:Random", /special page/],
      ["fr:Paris", /another wiki, "fr"/],
      ["Dead end", /redirects to "Nowhere", which does not exist/],
      ["#History", /no en\.wikipedia\.org article named "#History"/],
    ];
    for (const [title, message] of cases) await assert.rejects(article({ title }), message);
  });
}

Deno.test("the section tool lists headings, returns one section, or returns no rows", async () => {
  await using wiki = startMediaWiki();
  const { section } = await wikipediaTools({ fetch: wiki.fetch });
  assert.deepEqual(
    await section({ title: "Yokohama" }),
    ["Yokohama", "Geography", "Climate", "History"].map((heading) => ({ heading })),
  );
  assert.deepEqual(await section({ title: "Yokohama", heading: "geography" }), [
    { heading: "Geography", heading_markdown: "## Geography", body: "A bay.\n\n\n### Climate\nMild." },
  ]);
  assert.deepEqual(await section({ title: "Yokohama", heading: "Economy" }), []);
});

Deno.test("lang picks the wiki, and a Japanese heading finds its own section", async () => {
  await using wiki = startMediaWiki();
  const { section } = await wikipediaTools({ fetch: wiki.fetch });
  const yokohama = { title: "横浜市", lang: " JA " };
  assert.equal((await section({ ...yokohama, heading: "歴史" }))[0].body, "開港。");
  assert.deepEqual(await section({ ...yokohama, heading: "経済" }), []);
  await assert.rejects(section({ ...yokohama, lang: "" }), /no en\.wikipedia\.org article/);
  assert.deepEqual(wiki.requests.map(({ host }) => host), ["ja.wikipedia.org", "en.wikipedia.org"]);
});

Deno.test("a bad title or lang is refused before any request", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch });
  for (
    const lang of ["e", "en.example", "en/", "en:80", "a@b", "en#", "-en", "en-", "日本語", "e".repeat(25)]
  ) {
    await assert.rejects(article({ title: "Yokohama", lang }), /"lang" is .*language code/);
  }
  const titles: [string, RegExp][] = [
    [" _　", /blank/],
    ["A|B", /one article at a time/],
    ["\x1fA\x1fB", /control character/],
    ["横".repeat(86), /longer than 255 bytes/],
    ["https://en.wikipedia.org/wiki/Yokohama", /it is a URL/],
  ];
  for (const [title, message] of titles) await assert.rejects(article({ title }), message);
  assert.equal(wiki.requests.length, 0);
});

Deno.test("the User-Agent names the lab unless set, and one that cannot be sent is refused at load", async () => {
  await using wiki = startMediaWiki();
  for (const userAgent of [undefined, "mine/1.0 (ops@example.org)"]) {
    await (await wikipediaTools({ fetch: wiki.fetch, userAgent })).article({ title: "Yokohama" });
  }
  const [standard, custom] = wiki.requests.map(({ headers }) => headers.get("user-agent"));
  assert.match(standard!, /^mcp-toolcall-lab\/\d/);
  assert.equal(custom, "mine/1.0 (ops@example.org)");
  for (const userAgent of ["a\r\nX: b", "ラボ"]) {
    await assert.rejects(wikipediaTools({ userAgent }), { name: "UserError", message: /User-Agent/ });
  }
});

Deno.test("a bad reply is reported as its cause and is not cached", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch });
  const noText = { warnings: { main: { "*": "No extracts." } }, query: { pages: [{ title: "Yokohama" }] } };
  const cases: [Response, RegExp][] = [
    [Response.json({ error: { code: "badvalue", info: "Bad prop." } }), /error "badvalue": Bad prop\./],
    [Response.json({}, { headers: { "mediawiki-api-error": "readonly" } }), /error "readonly"/],
    [Response.json(noText), /without its title or text \(the API warned: No extracts\.\)/],
    [Response.json({ hello: 1 }), /holds no pages/],
    [new Response("<html>Sign in</html>"), /not the API's JSON\. It starts "<html>Sign in/],
    [new Response("<html>", { status: 403 }), /HTTP 403.*--wiki-user-agent/],
    [new Response("<html>", { status: 500 }), /HTTP 500/],
  ];
  for (const [response, message] of cases) {
    wiki.answer = () => response;
    await assert.rejects(article({ title: "Yokohama" }), message);
  }
  wiki.answer = () => undefined;
  assert.equal((await article({ title: "Yokohama" })).canonical_title, "Yokohama");
});

Deno.test("HTTP redirects are followed only to another Wikipedia's API, and not for ever", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch });
  const redirect = (to: string) => (request: Request) =>
    request.headers.get("x-original-host") === "ja.wikipedia.org"
      ? undefined
      : Response.redirect(to + new URL(request.url).search, 301);
  wiki.answer = redirect("https://ja.wikipedia.org/w/api.php");
  assert.equal((await article({ title: "横浜市", lang: "jp" })).canonical_title, "横浜市");
  wiki.answer = redirect("https://elsewhere.invalid/w/api.php");
  await assert.rejects(article({ title: "A", lang: "zz" }), /no Wikipedia API\. Check "lang"/);
  assert.ok(wiki.requests.every(({ host }) => host.endsWith(".wikipedia.org")));
  wiki.answer = redirect("https://zz.wikipedia.org/w/api.php");
  await assert.rejects(article({ title: "A", lang: "zz" }), /more than 3 times/);
});

Deno.test("a reply past the size cap is refused, whether declared, streamed or compressed", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch, maxReplyBytes: 1024 });
  const big = new Blob([" ".repeat(5000)]);
  const zipped = await new Response(big.stream().pipeThrough(new CompressionStream("gzip"))).bytes();
  const replies = [
    new Response(await big.bytes()),
    new Response(big.stream().pipeThrough(new TransformStream())),
    new Response(zipped, { headers: { "content-encoding": "gzip" } }),
  ];
  for (const reply of replies) {
    wiki.answer = () => reply;
    await assert.rejects(article({ title: "Yokohama" }), /larger than the limit of 1 KiB/);
  }
});

Deno.test("the timeout covers a silent server and a body that stalls", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch, timeoutSeconds: 0.1 });
  const stalled = new ReadableStream({ start: (body) => body.enqueue(new TextEncoder().encode("{")) });
  for (const reply of [new Promise<Response>(() => {}), new Response(stalled)]) {
    wiki.answer = () => reply;
    await assert.rejects(article({ title: "Yokohama" }), /timed out after 0\.1 seconds/);
  }
});

Deno.test("a dropped connection is reported with its cause and the way to work offline", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const dropped = listener.accept().then((connection) => connection.close());
  const { article } = await wikipediaTools({
    fetch: (url, init) =>
      fetch(`http://127.0.0.1:${listener.addr.port}/${new URL(String(url)).search}`, init),
  });
  await assert.rejects(article({ title: "Yokohama" }), ({ message }: Error) => {
    assert.match(
      message,
      /^Cannot fetch "Yokohama" from en\.wikipedia\.org: .*connection.*--wikipedia-fixture/i,
    );
    assert.doesNotMatch(message, /action=query/);
    return true;
  });
  await dropped;
});
