import assert from "node:assert/strict";
import * as fc from "fast-check";
import { diagnoseEntries, Diagnoser, numbered } from "../diagnosis/diagnoser.ts";
import { OverlappingText } from "../diagnosis/turns/overlap.ts";
import { longRows } from "../scripts/bench/long-session.ts";

const SMALL = { tools: 30, rounds: 6, fileBytes: 300 };
const sessions = new Map();

async function rowsOf(session = {}) {
  const key = JSON.stringify(session);
  if (!sessions.has(key)) sessions.set(key, await longRows({ ...SMALL, ...session }));
  return structuredClone(sessions.get(key));
}

function turnsOf(rows, options?) {
  return Array.fromAsync(diagnoseEntries(numbered(rows), options));
}

async function outcomesOf(rows, options?) {
  return (await turnsOf(rows, options)).map(({ diagnosis: { verdict, antipattern_id, stage } }) =>
    antipattern_id ?? (stage ? `${verdict} ${stage}` : verdict)
  );
}

/** The position of the request of a round, from 1, is this plus one. Its call follows it. */
const requestAt = (round) => 1 + 2 * round;

function editRequests(rows, from, edit) {
  for (const row of rows.slice(requestAt(from)).filter(({ wire }) => wire === "model")) {
    const body = JSON.parse(row.request.body);
    edit(body);
    row.request.body = JSON.stringify(body);
  }
}

Deno.test("a text that follows a later one reads as it did", () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "😀"), maxLength: 12 }), {
    minLength: 2,
  });
  fc.assert(
    fc.property(texts, (given) => {
      const kept = given.map((text) => new OverlappingText(text));
      kept.slice(1).forEach((later, at) => kept[at].follow(later));
      assert.deepEqual(kept.map(String), given);
    }),
    { seed: 21, numRuns: 300 },
  );
});

for (const api of ["chat", "responses", "messages", "gemini", "ollama"]) {
  Deno.test(`a long turn on ${api} is one PASS, holds its repeats once and can give each request back`, async () => {
    const rows = await rowsOf({ api, rounds: 4, screenshotBytes: 70_000 });
    const [{ diagnosis, turn: { steps } }, ...others] = await turnsOf(rows);
    assert.deepEqual([diagnosis.verdict, diagnosis.calls.length, diagnosis.warnings, others], [
      "PASS",
      4,
      [],
      [],
    ]);
    const [second, last] = [steps[1], steps.at(-1)];
    assert.equal(last.tools[29], second.tools[29]);
    assert.equal(last.exchange.round.messages[3], second.exchange.round.messages[3]);
    assert.ok(JSON.stringify(second.calls[0].sent[0].row).length < 5000);
    const bodies = rows.filter(({ wire }) => wire === "model").map(({ request }) => request.body);
    assert.ok(steps.every(({ exchange }, at) => exchange.row.request.body === bodies[at]));
  });
}

Deno.test("a fault in the middle of a long turn is named with its rows", async () => {
  const rows = await rowsOf();
  editRequests(rows, 4, ({ messages }) => messages[7].content = messages[7].content.slice(0, 180));
  const [{ diagnosis }, ...others] = await turnsOf(rows);
  assert.deepEqual([diagnosis.antipattern_id, others], ["RESULT_TRUNCATED", []]);
  assert.deepEqual(diagnosis.stages[8].rows, [requestAt(3) + 2, requestAt(4) + 1]);
});

Deno.test("earlier screenshots do not hide that a later one was lost", async () => {
  const rows = await rowsOf({ api: "chat", rounds: 4, screenshotBytes: 70_000 });
  editRequests(rows, 4, ({ messages }) => messages.splice(10, 1));
  assert.deepEqual(await outcomesOf(rows), ["MEDIA_LOST"]);
});

Deno.test("wherever the trace of a turn begins, it is one turn, and one without its head says so", async () => {
  const rows = await rowsOf();
  for (let from = 0; from < rows.length; from++) {
    const expected = from <= requestAt(1) ? "PASS" : "INCONCLUSIVE choose";
    assert.deepEqual(
      await outcomesOf(rows.slice(from), { expectTool: "read_file" }),
      [expected],
      `from ${from}`,
    );
  }
  const [{ diagnosis }] = await turnsOf(rows.slice(8));
  assert.match(diagnosis.detail, /begins in the middle of this turn/);
});

Deno.test("a fault after a lost head is still named, and the verdict says what it lacks", async () => {
  const rows = await rowsOf();
  const [{ diagnosis }, ...others] = await turnsOf(rows.slice(requestAt(2) + 1, -1));
  assert.deepEqual([diagnosis.antipattern_id, others], ["NO_FOLLOW_UP", []]);
  assert.match(diagnosis.detail, /begins in the middle/);
});

Deno.test("a turn that diagnosis lets go of is blamed in neither of its parts", async () => {
  const diagnoser = new Diagnoser();
  const turns = [];
  for await (const entry of numbered(await rowsOf())) {
    turns.push(...diagnoser.add(entry));
    if (entry.position === requestAt(3) + 2) turns.push(...diagnoser.cutter.interrupt());
  }
  const judged = await Promise.all(
    [...turns, ...diagnoser.cutter.end()].map((turn) => diagnoser.judge(turn)),
  );
  assert.deepEqual(judged.map(({ diagnosis }) => diagnosis.verdict), ["INCONCLUSIVE", "INCONCLUSIVE"]);
  assert.match(judged[0].diagnosis.detail, /closed before its end/);
  assert.match(judged[1].diagnosis.detail, /first rounds of this turn are not judged/);
});

Deno.test("a request that takes over a second to arrive stays in its turn", async () => {
  const rows = (await rowsOf()).flatMap((row) => row.wire === "model" ? [startOf(row), row] : [row]);
  assert.deepEqual(await outcomesOf(rows), ["PASS"]);
});

function startOf(row) {
  const request = { ...row.request, body: row.request.body.slice(0, 500) };
  return { ...row, event: "pending", awaiting: row.event, outcome: "pending", request, response: undefined };
}

Deno.test("a request that never ends is named, and its turn is not blamed for lacking it", async () => {
  const rows = await rowsOf();
  for (const [round, calls] of [[1, 0], [3, 2]]) {
    const at = requestAt(round);
    const turns = await turnsOf([...rows.slice(0, at), startOf(rows[at])]);
    assert.deepEqual(turns.map(({ diagnosis }) => [diagnosis.verdict, diagnosis.calls.length]), [[
      "INCONCLUSIVE",
      calls,
    ]]);
    assert.match(turns[0].diagnosis.detail, RegExp(`Row ${at + 1} has only the start of POST /v1/chat/`));
  }
});

Deno.test("a live turn waits for a request that is arriving, and gives it up after minutes", async () => {
  const rows = await rowsOf();
  const at = requestAt(3);
  const diagnoser = new Diagnoser({ settledMs: 300, waitingMs: 5000 });
  for await (const entry of numbered([...rows.slice(0, at), startOf(rows[at])])) diagnoser.add(entry);
  const after = (seconds) => diagnoser.cutter.advance(Date.parse(rows[at].at) + seconds * 1000);
  assert.deepEqual(after(60), []);
  const turns = [...after(301), ...after(3600), ...diagnoser.cutter.end()];
  assert.deepEqual(turns.map(({ steps }) => steps.length), [3]);
  assert.equal((await diagnoser.judge(turns[0])).diagnosis.verdict, "INCONCLUSIVE");
});

Deno.test("replies that echo the tools are held once, and each can be given back", async () => {
  const rows = await rowsOf({ api: "responses", stream: true });
  const diagnoser = new Diagnoser();
  for await (const entry of numbered(rows)) diagnoser.add(entry);
  const [{ steps }] = diagnoser.cutter.end();
  const replies = rows.filter(({ wire }) => wire === "model").map(({ response }) => response.body);
  assert.ok(steps.every(({ exchange }, at) => exchange.row.response.body === replies[at]));
  const isWhole = ({ exchange }) => "value" in Object.getOwnPropertyDescriptor(exchange.row.response, "body");
  assert.deepEqual(steps.filter(isWhole), [steps.at(-1)]);
});

Deno.test("a request that the client breaks off is not one without tools, and another try carries the turn on", async () => {
  const rows = await rowsOf();
  const at = requestAt(3);
  const broken = { ...startOf(rows[at]), event: rows[at].event, outcome: "error", cut: "client_closed" };
  const before = [...rows.slice(0, at), { ...broken, awaiting: undefined, id: "broken" }];
  const [{ diagnosis }, ...others] = await turnsOf(before);
  assert.deepEqual([diagnosis.verdict, diagnosis.calls.length, others], ["INCONCLUSIVE", 2, []]);
  assert.match(diagnosis.detail, /hung up before it had sent the rest/);
  assert.deepEqual(await outcomesOf([...before, ...rows.slice(at)]), ["PASS", "INCONCLUSIVE offer"]);
});
