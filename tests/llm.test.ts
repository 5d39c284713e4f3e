import assert from "node:assert/strict";
import { startLab } from "../mod.ts";
import { runCli, spawnLab } from "./support/process.ts";
import { handshake } from "./support/wire.ts";

const outputSchema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const mock = { tools: [{ name: "create", description: "Makes one.", outputSchema }, { name: "note" }] };

/** A loopback endpoint that speaks both APIs. It gives `replies` in order, and then the last one again. */
function endpoint(...replies) {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.method === "GET") return Response.json({ data: [{ id: "only" }] });
    requests.push({ headers: Object.fromEntries(request.headers), ...await request.json() });
    const text = replies.length > 1 ? replies.shift() : replies[0];
    if (text instanceof Response) return text;
    return Response.json(
      request.url.endsWith("/messages")
        ? { content: [{ type: "text", text }] }
        : { choices: [{ message: { content: text } }] },
    );
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/v1`,
    requests,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

const llmLab = (model, more) => startLab({ mock, strategy: "llm", model, ...more });
const promptOf = (request) => request.messages.find(({ role }) => role === "user").content;

Deno.test("the model sees the schema and its own caller's latest calls", async () => {
  await using model = endpoint('Here it is:\n```json\n{"id": 41}\n```', "Noted.");
  await using lab = await llmLab(model.url);
  const [one, other] = [await handshake(lab.mcpUrl), await handshake(lab.mcpUrl)];
  assert.deepEqual((await one.call("create", { title: "First" })).result.structuredContent, { id: 41 });
  assert.equal((await one.call("note", {})).result.content[0].text, "Noted.");
  await other.call("note", {});
  for (let i = 0; i < 20; i++) await one.call("note", {});
  const prompts = model.requests.map(promptOf);
  assert.match(prompts[0], /Makes one.*"required":\["id"\].*"title":"First"/s);
  assert.match(prompts[1], /create \{"title":"First"\}\n=> \{"id":41\}/);
  assert.doesNotMatch(prompts[2], /First/);
  assert.doesNotMatch(prompts.at(-1), /First/);
});

Deno.test("an answer that breaks the schema is asked for once more, and then is a tool error", async () => {
  await using model = endpoint('{"id": "x"}', '{"id": 1}', "Sorry.", "{}");
  await using lab = await llmLab(model.url);
  const { call } = await handshake(lab.mcpUrl);
  assert.deepEqual((await call("create", {})).result.structuredContent, { id: 1 });
  assert.match(model.requests[1].messages.at(-1).content, /breaks the output schema.*id/);
  const { result } = await call("create", {});
  assert.equal(result.isError, true);
  assert.match(result.content[0].text, /create, in two attempts.*id/);
  assert.equal(model.requests.length, 4);
});

Deno.test("saved answers are added to the file, and replay as fixtures", async () => {
  const dir = await Deno.makeTempDir();
  const file = `${dir}/saved.json`;
  await Deno.writeTextFile(file, '\uFEFF// kept\r\n{"sequence": []}\r\n');
  await using model = endpoint('{"id": 1}', '{"id": 2}', '{"id": 3}');
  async function results(options) {
    await using lab = await startLab({ mock, ...options });
    const { call } = await handshake(lab.mcpUrl);
    return await Promise.all([1, 2, 3].map(async (n) => (await call("create", { n })).result));
  }
  const made = await results({ strategy: "llm", model: model.url, saveFixtures: file });
  assert.deepEqual(await results({ fixtures: file }), made);
  assert.match(await Deno.readTextFile(file), /^\/\/ kept/);
  await Deno.writeTextFile(file, '{"tools": []}');
  await assert.rejects(llmLab(model.url, { saveFixtures: file }), /Name a new file/);
  assert.equal(await Deno.readTextFile(file), '{"tools": []}');
  await Deno.remove(dir, { recursive: true });
});

const TRACKER = "examples/testing/tracker.yaml";

Deno.test("each API gets its own provider's key, and a refusal does not repeat it", async () => {
  const env = { ANTHROPIC_API_KEY: "anthropic-key", OPENAI_API_KEY: "openai-key", MOCK_STRATEGY: "llm" };
  const dir = await Deno.makeTempDir();
  await Deno.writeTextFile(`${dir}/m.json`, JSON.stringify(mock));
  for (const [path, key, name] of [["/messages", "anthropic-key", /^claude/], ["", "openai-key", /^only$/]]) {
    const refusal = Response.json({ error: { message: `Bad key ${key}` } }, { status: 401 });
    await using model = endpoint('{"id": 1}', refusal);
    await using lab = await spawnLab([`${dir}/m.json`, "--model", model.url + path], { env });
    const { call } = await handshake(lab.mcpUrl);
    assert.deepEqual((await call("create", {})).result.structuredContent, { id: 1 });
    assert.deepEqual(JSON.stringify(model.requests[0].headers).match(/(anthropic|openai)-key/g), [key]);
    assert.match(model.requests[0].model, name);
    const { text } = (await call("create", {})).result.content[0];
    assert.match(text, /HTTP 401/);
    assert.ok(!text.includes(key));
  }
  await Deno.remove(dir, { recursive: true });
});

Deno.test("settings that cannot work are refused at the start", async () => {
  const { code, stderr } = await runCli(["serve", TRACKER, "--strategy", "llm"], {
    env: { ANTHROPIC_API_KEY: "" },
  });
  assert.equal(code, 2);
  assert.match(stderr, /--model URL.*ANTHROPIC_API_KEY/);
  await assert.rejects(llmLab("llama3"), /not an http.*--llm-model/);
  await assert.rejects(startLab({ mock, saveFixtures: "x.json" }), /needs --strategy llm/);
});
