import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { SpanStatusCode } from "@opentelemetry/api";
import { diagnoseEntries, numbered } from "../diagnosis/diagnoser.ts";
import { TurnExporter } from "../diagnosis/otel/exporter.ts";
import { SpanMaker } from "../diagnosis/otel/spans.ts";
import { longRows } from "../scripts/bench/long-session.ts";
import { readTraces } from "../trace/read/read-trace.ts";
import { collectorThat } from "./support/collector.ts";
import { ROOT } from "./support/process.ts";
import { FIND, Scene, text } from "./support/scene.ts";

const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const parent = (span, trace = TRACE) => `00-${trace}-${span.repeat(16)}-01`;
const turnsOf = (rows) => Array.fromAsync(diagnoseEntries(numbered(rows)));
const idsOf = (spans) => spans.map((span) => `${span.spanContext().traceId}-${span.spanContext().spanId}`);
const named = (spans, name) => spans.find((span) => span.name === name);

async function spansOf(rows, options = {}) {
  const maker = new SpanMaker(options);
  return (await turnsOf(rows)).flatMap((turn) => [...maker.spansOf(turn)]);
}

function parcel({ headers = {}, _meta, reply = text("Shelf OSLO7"), told = "Shelf OSLO7" } = {}) {
  const scene = new Scene();
  const server = scene.server("http").open();
  scene.modelCalls(undefined, { headers });
  server.ask("tools/call", { name: FIND.name, arguments: { code: "KX41" }, _meta }, reply);
  scene.modelAnswers(told);
  return scene.rows;
}

Deno.test("a turn is one tree of spans, named by the GenAI and MCP conventions", async () => {
  const spans = await spansOf(parcel());
  const root = spans.at(-1);
  assert.deepEqual(spans.map(({ name }) => name), [
    "initialize",
    "tools/list",
    "chat m",
    "tools/call find_parcel",
    "chat m",
    "invoke_agent",
  ]);
  for (const span of spans.slice(0, -1)) assert.deepEqual(span.parentSpanContext, root.spanContext());
  assert.deepEqual([root.parentSpanContext, root.status.code], [undefined, SpanStatusCode.OK]);
  assert.equal(root.attributes["toolcall_lab.verdict"], "PASS");
  assert.deepEqual(root.duration, [0, 32_000_000]);
  assert.deepEqual(spans[2].attributes, {
    "server.address": "model.test",
    "server.port": 80,
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "m",
    "gen_ai.response.finish_reasons": ["tool_call"],
  });
  assert.deepEqual(spans[3].attributes, {
    "server.address": "post.test",
    "server.port": 80,
    "mcp.method.name": "tools/call",
    "mcp.session.id": "post",
    "network.transport": "tcp",
    "network.protocol.name": "http",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "find_parcel",
    "gen_ai.tool.call.id": "call_1",
    "jsonrpc.request.id": "3",
  });
});

Deno.test("a broken turn and its failed call are errors, and the evidence is marked", async () => {
  for (
    const [reply, type] of [[text("No shelf", true), "tool_error"], [
      { error: { code: -32603, message: "No shelf" } },
      "-32603",
    ]]
  ) {
    const rows = parcel({ reply, told: "Error: No shelf" });
    const [spans, [{ diagnosis: { antipattern_id: id } }]] = [await spansOf(rows), await turnsOf(rows)];
    const [root, call] = [spans.at(-1), named(spans, "tools/call find_parcel")];
    assert.deepEqual([root.status.code, root.attributes["error.type"]], [SpanStatusCode.ERROR, id]);
    assert.equal(root.attributes["toolcall_lab.stage"], "execute");
    assert.deepEqual([call.status.code, call.attributes["error.type"]], [SpanStatusCode.ERROR, type]);
    assert.equal(call.attributes["toolcall_lab.evidence_of"], id);
    assert.doesNotMatch(JSON.stringify(spans), /No shelf/);
    assert.match((await spansOf(rows, { content: true })).at(-1).status.message, /No shelf/);
  }
});

Deno.test("content is left out unless it is asked for, and is then redacted", async () => {
  const key = `sk-proj-${"aB3".repeat(16)}`;
  const rows = parcel({ reply: text(`Shelf OSLO7 ${key}`), told: `Shelf OSLO7 ${key}` });
  assert.doesNotMatch(JSON.stringify(await spansOf(rows)), /KX41|OSLO7|Oslo|my parcel|Find a parcel/);
  const spans = await spansOf(rows, { content: true });
  assert.ok(!JSON.stringify(spans).includes(key));
  assert.deepEqual(JSON.parse(spans[4].attributes["gen_ai.input.messages"]), [
    { role: "user", parts: [{ type: "text", content: "Where is my parcel?" }] },
    {
      role: "assistant",
      parts: [{ type: "tool_call", id: "call_1", name: "post_find_parcel", arguments: { code: "KX41" } }],
    },
    {
      role: "tool",
      parts: [{ type: "tool_call_response", id: "call_1", response: "Shelf OSLO7 [REDACTED]" }],
    },
  ]);
  assert.equal(spans[3].attributes["gen_ai.tool.call.arguments"], '{"code":"KX41"}');
  assert.deepEqual([2, 4].map((at) => "gen_ai.tool.definitions" in spans[at].attributes), [true, false]);
});

Deno.test("the parent is the first valid traceparent of a header, of _meta, or of the environment", async () => {
  const fallback = { traceparent: parent("c") };
  for (
    const [given, expected] of [
      [{ headers: { traceparent: parent("a") }, _meta: { traceparent: parent("b") } }, "a"],
      [{ headers: { traceparent: parent("0") }, _meta: { traceparent: parent("b") } }, "b"],
      [{ headers: { traceparent: "nonsense" } }, "c"],
    ]
  ) {
    const spans = await spansOf(parcel(given), fallback);
    assert.equal(spans.at(-1).parentSpanContext.spanId, expected.repeat(16));
    assert.ok(spans.every((span) => span.spanContext().traceId === TRACE));
    const links = spans.flatMap(({ links }) => links.map(({ context }) => context.spanId));
    assert.deepEqual(links, expected === "a" ? ["b".repeat(16)] : []);
  }
});

Deno.test("ids are the same wherever the rows stand in a file, and differ between turns", async () => {
  const rows = parcel();
  const ids = idsOf(await spansOf(rows));
  assert.deepEqual(idsOf(await spansOf([{ v: 1, at: rows[0].at, event: "note" }, ...rows])), ids);
  const [maker, [turn]] = [new SpanMaker({}), await turnsOf(rows)];
  const twins = idsOf([...maker.spansOf(turn), ...maker.spansOf(turn)]);
  assert.equal(new Set(twins).size, twins.length);
});

Deno.test("each captured case gives its verdict, with no word of its prompt or its detail", async () => {
  for (const { name } of Deno.readDirSync(`${ROOT}fixtures/cases`)) {
    if (!name.endsWith(".har")) continue;
    const maker = new SpanMaker({});
    for await (const turn of diagnoseEntries(readTraces([`${ROOT}fixtures/cases/${name}`]))) {
      const { verdict, prompt, detail } = turn.diagnosis;
      const spans = [...maker.spansOf(turn)];
      const status = { PASS: "OK", ANTIPATTERN: "ERROR", INCONCLUSIVE: "UNSET" }[verdict];
      assert.equal(SpanStatusCode[spans.at(-1).status.code], status, name);
      assert.equal(new Set(idsOf(spans)).size, spans.length, name);
      const said = spans.flatMap(({ attributes, status }) => [...Object.values(attributes), status.message]);
      for (const words of [prompt, detail]) assert.ok(!words || !said.join().includes(words), name);
    }
  }
});

Deno.test("a long history is cut to its newest messages, and each API has its provider's name", async () => {
  const spans = await spansOf(await longRows({ api: "gemini", rounds: 8, tools: 3, fileBytes: 20_000 }), {
    content: true,
  });
  const { attributes } = spans.at(-2);
  assert.equal(spans.at(-2).name, "generate_content long-model");
  assert.equal(attributes["gen_ai.provider.name"], "gcp.gemini");
  assert.ok(attributes["gen_ai.input.messages"].length < 65_000);
  const kept = JSON.parse(attributes["gen_ai.input.messages"]);
  assert.deepEqual([kept.length + attributes["toolcall_lab.messages_left_out"], kept.at(-1).role], [
    17,
    "tool",
  ]);
});

Deno.test("spans go out as protobuf, and each kind of refusal is told once", async () => {
  const [turn] = await turnsOf(parcel({ headers: { traceparent: parent("a") } }));
  const rejection = Buffer.from([0x0a, 7, 0x08, 2, 0x12, 3, ...Buffer.from("old")]);
  for (
    const [answer, warning] of [
      [() => new Response()],
      [() => Response.json({})],
      [() => new Response(null, { status: 401 }), /HTTP 401.*OTEL_EXPORTER_OTLP_HEADERS/],
      [() => new Response(null, { status: 503, headers: { "retry-after": "60" } }), /busy or unavailable/],
      [() => new Response("<!doctype html>"), /a web page/],
      [() => new Response(rejection), /rejected 2 of them \(old\)/],
    ]
  ) {
    await using collector = collectorThat(answer);
    const warnings = [];
    const exporter = new TurnExporter(
      `${collector.url}/v1/traces?key=hush`,
      {},
      (text) => warnings.push(text),
    );
    for (const _ of [1, 2]) await exporter.add(turn), await exporter.close();
    assert.equal(collector.requests.length, 2);
    assert.equal(collector.requests[0].headers["content-type"], "application/x-protobuf");
    assert.ok(collector.holds(TRACE, "hex") && collector.holds("tools/call find_parcel"));
    assert.deepEqual([warnings.length, exporter.sent], warning ? [1, 0] : [0, 10]);
    assert.match(warnings.join(), warning ?? /^$/);
    assert.doesNotMatch(warnings.join(), /hush/);
  }
});
