import assert from "node:assert/strict";
import { findSection, splitSections } from "./markdown-sections.ts";

const headingsOf = (markdown: string) => splitSections(markdown).map(({ heading }) => heading);
const pick = (headings: string[], query: string) =>
  findSection(headings.map((heading) => ({ heading, level: 2 })), query)?.heading;

Deno.test("a section holds its subsections, whatever the line endings", () => {
  for (const eol of ["\n", "\r\n", "\r"]) {
    assert.deepEqual(splitSections("\uFEFF# A\na\n\n### B ##\nb\n## C\n# D".replaceAll("\n", eol)), [
      { heading: "A", level: 1, body: "a\n\n### B ##\nb\n## C" },
      { heading: "B", level: 3, body: "b" },
      { heading: "C", level: 2, body: "" },
      { heading: "D", level: 1, body: "" },
    ]);
  }
});

Deno.test("a heading needs one to six hashes, a space and some text", () => {
  assert.deepEqual(headingsOf("#tag\n####### 7\n    # code\n#\n## ##\n   # C#\n##　地理"), ["C#", "地理"]);
});

Deno.test("fenced code holds no headings, and only a matching fence closes it", () => {
  assert.deepEqual(headingsOf("````sh\n# a\n```\n~~~~\n# b\n````\n# c\n```x```\n# d\n~~~\n# e"), ["c", "d"]);
});

Deno.test("a closer match wins over an earlier, looser one", () => {
  const headings = ["Early history", "HISTORY", "History", "C", "C++", "C#", "MeToo", "#MeToo", "See also"];
  const queries = ["History", "history", "## History", "c++", "C#", "#MeToo", "see-also", "early"];
  assert.deepEqual(
    queries.map((query) => pick(headings, query)),
    ["History", "HISTORY", "History", "C++", "C#", "#MeToo", "See also", "Early history"],
  );
});

Deno.test("a query may run on past a heading, but not in the middle of a word", () => {
  assert.equal(pick(["Art", "Art schools"], "art schools in Japan"), "Art schools");
  assert.equal(pick(["Art"], "Artillery"), undefined);
  assert.equal(pick(["地理", "歴史"], "歴史について"), "歴史");
});

Deno.test("headings in any script match only themselves, in any width or composition", () => {
  const headings = ["横浜市", "地理", "ガイド", "２０世紀", "История", "Straße", "Économie", "★"];
  const queries = ["地理", "ｶﾞｲﾄﾞ", "20世紀", "история", "STRASSE", "e\u0301conomie"];
  assert.deepEqual(queries.map((query) => pick(headings, query)), headings.slice(1, -1));
  for (const query of ["経済", "カイト", "?!", "", " ## "]) assert.equal(pick(headings, query), undefined);
});
