// Faults that scripts/hard-use found.
import assert from "node:assert/strict";
import { parseTomlFile } from "../base/toml-file.ts";
import { parseYamlFile } from "../base/yaml-file.ts";
import { jsonSchemaOf } from "../experiments/bfcl/schema.ts";
import { createHandler } from "../mod.ts";
import { changeIn } from "../diagnosis/signs/argument-changes.ts";
import { writtenCalls } from "../diagnosis/signs/written-calls.ts";
import { labCommand, ROOT, tempDir } from "./support/process.ts";
import { writeWhole } from "../base/write-whole.ts";
import { EmbeddingModel } from "../wires/client/embeddings.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };

Deno.test("a request whose body breaks off gets a 400 on every route", async () => {
  await using lab = await createHandler();
  for (const path of ["/mcp", "/v1/chat/completions", "/v1/systemone", "/_lab/rules", "/c"]) {
    const body = new ReadableStream({ pull: (controller) => controller.error(new Error("gone")) });
    const response = await lab(new Request(`http://localhost${path}`, { method: "POST", body }));
    assert.deepEqual([path, response.status], [path, 400]);
    assert.match(await response.text(), /gone/);
  }
});

Deno.test("a Host header that is no host gets a 400", async () => {
  await using lab = await createHandler();
  // Deno.serve builds the URL from the header, unchecked.
  const request = Object.defineProperty(new Request("http://localhost/traces"), "url", {
    value: "http://a%/traces",
  });
  assert.equal((await lab(request)).status, 400);
});

Deno.test("a write to a full device fails, also one in parts", onLinux, async () => {
  await assert.rejects(writeWhole("/dev/full", ["a", "b"]), /Cannot write \/dev\/full: No space left/);
});

Deno.test("a write that fails leaves the earlier file, and no draft", async () => {
  using dir = tempDir();
  const path = dir.write("a.html", "earlier");
  function* parts() {
    yield "a".repeat(100_000);
    throw new Error("no more");
  }
  await assert.rejects(writeWhole(path, parts()), /no more/);
  assert.equal(Deno.readTextFileSync(path), "earlier");
  assert.equal([...Deno.readDirSync(dir.path)].length, 1);
});

Deno.test("deep YAML is refused where it passes the limit, and 200 levels are read", () => {
  for (const level of ["[", "- ", "? "]) {
    assert.throws(
      () => parseYamlFile(level.repeat(100_000), "f.yaml"),
      /f.yaml:1:\d{3}: .*limit of 200 levels/,
    );
  }
  assert.equal(parseYamlFile(`${"- ".repeat(200)}a`, "f.yaml").value.flat(200)[0], "a");
});

Deno.test("a member named toString, or a missing value, is only data", () => {
  assert.deepEqual(jsonSchemaOf({ type: { toString: 1 } }), { type: "string" });
  assert.equal(changeIn(undefined, {}), undefined);
});

Deno.test("a written call is found after a long run of line breaks", () => {
  const text = `${"\n".repeat(60_000)}  {\n"get_issue": {"id": 7}}`;
  assert.equal(writtenCalls(text, (name) => name)[0].name, "get_issue");
});

Deno.test("a command whose stdout is full says so, and exits 2", onLinux, async () => {
  const trace = `${ROOT}fixtures/clients/librechat-healthy.jsonl`;
  for (const words of [["trace", "ls", trace], ["config", "cursor"]]) {
    const command = labCommand(...words);
    const { code, stderr } = await new Deno.Command("sh", {
      args: ["-c", '"$@" >/dev/full', "-", ...command],
    })
      .output();
    assert.equal(code, 2);
    assert.match(new TextDecoder().decode(stderr), /^Cannot write to stdout: No space left/m);
  }
});

Deno.test("a turn whose tool's name is a deep object has its page", async () => {
  await using lab = await createHandler();
  const deep = JSON.parse('{"a":['.repeat(150) + "]}".repeat(150));
  const tools = ["a", deep].map((name) => ({ type: "function", function: { name, parameters: {} } }));
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hi" }], tools });
  await (await lab(new Request("http://localhost/v1/chat/completions", { method: "POST", body }))).text();
  const list = await (await lab(new Request("http://localhost/traces"))).text();
  const page = await lab(new Request(`http://localhost${/href="(\/traces\/[^"?/]+)"/.exec(list)[1]}`));
  assert.equal(page.status, 200, await page.text());
});

Deno.test("embeddings are read where an index is an object with a member toString", async () => {
  const odd = { toString: 1 };
  const fetch = () =>
    Promise.resolve(Response.json({ data: [odd, 1].map((index) => ({ index, embedding: [1] })) }));
  const model = new EmbeddingModel({ url: "http://localhost/v1", name: "m", fetch });
  assert.equal((await model.embed(["a", "b"])).length, 2);
});

Deno.test("a body with no end gets a 413, also on routes that look at a copy of it first", async () => {
  await using lab = await createHandler();
  const piece = new Uint8Array(2 ** 16).fill(0x61);
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(piece) });
  assert.equal((await lab(new Request("http://localhost/api/chat", { method: "POST", body }))).status, 413);
});

Deno.test("deep TOML is refused, in brackets or in dots, and 100 levels are read", () => {
  const texts = (depth) => [`a = ${"[".repeat(depth)}${"]".repeat(depth)}`, `${"a.".repeat(depth)}a = 1`];
  for (const text of texts(300)) assert.throws(() => parseTomlFile(text, "a.toml"), /a.toml: .* 200 levels/);
  for (const text of texts(100)) assert.ok(parseTomlFile(text, "a.toml").value.a);
});
