import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { wikipediaTools } from "./support/mediawiki.ts";

const shipped = {
  fixture: fileURLToPath(new URL("../fixtures/wikipedia/yokohama_extract.json", import.meta.url)),
  fetch: () => assert.fail("a fixture needs no network"),
};

async function withFixture(reply: unknown) {
  const fixture = await Deno.makeTempFile({ suffix: ".json" });
  try {
    await Deno.writeTextFile(fixture, JSON.stringify(reply, null, 2));
    return await wikipediaTools({ ...shipped, fixture });
  } finally {
    await Deno.remove(fixture);
  }
}

Deno.test("the catalog offers the section tool, then the article tool, and only the title is required", async () => {
  const { catalog } = await wikipediaTools(shipped);
  assert.deepEqual(
    catalog.tools.map(({ definition }) => [definition.name, definition.inputSchema.required]),
    [
      ["fetch_wikipedia_section", ["title"]],
      ["fetch_wikipedia_article", ["title"]],
    ],
  );
});

Deno.test("the shipped fixture answers in English and Japanese, and says what it holds", async () => {
  const { article, section } = await wikipediaTools(shipped);
  const found = await article({ title: "YOKOHAMA, japan" });
  assert.deepEqual([found.canonical_title, found.redirected_from], ["Yokohama", "Yokohama, Japan"]);
  assert.match((await section({ title: "Yokohama", heading: "History" }))[0].body, /1859.*### Climate/s);
  assert.match((await section({ title: "横浜", lang: "ja", heading: "気候" }))[0].body, /^夏は/);
  await assert.rejects(article({ title: "Yokohama", lang: "ja" }), /holds it only for "lang": "en"/);
  await assert.rejects(
    article({ title: "Osaka" }),
    /named "Osaka".*fixture, which holds only "Yokohama", "横浜市"/,
  );
});

Deno.test("a fixture has a rate limit only where one is set", async () => {
  const free = await wikipediaTools({ ...shipped, cacheTtlSeconds: 0 });
  for (let i = 0; i < 40; i++) await free.article({ title: "Yokohama" });
  const limited = await wikipediaTools({ ...shipped, fetchesPerMinute: 1 });
  await limited.article({ title: "Yokohama" });
  await assert.rejects(limited.article({ title: "横浜市" }), /rate limit of 1 a minute/);
});

Deno.test("a version 2 fixture may hold several pages, chains of redirects and absent pages", async () => {
  const { article } = await withFixture({
    query: {
      normalized: [{ from: "Image:Cow", to: "Beef" }],
      redirects: [{ from: "Steak", to: "Beef" }, { from: "Beef", to: "Red meat" }],
      pages: [
        { title: "Red meat", extract: "A food.", missing: false },
        { title: "Red Meat", extract: "A comic strip." },
        { title: "Gone", missing: true },
      ],
    },
  });
  for (const title of ["Red meat", "RED MEAT", "Steak", "Image:Cow"]) {
    assert.equal((await article({ title })).extract, "A food.");
  }
  assert.equal((await article({ title: "Red_Meat" })).extract, "A comic strip.");
  await assert.rejects(article({ title: "Gone" }), /article named "Gone"/);
});

Deno.test("a bad fixture is refused at load with its file, line and column", async () => {
  const page = { title: "Tokyo", extract: "" };
  const linked = (...redirects: unknown[]) => ({ query: { redirects, pages: [page] } });
  const cases: [unknown, string][] = [
    [[], "1:1: there are no pages"],
    [{ query: { pages: {} } }, "3:14: there are no pages"],
    [{ error: { code: "x" } }, "2:12: this is an error reply"],
    [{ query: { pages: [null] } }, "4:7: query.pages[0] is null: expected an object"],
    [{ query: { pages: { 7: { title: "A" } } } }, "4:12: query.pages.7.extract is missing"],
    [{ query: { pages: [{ title: 5 }] } }, "5:18: query.pages[0].title is 5: expected a title"],
    [{ query: { pages: [page, page] } }, '9:18: a second page has the title "Tokyo"'],
    [{ query: { redirects: {}, pages: [page] } }, "3:18: query.redirects is {}: expected a list"],
    [linked({ from: "Edo" }), "4:7: query.redirects[0].to is missing"],
    [linked({ from: "Edo", to: "Tokio" }), '6:15: "Edo" leads to "Tokio", which is not among the pages. Did'],
    [linked({ from: "A", to: "B" }, { from: "B", to: "A" }), '6:15: "A" leads round in a circle'],
  ];
  for (const [reply, expected] of cases) {
    await assert.rejects(withFixture(reply), (error: Error) => {
      assert.equal(error.name, "UserError");
      assert.equal(error.message.replace(/^Cannot load .*?\.json:/, "").slice(0, expected.length), expected);
      return true;
    });
  }
});
