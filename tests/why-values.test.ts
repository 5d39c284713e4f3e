import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { diagnose } from "../mod.ts";
import { FIND, Scene, text } from "./support/scene.ts";
import { readContent } from "./support/traces.ts";

const ID = "730014458812345677";

/** One turn, with the raw JSON of the argument as the model gave it and as the client sent it. */
function turn(
  transport,
  { given = '"KX41"', sent = given, result = "Oslo", told = result, isError = false },
) {
  const scene = new Scene();
  const server = scene.server(transport).open();
  scene.modelCalls(`{"code":${given}}`);
  server.send(
    `{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"find_parcel","arguments":{"code":${sent}}}}`,
    [{ id: 9, ...text(result, isError) }],
  );
  scene.modelAnswers(told);
  return scene;
}

const LINES = Array.from({ length: 400 }, (_, i) => `scan ${i} at gate G${i * 7}`);
const cutAt = (from, to) => [...LINES.slice(0, from), "[…]", ...LINES.slice(to)].join("\n");
const VALUES = {
  "an id rounded on its way out": [
    { given: ID, sent: "730014458812345700" },
    "ARGUMENTS_CHANGED",
    /as strings/,
  ],
  "an id sent as a float": [{ given: ID, sent: "7.300144588123457e+17" }, "ARGUMENTS_CHANGED", /rounded/],
  "an id sent whole": [{ given: ID }, "PASS"],
  "an id in a string, sent as the same number": [{ given: `"${ID}"`, sent: ID }, "PASS"],
  "an id that the server rounds": [
    { given: ID, result: "No 730014458812345728", isError: true },
    "MCP_ERROR",
    /rounded/,
  ],
  "an id rounded on its way back": [
    { result: `{"id":${ID}}`, told: '{"id":730014458812345700}' },
    "RESULT_CHANGED",
  ],
  "an id that comes back whole": [{ result: `{"id":${ID}}`, told: `{ "id": ${ID} }` }, "PASS"],
  "a long fraction that is shortened": [{ given: `0.${ID}`, sent: "0.7300144588123457" }, "PASS"],
  "an argument read as cp1252": [{ given: '"Zürich"', result: "Saved ZÃ¼rich" }, "TEXT_GARBLED", /UTF-8/],
  "an argument read as GBK": [{ given: '"北京"', result: "no 鍖椾含", isError: true }, "TEXT_GARBLED", /gbk/],
  "a reply written in a code page": [{ given: '"Zürich"', result: "Saved Z\uFFFDrich" }, "TEXT_GARBLED"],
  "an argument that is transliterated": [{ given: '"Zürich"', result: "Zurich, São Paulo" }, "PASS"],
  "an argument that the client garbles": [
    { given: '"Zürich"', sent: '"ZÃ¼rich"' },
    "ARGUMENTS_CHANGED",
    /UTF-8/,
  ],
  "a result that the client garbles": [
    { result: "In Tromsø", told: "In TromsÃ¸" },
    "RESULT_CHANGED",
    /UTF-8/,
  ],
  "a result that the client escapes": [{ result: "In Tromsø", told: '["In Troms\\u00f8"]' }, "PASS"],
  "a result cut in its middle": [
    { result: LINES.join("\n"), told: cutAt(50, 350) },
    "RESULT_TRUNCATED",
    /middle/,
  ],
  "a small marked cut": [{ result: LINES.join("\n"), told: cutAt(200, 204) }, "RESULT_TRUNCATED", /middle/],
  "a result cut at its end": [
    { result: LINES.join("\n"), told: cutAt(50, 400) },
    "RESULT_TRUNCATED",
    /ending/,
  ],
};

for (const transport of ["http", "stdio"]) {
  for (const [name, [values, verdict, words]] of Object.entries(VALUES)) {
    Deno.test(`${name} is ${verdict} (${transport})`, () => turn(transport, values).is(verdict, words));
  }

  Deno.test(`a call must reach the one of two servers that the model chose (${transport})`, async () => {
    for (const description of [FIND.description, "Find freight."]) {
      for (const chosen of ["post", "rail"]) {
        for (const reached of ["post", "rail"]) {
          const scene = new Scene();
          const servers = {
            post: scene.server(transport, "post").open(),
            rail: scene.server(transport, "rail").open([{ ...FIND, description }]),
          };
          scene.modelCalls("{}", { name: `${chosen}_find_parcel` });
          servers[reached].call({}, text("Oslo"));
          scene.modelAnswers("Oslo");
          await scene.is(chosen === reached ? "PASS" : "CALL_MISROUTED");
        }
      }
    }
  });

  Deno.test(`a direct call breaks at arguments only where they are at fault (${transport})`, async () => {
    const strict = [{ ...FIND, inputSchema: { type: "object", required: ["code"] } }];
    for (
      const [tools, args, reply, verdict] of [
        [strict, {}, text("Bad input", true), "ARGUMENTS_BREAK_SCHEMA"],
        [undefined, {}, text("1 validation error for find_parcelArguments", true), "ARGUMENTS_BREAK_SCHEMA"],
        [
          undefined,
          {},
          { error: { code: -32602, message: "Invalid arguments for tool" } },
          "ARGUMENTS_BREAK_SCHEMA",
        ],
        [undefined, {}, { error: { code: -32602, message: "Unknown tool" } }, "MCP_ERROR"],
        [strict, { code: "a" }, text("The database is down", true), "MCP_ERROR"],
        [strict, { code: "a" }, text("Oslo"), "PASS"],
      ]
    ) {
      const scene = new Scene();
      const server = scene.server(transport);
      if (tools) server.open(tools);
      server.ask("tools/call", { name: FIND.name, arguments: args, _meta: { source: "direct" } }, reply);
      await scene.is(verdict);
    }
  });
}

Deno.test("alike calls at one time are told apart by the ids that their client sends", async () => {
  const metas = [
    (n) => ({ callId: `call_${n}` }),
    (n) => ({ "agent/toolUseId": `call_${n}` }),
    (n) => ({ "x-agent-turn-metadata": { turn_id: `turn_${n}` } }),
  ];
  for (const metaOf of metas) {
    const scenes = [1, 2].map((n) => {
      const scene = new Scene();
      const headers = { "x-agent-turn-metadata": JSON.stringify({ turn_id: `turn_${n}` }) };
      scene.messages[0].content += ` I am user ${n}.`;
      const server = scene.server("http", "post", `session_${n}`).open();
      scene.modelCalls("{}", { id: `call_${n}`, headers });
      scene.now += 10 - n * 3;
      server.ask("tools/call", { name: FIND.name, arguments: {}, _meta: metaOf(n) }, text(`depot${n}`));
      scene.now += 50;
      scene.modelAnswers(`depot${n}`, "Found.", headers);
      return scene;
    });
    const turns = await diagnose(scenes.flatMap(({ rows }) => rows).sort((a, b) => a.at.localeCompare(b.at)));
    assert.deepEqual(turns.map(({ verdict, warnings }) => [verdict, warnings]), [["PASS", []], ["PASS", []]]);
  }
});

async function verdictsAsHar({ rows }, creator, save) {
  const listed = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
  const entries = rows.map(({ at, duration_ms: time, request, response }) => ({
    startedDateTime: at,
    time,
    request: { ...request, headers: listed(request.headers), postData: { text: request.body } },
    response: { ...response, headers: listed(response.headers), content: { size: 0, text: save(response) } },
  }));
  const read = await readContent(JSON.stringify({ log: { creator: { name: creator }, entries } }));
  return [...new Set((await diagnose(read.rows)).map((turn) => turn.antipattern_id ?? turn.verdict))];
}

Deno.test("bodies that a HAR did not save are not blamed, and one empty reply among saved ones is", async () => {
  for (const creator of ["mitmproxy", "other"]) {
    assert.deepEqual(await verdictsAsHar(turn("http", {}), creator, () => ""), ["INCONCLUSIVE"]);
  }
  const lost = ({ body }) => body.includes("Oslo") && body.startsWith("data") ? "" : body;
  assert.deepEqual(await verdictsAsHar(turn("http", {}), "other", lost), ["REPLY_BROKEN"]);
});

Deno.test("mitmproxy's Latin-1 is undone, and a server's own garbling is still seen through it", async () => {
  const save = ({ body }) => body.startsWith("data") ? Buffer.from(body).toString("latin1") : body;
  for (const [result, verdict] of [["Zürich 横浜", "PASS"], ["ZÃ¼rich", "TEXT_GARBLED"]]) {
    assert.deepEqual(await verdictsAsHar(turn("http", { given: '"Zürich"', result }), "mitmproxy", save), [
      verdict,
    ]);
  }
});
