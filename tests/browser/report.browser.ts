import assert from "node:assert/strict";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import { articleSections } from "../../tools/wikipedia/sections.ts";
import { startMediaWiki } from "../support/mediawiki.ts";
import { articleReply, MARKUP, MARKUP_MOCK } from "../support/pages.ts";
import { tempDir } from "../support/process.ts";
import { CASES, report, trialLines } from "../support/report.ts";
import { assertAccessible, browserTests, screenshot, tabTo } from "./support.ts";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

const test = browserTests();

/** Serves a report under /repo/, as GitHub Pages does. The page's requests to Wikipedia go to the imitation. */
async function publish(page, argsIn = () => []) {
  const dir = tempDir();
  const { code, stderr } = await report(dir, argsIn(dir));
  assert.equal(code, 0, stderr);
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
    const file = new URL(url).pathname.replace(/^\/repo\//, "/site/").replace(/\/$/, "/index.html");
    const text = await Deno.readTextFile(dir.path + file).catch(() => null);
    return new Response(text, {
      status: text ? 200 : 404,
      headers: { "content-type": TYPES[extname(file)] },
    });
  });
  const wiki = startMediaWiki();
  await page.route("https://*.wikipedia.org/**", async (route) => {
    const url = new URL(route.request().url());
    const response = await wiki.fetch(url);
    // MediaWiki lets another origin read its reply only when asked to.
    const allowed = url.searchParams.get("origin") ?? url.origin;
    const headers = { "access-control-allow-origin": allowed };
    await route.fulfill({ status: response.status, headers, body: await response.text() });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/repo/`,
    file: pathToFileURL(`${dir.path}/site/index.html`).href,
    wiki,
    async [Symbol.asyncDispose]() {
      await page.close();
      await Promise.all([server.shutdown(), wiki[Symbol.asyncDispose]()]);
      dir[Symbol.dispose]();
    },
  };
}

function panel(page) {
  const part = (name) => page.getByTestId(`pages-wiki-${name}`);
  async function fetchArticle(title, lang = "en") {
    await part("title").fill(title);
    await part("lang").fill(lang);
    await part("fetch").click();
    await part("article").or(part("error")).filter({ visible: true }).waitFor();
  }
  return { part, fetchArticle };
}

test("the report shows its runs and its catalog, and leads to an experiment's page", async (page) => {
  const captures = ["healthy-parallel", "healthy-open-webui", "hermes-text", "qwen-xml-text", "tool-error"];
  await using site = await publish(page, (dir) => [
    ...captures.map((name) => `${CASES}/${name}.har`),
    dir.write("two-models.jsonl", trialLines()),
  ]);
  await page.goto(site.url);
  assert.match(await page.locator(".totals").innerText(), /2\s+Passed\s+3\s+Broke\s+0\s+Inconclusive/);
  assert.match(await page.locator(".kinds li").first().innerText(), /CALL_AS_TEXT\s+2 turns[^]*Fix/);
  await page.locator("#tool-catalog").getByText("find_transaction_prices", { exact: true }).click();
  assert.match(await page.locator(".tool[open]").innerText(), /year integer \(required\)/);
  assert.deepEqual(site.wiki.requests, []);
  await panel(page).fetchArticle("Yokohama");
  await assertAccessible(page);
  await screenshot(page, "report");

  await page.getByRole("link", { name: "All results" }).click();
  await page.getByRole("heading", { name: "Accuracy against catalog size" }).waitFor();
  await assertAccessible(page);
  await screenshot(page, "report-experiment");
  await page.getByRole("link", { name: "Catalog" }).click();
  await page.locator("#tool-catalog:target").waitFor();
});

test("no column of a table is cut off on a phone or a tablet", async (page) => {
  await using site = await publish(page, (dir) => [
    `${CASES}/voice-promise-despite-required.har`,
    `${CASES}/structured-only-lost.har`,
    dir.write("models.jsonl", trialLines({ model: "Qwen/Qwen2.5-Coder-32B-Instruct-AWQ" })),
    "--include-logs",
  ]);
  for (const name of ["index", "run-3"]) {
    await page.goto(`${site.url}${name}.html`);
    for (const width of [320, 375, 768]) {
      await page.setViewportSize({ width, height: 740 });
      const hidden = await page.locator(".sheet").evaluateAll((sheets) =>
        sheets.map((sheet) => [sheet.ariaLabel, sheet.scrollWidth - sheet.clientWidth])
      );
      assert.ok(hidden.length > 1);
      assert.deepEqual(hidden.filter(([, pixels]) => pixels > 0), [], `${name} at ${width}px`);
    }
  }
});

test("from disk and by keyboard, #wiki fetches once and then changes section", async (page) => {
  await using site = await publish(page);
  const { part } = panel(page);
  await page.goto(`${site.file}#wiki`);
  assert.match(await page.locator("#runs").innerText(), /No run was given/);
  await tabTo(part("title"));
  await page.keyboard.type("横浜市");
  await page.keyboard.press("Tab");
  await page.keyboard.type("ja");
  await page.keyboard.press("Enter");
  await part("article").waitFor();
  await tabTo(part("heading"));
  await page.keyboard.press("End");
  assert.equal(await part("extract").innerText(), "開港。");
  assert.deepEqual(site.wiki.requests.map(({ host }) => host), ["ja.wikipedia.org"]);
  await assertAccessible(page);
});

test("the panel cuts an article as the tools do, and says what to do when it gets none", async (page) => {
  await using site = await publish(page);
  const { part, fetchArticle } = panel(page);
  await page.goto(`${site.url}?view=wiki`);
  await page.locator("#wiki:target").waitFor();
  await fetchArticle("AT&T + 100% = ?");
  assert.equal(await part("extract").innerText(), "Punctuation.");

  const extract =
    "Lead\r\n== A ==\n=== Notes ===\n# one\n====\n== a == b ==\nx\n=== Notes ===\ntwo\n=== C ==\nend";
  site.wiki.answer = () => Response.json(articleReply("Odd", extract));
  await fetchArticle("Odd");
  const shown = [];
  for (const [index, label] of (await part("heading").locator("option").allTextContents()).entries()) {
    await part("heading").selectOption({ index });
    shown.push([label, await part("extract").textContent()]);
  }
  const sections = articleSections({ title: "Odd", extract });
  assert.deepEqual(
    shown,
    sections.map(({ level, heading, body }) => [`${"#".repeat(level)} ${heading}`, body]),
  );

  const failures = [
    [undefined, "Atlantis", "en", /no en.wikipedia.org article named "Atlantis". Check/],
    [undefined, "Yokohama", "e/n", /language code/],
    [undefined, "A|B", "en", /one article/],
    [new Response("", { status: 429 }), "Yokohama", "en", /HTTP 429. Try again/],
    [new Response("<html>"), "Yokohama", "en", /not JSON/],
  ];
  for (const [response, title, lang, advice] of failures) {
    site.wiki.answer = () => response;
    await fetchArticle(title, lang);
    assert.match(await part("error").innerText(), advice);
    assert.ok(await part("article").isHidden());
  }
  await page.route("https://*.wikipedia.org/**", (route) => route.abort());
  await fetchArticle("Yokohama");
  assert.match(await part("error").innerText(), /Cannot reach.*connection/);
  await assertAccessible(page);
});

test("markup in a catalog, a run and an article stays text", async (page) => {
  await using site = await publish(page, (dir) => [
    dir.write("<img id=planted>.jsonl", trialLines({ model: MARKUP })),
    "--mock",
    dir.write("mock.json", MARKUP_MOCK),
  ]);
  site.wiki.answer = () => Response.json(articleReply(MARKUP, `== ${MARKUP} ==\n${MARKUP}`));
  await page.goto(site.url);
  await panel(page).fetchArticle("Odd");
  for (const place of ["#runs", "#tool-catalog", "#wiki"]) {
    assert.match(await page.locator(place).textContent(), /<img id=planted src/, place);
  }
  assert.equal(await page.locator("#planted, main script").count(), 0);
  await assertAccessible(page);
  await page.getByRole("link", { name: "All results" }).click();
  await page.getByRole("heading", { name: "<img id=planted>.jsonl" }).waitFor();
  assert.equal(await page.locator("#planted, main script").count(), 0);
});
