// Each limit of the lab, met by a healthy turn through a real tap.
import assert from "node:assert/strict";
import { diagnose } from "../../mod.ts";
import { longRows, longUpstream, sendLongSession } from "../../scripts/bench/long-session.ts";
import { tapOf } from "../support/tap.ts";

const SESSION = { tools: 5, rounds: 3, fileBytes: 300 };
const PADDING = " ".repeat(17 * 2 ** 20);

/** `edit` may change the text of the nth reply on a wire. */
async function throughTap(session, settings, edit = (text, _wire, _n) => text) {
  const answer = longUpstream(session);
  const counts = { mcp: 0, model: 0 };
  await using upstream = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const wire = request.url.endsWith("/mcp") ? "mcp" : "model";
    const response = await answer(request).catch(() => new Response(null, { status: 400 }));
    return new Response(edit(await response.text(), wire, ++counts[wire]) || null, response);
  });
  const origin = `http://127.0.0.1:${upstream.addr.port}`;
  await using tap = await tapOf({ mcp: `${origin}/mcp`, model: origin, ...settings });
  const failure = await sendLongSession(tap.url, session).catch((error) => error);
  return { turns: await diagnose(tap.url), failure };
}

function assertCut(turns, stage, detail) {
  assert.deepEqual(
    turns.map((turn) => [turn.verdict, turn.stage, turn.warnings]),
    [["INCONCLUSIVE", stage, []]],
    JSON.stringify(turns.map((turn) => turn.detail)),
  );
  assert.match(turns[0].detail, detail);
}

Deno.test("a tool's reply past what the tap keeps is no fault of the server", async () => {
  const edit = (text, wire, n) => wire === "mcp" && n === 5 ? `{${PADDING}${text.slice(1)}` : text;
  const { turns, failure } = await throughTap(SESSION, {}, edit);
  assert.equal(failure, undefined);
  assertCut(turns, "execute", /row \d+ is past the 16 Mi characters/);
});

for (const [stream, round, stage] of [[false, 2, "choose"], [true, 1, "choose"], [false, 4, "answer"]]) {
  Deno.test(`a model's reply past that in round ${round}${stream ? ", streamed," : ""} is no fault of the model`, async () => {
    const edit = (text, wire, n) => wire === "model" && n === round ? text.replace("{", `{${PADDING}`) : text;
    const { turns, failure } = await throughTap({ ...SESSION, stream }, {}, edit);
    assert.equal(failure, undefined);
    assertCut(turns, stage, /16 Mi characters/);
  });
}

for (const api of ["chat", "messages", "gemini"]) {
  Deno.test(`a request on ${api} that the tap refuses is no overflow of the model's context`, async () => {
    const session = { ...SESSION, api, screenshotBytes: 600_000 };
    const { turns, failure } = await throughTap(session, { maxModelRequestMb: 1 });
    assert.match(failure.message, /413/);
    assertCut(turns, "deliver", /The lab itself refused/);
    assert.match(turns[0].fix, /--max-model-request-mb/);
  });
}

Deno.test("a call that the tap refuses is not one that the client failed to send", async () => {
  const edit = (text, wire, n) =>
    wire === "model" && n === 2 ? text.replace("part-2", `part-2${"x".repeat(2 ** 20)}`) : text;
  const { turns } = await throughTap(SESSION, { maxRequestMb: 1 }, edit);
  assertCut(turns, "dispatch", /The lab itself refused.*--max-request-mb/);
});

Deno.test("a turn whose head the tap has dropped is one turn, and says so", async () => {
  const { turns } = await throughTap({ ...SESSION, rounds: 40, fileBytes: 1000 }, { traceMb: 0.125 });
  assertCut(turns, "choose", /begins in the middle/);
});

Deno.test("a line of a stdio server past the limit is no crash", async () => {
  const server = `for await (const chunk of Deno.stdin.readable) {
    const { id, method } = JSON.parse(new TextDecoder().decode(chunk));
    const text = method === "tools/call" ? "x".repeat(17 * 2 ** 20) : "";
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text }] } }));
  }`;
  const log = await Deno.makeTempFile();
  const main = new URL("../../main.ts", import.meta.url).pathname;
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", main, "tap", "--log", log, "--", Deno.execPath(), "eval", server],
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "dump", arguments: {} } };
  await ReadableStream.from([`${JSON.stringify(call)}\n`]).pipeThrough(new TextEncoderStream()).pipeTo(
    child.stdin,
  );
  assert.ok((await child.output()).stdout.length > 17 * 2 ** 20);
  assertCut(await diagnose(log), "execute", /limit of the lab: The server sent a line past/);
  await Deno.remove(log);
});

Deno.test("a turn with more calls than may wait unclaimed keeps them all", async () => {
  const [opening, , listing, asking, call, answer] = await longRows({ ...SESSION, rounds: 1 });
  const count = 3010;
  const ids = Array.from({ length: count }, (_, n) => n);
  const reply = JSON.parse(asking.response.body);
  const calls = reply.choices[0].message.tool_calls = ids.map((n) => ({
    id: `call_${n}`,
    type: "function",
    function: { name: "read_file", arguments: `{"path":"${n}"}` },
  }));
  asking.response.body = JSON.stringify(reply);
  const followUp = JSON.parse(answer.request.body);
  const [said, result] = followUp.messages.splice(2);
  followUp.messages.push(
    { ...said, tool_calls: calls },
    ...calls.map(({ id }) => ({ ...result, tool_call_id: id })),
  );
  answer.request.body = JSON.stringify(followUp);
  const sent = ids.map((n) => ({
    ...call,
    id: `sent-${n}`,
    arguments: { path: String(n) },
    debug: { ...call.debug, call_id: `call_${n}`, call_id_source: "meta", source: "chat" },
  }));
  const turns = await diagnose([opening, listing, asking, ...sent, answer]);
  assert.deepEqual(turns.map(({ verdict, calls }) => [verdict, calls.length]), [["PASS", count]]);
});
