import assert from "node:assert/strict";
import { tempDir } from "../../tests/support/process.ts";
import { inventoryCatalog } from "./catalog.ts";

async function call({ tools }, name, args = {}) {
  const tool = tools.find(({ definition }) => definition.name === name);
  const parsed = await tool.parse(args);
  if (parsed.problems) return parsed.problems[0];
  const result = await tool.call(parsed.value);
  return result.structuredContent ?? result.content[0].text;
}

Deno.test("the built-in inventory has 250 distinct read-only tools that answer from its data", async () => {
  const catalog = await inventoryCatalog();
  const definitions = catalog.tools.map(({ definition }) => definition);
  for (const field of ["name", "description"]) {
    assert.equal(new Set(definitions.map((one) => one[field])).size, 250);
  }
  assert.ok(definitions.every(({ annotations }) => annotations.readOnlyHint));
  assert.deepEqual(await call(catalog, "count_invoices", { status: "paid" }), { count: 2 });
  assert.equal((await call(catalog, "get_invoice", { id: "INV-102" })).status, "overdue");
  assert.match(await call(catalog, "get_invoice", { id: "INV-9" }), /No invoice has the id "INV-9"/);
});

Deno.test("a user's inventory gives five tools a family, typed by its data", async () => {
  using dir = tempDir();
  const catalog = await inventoryCatalog(dir.write(
    "shelf.yaml",
    `families:
  stories:
    key: number
    filters: [genre, lent]
    records:
      - { number: 1, title: 銀河鉄道の夜, genre: fantasy, lent: true, pages: 100 }
      - { number: 2, title: Night Flight, genre: travel, lent: false, pages: 50, tags: [Aviation] }
      - { number: 3, title: Night Train, genre: travel }
  boxes: { records: [] }`,
  ));
  assert.deepEqual(
    catalog.tools.slice(0, 7).map(({ definition }) => definition.name).join(" "),
    "list_stories get_story search_stories count_stories summarize_stories list_boxes get_box",
  );
  const numbers = async (name, args) => (await call(catalog, name, args)).records.map(({ number }) => number);
  assert.deepEqual(await numbers("list_stories", { genre: "travel", offset: 1 }), [3]);
  assert.deepEqual(await numbers("list_stories", { lent: false }), [2]);
  assert.deepEqual(await numbers("search_stories", { query: "night aviation" }), [2]);
  assert.deepEqual(await numbers("search_stories", { query: "鉄道" }), [1]);
  assert.match(await call(catalog, "get_story", { number: "one" }), /expected integer/);
  assert.deepEqual(await call(catalog, "summarize_stories", { field: "pages" }), {
    field: "pages",
    count: 2,
    sum: 150,
    average: 75,
    min: 50,
    max: 100,
  });
  const { commonest } = await call(catalog, "summarize_stories", { field: "genre" });
  assert.deepEqual(commonest, [{ value: "travel", count: 2 }, { value: "fantasy", count: 1 }]);
  assert.deepEqual(await call(catalog, "count_boxes"), { count: 0 });
});

Deno.test("a faulty inventory is refused with the place and the cause", async () => {
  using dir = tempDir();
  const faulty = [
    [[], /expected an object with "families"/],
    [{ families: {} }, /0 families/],
    [{ format: 2, families: {} }, /format 1/],
    [{ families: { "two words": { records: [] } } }, /cannot name a tool/],
    [{ families: { books: { record: [] } } }, /Did you mean "records"/],
    [{ families: { books: { records: [{ isbn: 1 }] } } }, /records\[0\]\.id is missing/],
    [{ families: { books: { records: [{ id: 1 }, { id: "1" }] } } }, /already used at .*:6:/],
    [{ families: { books: { filters: ["idd"], records: [{ id: 1 }] } } }, /Did you mean "id"/],
    [{ families: { books: { filters: ["a"], records: [{ id: 1, a: [] }] } } }, /is a filter/],
    [{ families: { books: { records: [] }, book: { records: [] } } }, /both have get_book/],
  ];
  for (const [content, cause] of faulty) {
    const message = new RegExp(`a\\.json:\\d+:\\d+: .*${cause.source}`);
    await assert.rejects(inventoryCatalog(dir.write("a.json", content)), { name: "UserError", message });
  }
});
