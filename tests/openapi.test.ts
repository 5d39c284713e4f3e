import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { loadMock } from "../mock/server/load.ts";
import { ROOT, runCli, spawnLab, tempDir } from "./support/process.ts";
import { replay, textOf } from "./support/record.ts";

const SPEC = `${ROOT}fixtures/openapi/plants.yaml`;

function api(handler) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  return Object.assign(server, { baseUrl: `http://127.0.0.1:${server.addr.port}/api/` });
}

Deno.test("GET operations become tools with the spec's digest, and what is left out is named", async () => {
  const { mock, warnings } = await loadMock([SPEC]);
  const tools = mock.tools.map(({ definition }) => definition);
  assert.deepEqual(tools.map(({ name }) => name), [
    "listPlants",
    "getPlant",
    "get_plants_id_family",
    "listPlants_2",
  ]);
  assert.deepEqual(tools[0].inputSchema.properties, {
    limit: { type: "integer", exclusiveMinimum: 0 },
    light: { type: ["string", "null"], enum: ["sun", "shade", null] },
    tag: { type: "array", items: { type: "string" } },
    ids: { type: "array", items: { type: "integer" } },
  });
  assert.deepEqual(tools[1].inputSchema.required, ["id"]);
  assert.equal(
    tools[0]._meta.openapi.sha256,
    createHash("sha256").update(Deno.readFileSync(SPEC)).digest("hex"),
  );
  const expected = [
    /plants.yaml:7:.*"filter".*deepObject/,
    /\/orders is left out.*"X-Tenant".*header/,
    /POST \/plants/,
    /taken/,
  ];
  assert.equal(warnings.length, expected.length);
  expected.forEach((pattern, i) => assert.match(warnings[i], pattern));
});

Deno.test("answers come from the examples, else fit the schema", async () => {
  await using client = await replay({ files: [SPEC] });
  const data = async (name, args) => JSON.parse(textOf(await client.callTool(name, args)));
  assert.deepEqual(await data("listPlants", { light: null }), [{ id: "fern", added: "2026-01-02" }]);
  assert.deepEqual(await data("getPlant", { id: "cactus" }), { id: "cactus" });
  assert.deepEqual(await data("getPlant", { id: "other" }), { id: "fern" });
  const { name, size } = await data("get_plants_id_family", { id: "fern" });
  assert.deepEqual([name, size >= 3 && size <= 9], ["Polypodiaceae", true]);
  assert.match(textOf(await client.callTool("listPlants", { limit: 0 })), /Invalid arguments.*limit/);
});

Deno.test("3.1 type lists and cyclic references load, and no other file is read", async () => {
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  const get = (schema) => ({ get: { parameters: [{ name: "q", in: "query", required: true, schema }] } });
  const schemas = {
    Loop: ref("Loop"),
    Nested: { type: "array", items: ref("Nested") },
    "A/b": { type: ["integer", "null"] },
  };
  const paths = {
    "/a": get({ anyOf: [ref("A~1b"), { const: "all" }] }),
    "/loop": get(ref("Loop")),
    "/nested": get(ref("Nested")),
    "/far": get({ $ref: "other.yaml#/Id" }),
    "/none": get(ref("None")),
  };
  await using client = await replay({ mock: { openapi: "3.1.0", paths, components: { schemas } } });
  assert.deepEqual((await client.listTools()).items.map(({ name }) => name), ["get_a"]);
  for (const [q, isError] of [[1, false], [null, false], ["all", false], ["some", true]]) {
    assert.equal((await client.callTool("get_a", { q })).isError, isError);
  }
});

Deno.test("--base-url sends encoded values, which cannot leave it", async () => {
  const seen = [];
  await using server = api((request) => {
    seen.push(request.url.replace(/^http:\/\/[^/]+/, ""));
    return new Response('{"id": 12345678901234567890}');
  });
  await using client = await replay({ openapi: SPEC, baseUrl: server.baseUrl });
  const result = await client.callTool("listPlants", {
    limit: 2,
    light: null,
    tag: ["a&b=c", "é "],
    ids: [1, 2],
  });
  assert.equal(textOf(result), '{"id": 12345678901234567890}');
  for (const id of ["a/b?c#d", "%2e%2e", "{id}$&"]) await client.callTool("getPlant", { id });
  for (const id of ["..", ".", "", "../admin", "a\\..\\b"]) {
    assert.match(textOf(await client.callTool("getPlant", { id })), /would name another path/);
  }
  assert.deepEqual(seen, [
    "/api/plants?limit=2&tag=a%26b%3Dc&tag=%C3%A9%20&ids=1,2",
    "/api/plants/a%2Fb%3Fc%23d",
    "/api/plants/%252e%252e",
    "/api/plants/%7Bid%7D%24%26",
  ]);
});

Deno.test("a redirect, an error, a large body and a slow API are tool errors", async () => {
  const release = Promise.withResolvers();
  const replies = {
    moved: () => new Response(null, { status: 302, headers: { location: "/api/plants/fine" } }),
    absent: () => new Response("no such plant", { status: 404 }),
    large: () => new Response(new Blob(["x".repeat(1_000_001)]).stream()),
    slow: () => release.promise,
    fine: () => new Response("fine"),
  };
  await using server = api((request) => replies[request.url.split("/").at(-1)]());
  await using client = await replay({ openapi: SPEC, baseUrl: server.baseUrl });
  const expected = { moved: /302.*not followed/, absent: /404: no such plant/, large: /1 MB/, slow: /5 s/ };
  try {
    for (const [id, message] of Object.entries(expected)) {
      const result = await client.callTool("getPlant", { id });
      assert.match(textOf(result), message);
      assert.equal(result.isError, true);
    }
  } finally {
    release.resolve(new Response());
  }
});

Deno.test("a recording of the API answers beside its spec, and refuses other arguments", async () => {
  using dir = tempDir();
  await using server = api(() => Response.json({ id: "real fern" }));
  await using lab = await spawnLab([SPEC, "--base-url", server.baseUrl]);
  await runCli(["call", lab.mcpUrl, "getPlant", "id=fern"]);
  const out = `${dir.path}/recording.yaml`;
  await runCli(["record", `${lab.url}/_lab/trace`, "--out", out]);
  await using client = await replay({ files: [SPEC, out] });
  assert.deepEqual((await client.callTool("getPlant", { id: "fern" })).structuredContent, {
    id: "real fern",
  });
  assert.match(textOf(await client.callTool("getPlant", { id: "cactus" })), /No rule matches/);
});

Deno.test("what cannot be served is refused with its cause", async () => {
  using dir = tempDir();
  const tools = dir.write("tools.json", [{ name: "a" }]);
  const cases = [
    [{ files: [dir.write("old.yaml", 'swagger: "2.0"\npaths: {}')] }, /old.yaml:1:\d+: this is Swagger 2/],
    [{ files: [dir.write("none.yaml", "openapi: 3.0\npaths: {}")] }, /no GET operation/],
    [{ openapi: tools }, /no OpenAPI 3 spec/],
    [{ files: [tools], baseUrl: "http://127.0.0.1:1" }, /no file is one/],
    [{ openapi: SPEC, baseUrl: "http://127.0.0.1.invalid" }, /must be loopback/],
    [{ openapi: SPEC, baseUrl: "localhost:3000" }, /expected a URL/],
  ];
  for (const [options, message] of cases) await assert.rejects(replay(options), message);
});
