import assert from "node:assert/strict";
import { ToolIndex } from "./rank.ts";

const index = new ToolIndex([
  { name: "getHTTPStatus", description: "Reports on a site." },
  { name: "GitHubSearch", description: "Looks through repositories." },
  { name: "book_table", description: "Reserves a table in a café." },
  { name: "jp", description: "明日の天気予報を調べます。" },
  { name: "zh", description: "查询股票价格" },
  { name: "ko", description: "날씨를 알려줍니다" },
  { name: "convert", inputSchema: { properties: { unit: { enum: ["celsius", 7] } } } },
  { name: "twin_b", description: "Parcels" },
  { name: "twin_a", description: "Parcels", parameters: null },
]);
const found = (query, limit = 5) => index.search(query, limit).map(({ tool }) => tool.name);

Deno.test("a tool is found by a part of its name, another form of a word, or a parameter", () => {
  const wanted = {
    "what is the http status": "getHTTPStatus",
    "ｈｔｔｐ": "getHTTPStatus",
    "github": "GitHubSearch",
    "one repository": "GitHubSearch",
    "booking cafes": "book_table",
    "in Celsius": "convert",
  };
  for (const [query, name] of Object.entries(wanted)) assert.deepEqual(found(query), [name], query);
});

Deno.test("Japanese, Chinese and Korean are searchable without spaces", () => {
  assert.deepEqual(found("東京の天気は？"), ["jp"]);
  assert.deepEqual(found("苹果的股票多少钱"), ["zh"]);
  assert.deepEqual(found("오늘 날씨"), ["ko"]);
});

Deno.test("stop words find nothing, and equals keep the catalog's order", () => {
  assert.deepEqual([found("in a"), found(""), found("の"), found("constructor __proto__")], [[], [], [], []]);
  assert.deepEqual([found("parcel"), found("parcel", 1)], [["twin_b", "twin_a"], ["twin_b"]]);
});

Deno.test("a query that spells a name puts that tool first", () => {
  const named = new ToolIndex([
    { name: "create_issue_comment", description: "Create a comment on an issue, once the issue is created." },
    { name: "create_issue", description: "Opens a ticket." },
    { name: "do", description: "Runs it." },
  ]);
  const first = (query) => named.search(query, 1)[0].tool.name;
  assert.deepEqual(["create an issue", "create_issue", "do"].map(first), [
    "create_issue",
    "create_issue",
    "do",
  ]);
});

Deno.test("a smaller limit gives the start of the whole ranking", () => {
  const many = new ToolIndex(
    Array.from({ length: 200 }, (_, i) => ({ name: `t${i}`, description: "parcel ".repeat(1 + i * 7 % 13) })),
  );
  const all = many.search("parcel", Infinity);
  assert.equal(all.length, 200);
  for (const limit of [0, 1, 2, 5, 33]) assert.deepEqual(many.search("parcel", limit), all.slice(0, limit));
});
