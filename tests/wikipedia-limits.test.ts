import assert from "node:assert/strict";
import { startMediaWiki, wikipediaTools } from "./support/mediawiki.ts";

const yokohama = { title: "Yokohama" };

Deno.test("a redirect, its target and their spellings share one cache slot", async () => {
  await using wiki = startMediaWiki();
  const { article, section } = await wikipediaTools({ fetch: wiki.fetch, cacheMaxSize: 1 });
  await article({ title: "yokohama, Japan" });
  assert.equal((await article(yokohama)).redirected_from, undefined);
  assert.equal((await article({ title: "Yokohama,_Japan" })).redirected_from, "Yokohama, Japan");
  await section({ title: "yokohama, Japan" });
  assert.equal(wiki.requests.length, 1);
});

Deno.test("titles that differ in case, and languages, are cached apart", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch });
  assert.equal((await article({ title: "Red meat" })).extract, "A food.");
  assert.equal((await article({ title: "Red Meat" })).extract, "A comic strip.");
  await assert.rejects(article({ title: "Red meat", lang: "ja" }), /no ja\.wikipedia\.org article/);
});

Deno.test("a hit does not put off expiry", async () => {
  await using wiki = startMediaWiki();
  let time = 0;
  const { article } = await wikipediaTools({ fetch: wiki.fetch, cacheTtlSeconds: 10, now: () => time });
  const counts = [];
  for (time of [0, 9_999, 10_000]) counts.push(await article(yokohama) && wiki.requests.length);
  assert.deepEqual(counts, [1, 1, 2]);
});

Deno.test("a full cache drops the article used longest ago", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch, cacheMaxSize: 2 });
  for (const title of ["Yokohama", "Mercury", "Yokohama", "Red meat", "Yokohama", "Mercury"]) {
    await article({ title });
  }
  assert.deepEqual(
    wiki.requests.map(({ url }) => url.searchParams.get("titles")),
    ["Yokohama", "Mercury", "Red meat", "Mercury"],
  );
});

Deno.test("zero turns off the cache and the rate limit", async () => {
  for (const off of [{ cacheTtlSeconds: 0 }, { cacheMaxSize: 0 }]) {
    await using wiki = startMediaWiki();
    const { article } = await wikipediaTools({ fetch: wiki.fetch, fetchesPerMinute: 0, ...off });
    for (let i = 0; i < 31; i++) await article(yokohama);
    assert.equal(wiki.requests.length, 31);
  }
});

Deno.test("concurrent calls share one fetch, which outlives the caller that began it", async () => {
  await using wiki = startMediaWiki();
  const { article } = await wikipediaTools({ fetch: wiki.fetch, fetchesPerMinute: 1, cacheTtlSeconds: 0 });
  const first = new AbortController();
  wiki.answer = () => void first.abort(new Error("cancelled"));
  const cancelled = assert.rejects(article(yokohama, { signal: first.signal }), /cancelled/);
  const others = await Promise.all([article(yokohama), article(yokohama)]);
  await cancelled;
  assert.deepEqual(others.map((found) => found.canonical_title), ["Yokohama", "Yokohama"]);
  assert.equal(wiki.requests.length, 1);
});

Deno.test("a fetch stops when its last caller cancels, and the next call starts afresh", async () => {
  await using wiki = startMediaWiki();
  const signals: AbortSignal[] = [];
  const { article } = await wikipediaTools({
    fetch: (url, init) => (signals.push(init!.signal!), wiki.fetch(url, init)),
  });
  const caller = new AbortController();
  wiki.answer = () => new Promise(() => caller.abort(new Error("cancelled")));
  await assert.rejects(article(yokohama, { signal: caller.signal }), /cancelled/);
  assert.equal(signals[0]?.aborted, true);
  wiki.answer = () => undefined;
  assert.equal((await article(yokohama)).canonical_title, "Yokohama");
});

Deno.test("at most three requests are open at once, and one cancelled in the queue is never sent", async () => {
  await using wiki = startMediaWiki();
  let open = 0, most = 0;
  const { article } = await wikipediaTools({
    fetch(url, init) {
      most = Math.max(most, ++open);
      return wiki.fetch(url, init).finally(() => open--);
    },
  });
  const queued = new AbortController();
  wiki.answer = () => void queued.abort(new Error("cancelled"));
  await Promise.all(
    [..."ABCDEFGH"].map((title) =>
      title === "D"
        ? assert.rejects(article({ title }, { signal: queued.signal }), /cancelled/)
        : assert.rejects(article({ title }), /no en\.wikipedia\.org article/)
    ),
  );
  assert.deepEqual([most, wiki.requests.length], [3, 7]);
});

Deno.test("the rate limit charges each client for its own fetches only, and says when to retry", async () => {
  await using wiki = startMediaWiki();
  let time = 50_000;
  const { article } = await wikipediaTools({ fetch: wiki.fetch, fetchesPerMinute: 2, now: () => time });
  await article(yokohama);
  await article(yokohama);
  await assert.rejects(article({ title: "" }), /blank/);
  time += 20_000;
  await assert.rejects(article({ title: "Atlantis" }), /no en\.wikipedia\.org article/);
  await Promise.all([
    assert.rejects(
      article({ title: "Mercury" }),
      /rate limit of 2 a minute is used up\. Retry in 40 seconds/,
    ),
    article({ title: "Mercury" }, { address: "another" }),
  ]);
  assert.equal((await article(yokohama)).canonical_title, "Yokohama");
  time += 39_999;
  await assert.rejects(article({ title: "Red meat" }), /Retry in 1 second\./);
  time += 1;
  assert.equal((await article({ title: "Red meat" })).extract, "A food.");
});

const CONTACT = "mine/1.0 (ops@example.org)";

Deno.test("without a contact, all clients together get Wikimedia's 10 a minute, and hear how to get more", async () => {
  for (const userAgent of [undefined, "mine/1.0", "mine@1.0"]) {
    await using wiki = startMediaWiki();
    let time = 0;
    const options = { fetch: wiki.fetch, userAgent, cacheTtlSeconds: 0, now: () => time };
    const { article } = await wikipediaTools(options);
    for (let i = 0; i < 10; i++) await article(yokohama, { address: `client ${i}` });
    await assert.rejects(article(yokohama), /rate limit of 10 .*Retry in 60 seconds.*--wiki-user-agent/);
    assert.equal(wiki.requests.length, 10);
    time = 60_000;
    assert.equal((await article(yokohama)).canonical_title, "Yokohama");
  }
});

Deno.test("with a contact, each client gets 30 a minute", async () => {
  for (const userAgent of [CONTACT, "mine/1.0 (https://example.org/me)", "mine/1.0 (en; User:Example)"]) {
    await using wiki = startMediaWiki();
    const { article } = await wikipediaTools({
      fetch: wiki.fetch,
      userAgent,
      cacheTtlSeconds: 0,
      now: () => 0,
    });
    for (let i = 0; i < 30; i++) await article(yokohama);
    await assert.rejects(article(yokohama), /rate limit of 30 .* seconds\.$/);
  }
});

Deno.test("with a contact, all clients together get 200 a minute, and refusals take none of it", async () => {
  await using wiki = startMediaWiki();
  const options = { fetch: wiki.fetch, userAgent: CONTACT, cacheTtlSeconds: 0, now: () => 0 };
  const { article } = await wikipediaTools(options);
  for (let i = 0; i < 60; i++) await article(yokohama).catch(() => {});
  for (let i = 0; i < 170; i++) await article(yokohama, { address: `client ${i}` });
  await assert.rejects(article(yokohama, { address: "late" }), /rate limit of 200 .* seconds\.$/);
});

const busy = (status: number, retryAfter?: string, body = "<html>Slow down</html>") => () =>
  new Response(body, { status, headers: retryAfter ? { "retry-after": retryAfter } : {} });

const PAUSES: [string, () => Response, number][] = [
  ["429 with seconds", busy(429, "17"), 17],
  ["503 with a date", busy(503, new Date(42_000).toUTCString()), 42],
  ["429 with no Retry-After", busy(429), 5],
  ["429 with a nonsense Retry-After", busy(429, "-1"), 5],
  ["429 with a huge Retry-After", busy(429, "999999999"), 3600],
  ["maxlag inside a 200", busy(200, "8", '{"error": {"code": "maxlag"}}'), 8],
];
for (const [name, answer, seconds] of PAUSES) {
  Deno.test(`${name} pauses fetching for ${seconds} seconds, free of charge`, async () => {
    await using wiki = startMediaWiki();
    let time = 0;
    const { article } = await wikipediaTools({ fetch: wiki.fetch, fetchesPerMinute: 3, now: () => time });
    await article(yokohama);
    wiki.answer = answer;
    await assert.rejects(article({ title: "Mercury" }), new RegExp(`busy.*Retry in ${seconds} seconds`));
    wiki.answer = () => undefined;
    assert.equal((await article(yokohama)).canonical_title, "Yokohama");
    time = seconds * 1000 - 1;
    await assert.rejects(article({ title: "横浜市", lang: "ja" }), /pause.*Retry in 1 second\./);
    assert.equal(wiki.requests.length, 2);
    time += 1;
    assert.equal((await article({ title: "Mercury" })).canonical_title, "Mercury");
  });
}

Deno.test("a throttled agent without a contact is told of --wiki-user-agent, all through the pause", async () => {
  const cases = [
    [busy(429), undefined, true],
    [busy(429), "mine/1.0", true],
    [busy(200, "8", '{"error": {"code": "ratelimited"}}'), undefined, true],
    [busy(429), CONTACT, false],
    [busy(503), undefined, false],
  ];
  for (const [answer, userAgent, hinted] of cases) {
    await using wiki = startMediaWiki();
    wiki.answer = answer;
    const { article } = await wikipediaTools({ fetch: wiki.fetch, userAgent, now: () => 0 });
    for (const cause of [/busy/, /pause/]) {
      const { message } = await article(yokohama).catch((error) => error);
      assert.match(message, cause);
      assert.equal(message.includes("--wiki-user-agent"), hinted, message);
    }
  }
});
