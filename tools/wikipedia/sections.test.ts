import assert from "node:assert/strict";
import { articleSections, findArticleSection } from "./sections.ts";

const outline = (extract: string) =>
  articleSections({ title: "T", extract }).map(({ heading, level }) => `${level} ${heading}`);

Deno.test("quoted code and rules in an article are not headings, and hide none", () => {
  assert.deepEqual(
    outline("# comment\n```\n=====\n  = x =\n= y\n== C# ==\r\n===E = mc²=== \n== Ends # =="),
    ["1 T", "2 C#", "3 E = mc²", "2 Ends #"],
  );
});

Deno.test("the title's section is the whole article, even past a level 1 heading", () => {
  const [whole] = articleSections({ title: "T", extract: "Lead\n= Part =\nRest" });
  assert.equal(whole?.body, "Lead\n# Part\nRest");
});

Deno.test("a heading may be asked for with its wiki markers", () => {
  const sections = articleSections({ title: "T", extract: "== C ==\none\n== C++ ==\ntwo" });
  assert.equal(findArticleSection(sections, "== C++ ==")?.body, "two");
});
