// What holds for every model API. Each has a `sample.test.ts` in its folder: one request, and its reply in both forms.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { brainOf } from "../mock/model/brain.ts";
import { MemoryState } from "../store/memory-state.ts";
import { ARGS, schema } from "../tests/support/wire-sample.ts";
import { decodeRound } from "./decode.ts";
import { WIRES } from "./wires.ts";

const SAMPLES = [];
for (const { name, isDirectory } of Deno.readDirSync(import.meta.dirname)) {
  const files = isDirectory ? [...Deno.readDirSync(`${import.meta.dirname}/${name}`)] : [];
  if (!files.some((file) => file.name === "sample.test.ts")) continue;
  const { sample } = await import(`./${name}/sample.test.ts`);
  const wire = Object.values(await import(`./${name}/wire.ts`)).find((one) => WIRES.includes(one));
  SAMPLES.push({ ...sample, wire });
}

Deno.test("every wire has a sample", () => {
  assert.deepEqual(SAMPLES.map(({ wire }) => wire.name).sort(), WIRES.map(({ name }) => name).sort());
});

const decode = (path: string, request: unknown, body: string) =>
  decodeRound({
    request: { method: "POST", url: `http://model${path}`, body: JSON.stringify(request) },
    response: { status: 200, body },
  });

for (const { wire: { name: wire, resultsWithoutIds }, path, request, plain, stream, differs } of SAMPLES) {
  Deno.test(`${wire} gives the common form: plain, streamed, with CRLF and a BOM, and on any path`, () => {
    const ids = !resultsWithoutIds;
    const call = (id: string) => ({ id: ids ? id : undefined, name: "find", arguments: ARGS });
    const expected = JSON.parse(JSON.stringify({
      wire,
      model: "m",
      stream: false,
      structured: true,
      tools: [{ name: "find", description: "Finds.", parameters: schema }],
      toolChoice: { name: "find" },
      messages: [
        { role: "system", text: "Be brief.", media: 0, calls: [] },
        { role: "user", text: "Hi", media: 1, calls: [] },
        { role: "assistant", text: "", media: 0, calls: [call("c0")] },
        { role: "tool", text: "[]", media: 0, calls: [], ...ids ? { callId: "c0" } : { toolName: "find" } },
      ],
      reply: {
        id: ids ? "r1" : undefined,
        text: "On it.",
        reasoning: "",
        media: false,
        calls: [call("c1")],
        finish: "tool_calls",
        usage: { input: 30, output: 5 },
        oddities: [],
      },
      ...differs,
    }));
    for (const body of [JSON.stringify(plain, null, 2), stream, `\ufeff${stream.replaceAll("\n", "\r\n")}`]) {
      for (const at of [path, "/gateway"]) {
        assert.deepEqual(JSON.parse(JSON.stringify(decode(at, request, body))), expected);
      }
    }
  });

  Deno.test(`${wire} reports a stream torn at any point as unfinished, and keeps what came`, () => {
    for (let length = 6; length < stream.trimEnd().length; length++) {
      const reply = decode(path, request, stream.slice(0, length))!.reply!;
      assert.ok(reply.oddities.includes("unfinished_stream") && !reply.finish, `at ${length}`);
      assert.ok(
        "On it.".startsWith(reply.text) && ARGS.startsWith(reply.calls[0]?.arguments.replace("{}", "") ?? ""),
      );
    }
  });
}

for (const { wire, path, request } of SAMPLES) {
  const { name, edits } = wire;
  const read = (body) => wire.decodeRequest(body, { method: "POST", url: `http://model${path}` });
  const before = read(request);

  Deno.test(`${name} changes the user's words and media, and nothing else`, () => {
    const changed = wire.mapUserText(request, (text) => `<${text}>`);
    assert.doesNotMatch(JSON.stringify(changed), /"Hi"|"u"/);
    const messages = before.messages.map((one) => one.role === "user" ? { ...one, text: "<Hi>" } : one);
    assert.deepEqual(read(changed), { ...before, messages });
  });

  Deno.test(`${name} edits a request's tools, system prompt and choice, one at a time`, () => {
    assert.deepEqual(read(edits.mapTools(request, (tool) => tool)), before);
    assert.deepEqual(
      read(edits.mapTools(request, () => undefined)).tools.filter(({ name }) => name === "find"),
      [],
    );
    const parameters = { type: "object" };
    assert.deepEqual(read(edits.mapTools(request, (tool) => ({ ...tool, parameters }))), {
      ...before,
      tools: before.tools.map((tool) => ({ ...tool, parameters })),
    });
    assert.deepEqual(read(edits.withoutSystemPrompt(request)), {
      ...before,
      messages: before.messages.slice(1),
    });
    assert.deepEqual(read(edits.withoutHostedTools(request).body).tools, before.tools);
    if (edits.forceCall) {
      assert.deepEqual(read(edits.forceCall(request).body), { ...before, toolChoice: "required" });
    }
  });
}

const TOOL = { name: "find", description: "Finds.", parameters: schema };
const DRAFTS = [
  { text: "Yes: 横浜 is in Kanagawa, as the table says.", calls: [], finish: "stop" },
  { text: "It is in", calls: [], finish: "length" },
  {
    text: "On it.",
    calls: [{ id: "call_1", name: "find", arguments: ARGS }, { id: "call_2", name: "find", arguments: "{}" }],
    finish: "tool_calls",
  },
];
const said = ({ text, calls, finish }) => [text, calls.map((call) => [call.name, call.arguments]), finish];

/** The wire's own mock, with a brain that always gives one draft. */
async function serve(wire, path, body, draft) {
  const url = new URL(`http://model${path}`);
  const route = (await wire.mock.load()).routes.find((one) =>
    one.method === "POST" && one.path.test(url.pathname)
  );
  const brain = { ...brainOf({ name: "m", state: new MemoryState() }, wire), reply: () => draft };
  const params = route.path.exec(url.pathname).slice(1);
  const served = await route.serve({
    url: url.href,
    headers: new Headers(wire.address?.headers("key")),
    params,
    body,
  }, brain);
  return [served.body].flat().join("");
}

for (const wire of WIRES.filter(({ mock, client }) => mock && client)) {
  for (const stream of [false, true]) {
    Deno.test(`${wire.name} decodes what it encodes and renders, ${stream ? "streamed" : "plain"}`, async () => {
      const client = await wire.client();
      const path = wire.address.path("/v1", { model: "m", stream });
      const messages = [{ role: "system", content: "Be brief." }, { role: "user", content: "Hi" }];
      const body = JSON.parse(JSON.stringify(client.encodeRequest({ messages, tools: [TOOL], stream }, "m")));
      for (const draft of DRAFTS) {
        const text = await serve(wire, path, body, draft);
        const round = decode(path, body, text);
        assert.deepEqual([round.wire, round.model, round.stream], [wire.name, "m", stream]);
        assert.partialDeepStrictEqual(round.tools, [TOOL]);
        assert.deepEqual(round.messages.map(({ role, text }) => ({ role, content: text })), messages);
        assert.deepEqual([said(round.reply), round.reply.oddities], [said(draft), []]);
        assert.deepEqual(said(client.readReply(text, stream)), said(draft));
      }
    });
  }
}

Deno.test("no decoder throws, whichever values of a sample are replaced", () => {
  const damage = (value: unknown, junk: unknown[], pick: () => number): unknown => {
    if (pick() % 9 === 0) return junk[pick() % junk.length];
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => damage(item, junk, pick));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, damage(item, junk, pick)]));
  };
  const junk = fc.array(fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(
      fc.constantFrom(...SAMPLES),
      junk,
      fc.array(fc.nat(), { minLength: 37 }),
      (sample, junk, picks) => {
        let next = 0;
        const spoil = (value: unknown) => damage(value, junk, () => picks[next++ % picks.length]!);
        const stream = sample.stream.replace(/\{.*\}/g, (line) => JSON.stringify(spoil(JSON.parse(line))));
        for (const body of [stream, JSON.stringify(spoil(sample.plain))]) {
          decode("/gateway", spoil(sample.request), body);
          const round = decode(sample.path, spoil(sample.request), body)!;
          const calls = [...round.reply?.calls ?? [], ...round.messages.flatMap(({ calls }) => calls)];
          assert.ok(
            calls.every((call) => typeof call.name === "string" && typeof call.arguments === "string"),
          );
          assert.ok(round.messages.every(({ text }) => typeof text === "string"));
        }
      },
    ),
    { seed: 4, numRuns: 2000 },
  );
});
