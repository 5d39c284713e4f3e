import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import * as fc from "fast-check";
import * as z from "zod";
import { compareSchemas } from "./compare.ts";
import { gapsBetween } from "./gaps.ts";
import { termOf } from "./terms.ts";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const [text, integer] = [{ type: "string" }, { type: "integer" }];

async function changes(older, newer, role = "input") {
  return (await compareSchemas(older, newer, role)).map(({ level, path, message }) =>
    `${level} ${path} ${message}`
  );
}

Deno.test("what narrows breaks an input and not an output, and the other way round", async () => {
  const tagged = (...tags) => ({
    oneOf: tags.map((tag) => object({ t: { const: tag } }, { required: ["t"] })),
  });
  for (
    const [wide, narrow, words] of [
      [{ type: "number" }, integer, /type: number → integer/],
      [{ anyOf: [text, { type: "null" }] }, text, /type: .*null.* → string/],
      [{ enum: ["a", "b"] }, { const: "a" }, /can no longer be "b"/],
      [text, { enum: ["a"] }, /any string → "a"/],
      [{ ...integer, minimum: 0 }, { ...integer, exclusiveMinimum: 0 }, /minimum: 0 → 1/],
      [text, { ...text, maxLength: 3 }, /maxLength: none → 3/],
      [text, { ...text, pattern: "^[a-z]+$" }, /pattern.*such as/],
      [{ ...text, pattern: "^[a-z]{2,9}$" }, { ...text, pattern: "^[a-z]{2}$" }, /pattern/],
      [{ type: "array", items: object({ a: text }) }, {
        type: "array",
        items: object({ a: text }, { required: ["a"] }),
      }, /\.x\[\]\.a is now required/],
      [
        object({}, { additionalProperties: { type: "number" } }),
        object({}, { additionalProperties: integer }),
        /\.x\.\* type/,
      ],
      [tagged("a", "b", "c"), tagged("b", "a"), /variant \{"t":"c"\}/],
    ]
  ) {
    const [loose, tight] = [wide, narrow].map((x) => object({ x: { $ref: "#/$defs/x" } }, { $defs: { x } }));
    const breaks = async (...args) => (await changes(...args)).filter((line) => line.startsWith("breaking"));
    assert.match((await breaks(loose, tight)).join(), words);
    assert.deepEqual(await breaks(tight, loose), []);
    assert.deepEqual(await breaks(loose, tight, "output"), []);
    assert.equal((await breaks(tight, loose, "output")).length, 1, String(words));
  }
});

Deno.test("a lost member breaks both ways, and a new one only as a required argument", async () => {
  const [one, two] = [object({ a: text }), object({ a: text, b: text })];
  const both = { ...two, required: ["b"] };
  for (const role of ["input", "output"]) {
    assert.deepEqual(await changes(both, one, role), ["breaking .b is gone"]);
    assert.deepEqual(await changes(one, two, role), ["compatible .b is new"]);
  }
  assert.deepEqual(await changes(one, both), ["breaking .b is new, and required"]);
  assert.deepEqual(await changes(one, both, "output"), ["compatible .b is new"]);
  assert.deepEqual(await changes(one, { ...one, additionalProperties: false }), [
    "breaking  no longer takes further members",
  ]);
});

Deno.test("schemas that are only written differently are no change", async () => {
  const zod3 = object({
    n: { type: "integer", exclusiveMinimum: 0 },
    mail: { type: "string", format: "email" },
    note: { type: ["string", "null"] },
    again: { $ref: "#/properties/note" },
    tags: { type: "object", additionalProperties: text },
    kind: { type: "string", enum: ["b", "a"] },
  }, { required: ["n", "mail", "note", "again", "tags", "kind"], additionalProperties: false });
  const note = z.string().nullable();
  const zod4 = z.object({
    kind: z.union([z.literal("a"), z.literal("b")]),
    n: z.int().min(1),
    mail: z.email(),
    note,
    again: note,
    tags: z.record(z.string(), z.string()),
  });
  assert.deepEqual(await changes(zod3, z.toJSONSchema(zod4, { io: "input" })), []);
  assert.deepEqual(await changes(zod3, z.toJSONSchema(zod4), "output"), []);
  const tree = (name, leaf) => ({
    $ref: `#/$defs/${name}`,
    $defs: {
      [name]: object({ leaf, kids: { type: "array", items: { $ref: `#/$defs/${name}` } } }, { title: name }),
    },
  });
  const pydantic = { anyOf: [text, { type: "null" }], default: null, title: "Leaf" };
  assert.deepEqual(await changes(tree("A", pydantic), tree("B", { ...text, nullable: true })), []);
  assert.deepEqual(await changes(tree("A", pydantic), tree("B", text)), [
    "breaking .leaf type: null or string → string",
  ]);
});

Deno.test("what cannot be decided is said, and never called safe", async () => {
  for (
    const [older, newer] of [
      [{ ...text, pattern: "^a+$" }, { ...text, pattern: "^aa*$" }],
      [{ $ref: "https://example.test/a" }, { $ref: "https://example.test/b" }],
      [text, { ...text, not: { const: "a rare word" } }],
      [{ ...integer, default: 1 }, { ...integer, default: 2 }],
      [{ $ref: "#/properties/x" }, { allOf: [{ $ref: "#/properties/x" }], ...text }],
    ]
  ) {
    const found = await changes(object({ x: older }), object({ x: newer }));
    assert.ok(found.length > 0 && found.every((line) => line.startsWith("undecided")), found.join());
  }
});

Deno.test("a value that Ajv took and now refuses is always reported", async () => {
  const small = fc.integer({ min: 0, max: 3 });
  const name = fc.constantFrom("a", "b");
  const scalar = fc.constantFrom(null, true, -1, 0, 0.5, 1, 2, 3, "", "a", "b", "ab", "abc");
  const type = fc.constantFrom("string", "number", "integer", "boolean", "null", "array", "object");
  const one = (keywords, value) => fc.tuple(fc.constantFrom(...keywords.split(" ")), value);
  const { keyword, schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.record({ type }),
      ...Array(3).fill(fc.array(tie("keyword"), { maxLength: 3 }).map(Object.fromEntries)),
    ),
    inner: fc.oneof(tie("schema"), tie("schema"), fc.constantFrom(false, { $ref: "#" })),
    keyword: fc.oneof(
      one("type", fc.uniqueArray(type, { minLength: 1, maxLength: 3 })),
      one("enum", fc.uniqueArray(scalar, { minLength: 1, maxLength: 4 })),
      one(
        "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties",
        small,
      ),
      fc.constantFrom(["pattern", "^a"], ["pattern", "b$"], ["multipleOf", 2], ["uniqueItems", true], [
        "dependentRequired",
        { a: ["b"] },
      ]),
      one("required", fc.uniqueArray(name)),
      one("properties properties patternProperties", fc.dictionary(name, tie("inner"))),
      one("items additionalProperties", tie("inner")),
      one("not contains propertyNames", tie("schema")),
      one("anyOf anyOf oneOf allOf prefixItems", fc.array(tie("schema"), { minLength: 1, maxLength: 3 })),
    ),
  }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b", "c", "ab"), tie("value"), { noNullPrototype: true }),
    ),
  }));
  const values = await fc.sample(value, { seed: 1, numRuns: 400 });
  const ajv = new Ajv2020({ strict: false, validateSchema: false, meta: false });
  // Ajv's own code throws on a few of these schemas, and then gives no verdict.
  function verdictOf(schema) {
    const validate = ajv.compile(schema);
    return (one) => {
      try {
        return validate(one);
      } catch {
        return undefined;
      }
    };
  }
  const runs = Number(Deno.env.get("COMPARE_RUNS") ?? 40);
  let refusals = 0;
  await fc.assert(
    fc.asyncProperty(schema, keyword, keyword, async (base, was, is) => {
      const pair = [was, is].map(([key, setting]) => JSON.parse(JSON.stringify({ ...base, [key]: setting })));
      for (const [older, newer] of [pair, pair.toReversed()]) {
        const [took, takes] = [older, newer].map(verdictOf);
        if (!values.some((one) => took(one) && takes(one) === false)) continue;
        refusals++;
        const gaps = gapsBetween(termOf(older), termOf(newer));
        assert.ok(gaps.length > 0);
        // The one exception: a newly named member, which callers had no reason to send.
        if (gaps.every(({ kind }) => kind === "undeclared")) continue;
        assert.match((await changes(older, newer)).join("\n"), /^(breaking|undecided)/m);
      }
    }),
    { seed: 22, numRuns: runs },
  );
  assert.ok(refusals > runs / 2, `${refusals}`);
});
