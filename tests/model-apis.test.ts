// What holds for each API that the lab speaks: `--api`, the token, and the way through a tap.
import assert from "node:assert/strict";
import { openModels } from "../cli/eval/models.ts";
import { readModelFlags } from "../cli/model-flags.ts";
import { diagnoseEntries } from "../diagnosis/diagnoser.ts";
import { mockModel } from "../experiments/eval/lab.ts";
import { failureIn } from "../experiments/retest/failure.ts";
import { planFor, retest } from "../experiments/retest/retest.ts";
import { translate } from "../experiments/retest/translate.ts";
import { ChatClient } from "../mock/chat/client.ts";
import { completerFor } from "../mock/server/llm/model.ts";
import { createHandler, sendViaChat, startLab } from "../mod.ts";
import { chooseWire } from "../wires/client/apis.ts";
import { openModel } from "../wires/client/model.ts";
import { decodeRound } from "../wires/decode.ts";
import { sdkUrls } from "../wires/sdk-urls.ts";
import { DEFAULT_WIRE, WIRES } from "../wires/wires.ts";
import { YOKOHAMA } from "./support/model.ts";
import { jsonLines, runCli, tempDir } from "./support/process.ts";
import { tapOf } from "./support/tap.ts";

const SPOKEN = WIRES.filter(({ flag }) => flag);
const HELLO = { messages: [{ role: "user", content: "Hello" }] };
const wholeUrl = (origin, { address }) => origin + address.path("/v1", { model: "lab-model", stream: false });
const apisIn = (rows) => [...new Set(rows.flatMap((row) => decodeRound(row)?.wire ?? []))];

async function turnOn(lab, wire, options = {}, name = undefined) {
  const model = await openModel({ url: "http://localhost", fetch: lab, wire, name });
  await using client = await ChatClient.connect({ url: new URL("http://localhost/mcp") }, { fetch: lab });
  return await client.turn({ prompt: YOKOHAMA, model, ...options });
}

async function diagnosed(rows) {
  const entries = rows.map((row, at) => ({ row, source: "t", position: at + 1 }));
  return (await Array.fromAsync(diagnoseEntries(entries)))[0];
}

for (const wire of SPOKEN) {
  const { flag, address } = wire;

  Deno.test(`on ${flag} the lab's client runs a turn that passes, plain and streamed`, async () => {
    await using lab = await createHandler();
    for (const stream of [false, true]) {
      const turn = await turnOn(lab, wire, {
        stream,
        system: "Be brief.",
        params: { temperature: 0, seed: 1 },
      });
      assert.deepEqual([turn.model, turn.findings, apisIn(turn.rows)], ["lab-model", [], [wire.name]]);
      assert.match(turn.answer, /14109/);
      assert.equal((await diagnosed(turn.rows)).diagnosis.verdict, "PASS");
      assert.deepEqual((await turnOn(lab, wire, { stream, history: turn.messages })).findings, []);
    }
  });

  Deno.test(`a whole URL implies ${flag}, whose key comes from its own variable`, () => {
    assert.equal(chooseWire(undefined, wholeUrl("http://model", wire)), wire);
    const other = SPOKEN.find((one) => one !== wire);
    assert.throws(() => chooseWire(other.flag, wholeUrl("http://model", wire)), /ends in the path of/);
    const { get } = Deno.env;
    Deno.env.get = (name) => `from ${name}`;
    try {
      const { apiKey } = readModelFlags({ model: "http://model", api: flag, timeout: 1 });
      assert.equal(apiKey, `from ${address.keyVariable}`);
      Deno.env.get = (name) => name === address.keyVariable ? undefined : name;
      assert.equal(
        readModelFlags({ model: "http://model", api: flag, timeout: 1 }).apiKey,
        address.fallbackVariable,
      );
    } finally {
      Deno.env.get = get;
    }
  });

  Deno.test(`on ${flag} a lab and a tap take the token as the key, and refuse another in its shape`, async () => {
    await using lab = await startLab({ token: "own-7", quiet: true });
    await using tap = await tapOf({ model: `${lab.url}/scope/a/v1`, token: "own-7" });
    const { renderError } = await wire.mock.load();
    const shape = (body) => JSON.stringify(JSON.parse(body), (_, one) => Object(one) === one ? one : 0);
    const refusal = renderError({ status: 401, message: "No", param: null, code: "invalid_api_key" });
    for (const url of [`${lab.url}/scope/a`, `${tap.url}/scope/a`]) {
      const complete = completerFor({ url, api: flag, apiKey: "own-7" });
      assert.match(await complete(HELLO.messages, new AbortController().signal), /plain reply/);
      const response = await fetch(wholeUrl(url, wire), {
        method: "POST",
        headers: address.headers("other"),
      });
      assert.deepEqual([response.status, shape(await response.text())], [
        refusal.status,
        shape(refusal.body),
      ]);
    }
    const headers = { "x-lab-token": "own-7" };
    const rows = jsonLines(await (await fetch(`${lab.url}/scope/a/_lab/trace`, { headers })).text());
    assert.equal(rows.filter((row) => decodeRound(row)?.reply?.text).length, 2);
    assert.doesNotMatch(JSON.stringify([rows, tap.rows]), /own-7/);
  });

  Deno.test(`a failure from any API is retested on ${flag}`, async () => {
    await using lab = await createHandler();
    for (const captured of SPOKEN) {
      const { rows } = await turnOn(lab, captured, {}, "lab-model:empty-answer");
      const failure = await translate(await failureIn(await diagnosed(rows)), wire);
      const endpoint = { url: "http://localhost", keyFor: () => undefined, timeoutMs: 20_000, fetch: lab };
      const result = await retest(planFor(failure, 1), endpoint);
      assert.deepEqual([result.wire, result.baseline.reproduced], [wire.name, 1], captured.flag);
      const cured = await retest(planFor(failure, 1), { ...endpoint, name: "lab-model" });
      assert.equal(cured.baseline.passed, 1, captured.flag);
    }
  });

  if (wire === DEFAULT_WIRE) continue;
  Deno.test(`on ${flag} the advice names that API and its variable`, async () => {
    const ask = async (response) =>
      (await openModel({ url: "http://model", wire, name: "m", fetch: () => Promise.resolve(response) }))
        .complete(HELLO);
    await assert.rejects(ask(new Response("<html>")), { message: new RegExp(`of the ${wire.title} API`) });
    await assert.rejects(ask(new Response("", { status: 401 })), {
      message: new RegExp(address.keyVariable),
    });
  });
}

Deno.test("signed thinking goes back to its provider, and never out on Chat Completions", async () => {
  await using lab = await createHandler();
  const params = { thinking: { type: "enabled", budget_tokens: 5000 } };
  const turn = await turnOn(lab, chooseWire("messages"), { params });
  assert.deepEqual(turn.findings, []);
  assert.match(JSON.stringify(turn.messages), /signature/);
  const { rows } = await sendViaChat({ lab, prompt: "Hello", history: turn.messages });
  assert.doesNotMatch(JSON.stringify(rows), /signature|native/);
});

Deno.test("a request with an image is not written for another API", async () => {
  await using lab = await createHandler();
  const failure = await failureIn(
    await diagnosed((await turnOn(lab, DEFAULT_WIRE, {}, "lab-model:empty-answer")).rows),
  );
  failure.step.exchange.round.messages[0].media = 1;
  assert.match(await translate(failure, chooseWire("messages")), /cannot be written for .*images/);
});

Deno.test("each model of a suite has its own API, and --api is never ignored", async () => {
  const suite = {
    models: SPOKEN.map(({ flag }) => ({ api: flag, label: flag })),
    error: (_, problem) => new Error(problem),
  };
  const lines = await openModels({ timeout: 20 }, suite, { mock: mockModel(), retries: 0 });
  for (const [{ label }, { model }] of lines) {
    const seen = [];
    await model.complete(HELLO, { watcher: { lingering: (one) => seen.push(one), finished() {} } });
    assert.deepEqual(apisIn(seen), [chooseWire(label).name]);
  }
  await assert.rejects(openModels({ api: "chat", timeout: 1 }, suite, {}), /--api would do nothing/);
});

Deno.test("--api reaches the in-process mock from chat, and needs --retest in why", async () => {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  assert.equal((await runCli(["chat", YOKOHAMA, "--api", "messages", "--log", log])).code, 0);
  assert.deepEqual(apisIn(jsonLines(Deno.readTextFileSync(log))), ["messages"]);
  assert.match((await runCli(["why", log, "--api", "messages"])).stderr, /--api needs --retest/);
});

Deno.test("each SDK's base URL is the same whether the model's has a version, none or a whole path", () => {
  for (const path of ["/gw", "/gw/v1", "/gw/v1/messages", "/gw/v1/chat/completions"]) {
    assert.partialDeepStrictEqual(sdkUrls("http://tap", path), {
      OPENAI_BASE_URL: "http://tap/gw/v1",
      ANTHROPIC_BASE_URL: "http://tap/gw",
    });
  }
  assert.equal(sdkUrls("http://tap", "/v1beta/openai").OPENAI_BASE_URL, "http://tap/v1beta/openai");
});
