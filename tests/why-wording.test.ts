// Verdicts whose stage is plain, and whose id or fix must not blame the wrong party.
import assert from "node:assert/strict";
import { diagnose, sendViaChat, startLab } from "../mod.ts";

const PROMPT = "Find municipalities named Yokohama";

async function only(rows) {
  const turns = await diagnose(rows);
  assert.equal(turns.length, 1);
  return turns[0];
}

/** The rows of a turn in which the model says this, after any calls. */
async function saying(content, finish, options) {
  const { rows } = await sendViaChat({ prompt: PROMPT, stream: false, ...options });
  const last = rows.findLast(({ wire }) => wire === "model");
  const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: finish }];
  last.response.body = JSON.stringify({ ...JSON.parse(last.response.body), choices });
  return rows;
}

for (
  const [revision, status, message, id] of [
    ["2026-07-28", 404, "Session not found", "SERVER_SESSION_LOST"],
    ["2026-07-28", 400, "Bad Request: Missing session ID", "SESSION_ID_NOT_SENT"],
    ["2025-11-25", 404, "Session has expired", "SERVER_SESSION_LOST"],
    ["2025-11-25", 404, "Session not found", "SESSION_ID_NOT_SENT"],
    ["2025-11-25", 400, "Missing or expired session", "SESSION_ID_NOT_SENT"],
  ]
) {
  Deno.test(`"${message}" to a call of ${revision} with no session id is ${id}`, async () => {
    const faults = [{ fault: "httpStatus", status, message }];
    await using lab = await startLab({ mock: { faults }, revisions: [revision] });
    const { rows } = await sendViaChat({ lab, prompt: PROMPT });
    delete rows.find(({ event }) => event === "tools/call").request.headers["mcp-session-id"];
    assert.equal((await only(rows)).antipattern_id, id);
  });
}

Deno.test("only a client that never went back to the model is told to loop", async () => {
  const { rows } = await sendViaChat({ prompt: "Prices in Matsudo for 2022" });
  const asks = rows.filter(({ event }) => event === "chat.completions");
  const stoppedAt = (round) => only(rows.slice(0, rows.indexOf(asks[round])));
  const [first, second] = [await stoppedAt(1), await stoppedAt(2)];
  assert.deepEqual([first.antipattern_id, second.antipattern_id], ["NO_FOLLOW_UP", "NO_FOLLOW_UP"]);
  assert.match(first.fix, /^Make the client loop/);
  assert.match(`${second.detail} ${second.fix}`, /after round 2.*Raise the client's limit/);
});

Deno.test("a forced reply that runs out of tokens is not held against the server", async () => {
  async function forced(finish) {
    const rows = await saying("Hello! Hello! Hel", finish, { prompt: "Hello" });
    const { request } = rows.findLast(({ wire }) => wire === "model");
    request.body = JSON.stringify({ ...JSON.parse(request.body), tool_choice: "required" });
    return (await only(rows)).fix;
  }
  assert.match(await forced("length"), /limit on output tokens/);
  assert.match(await forced("stop"), /server that enforce/);
});

Deno.test("an answer that is a result in a template's tags passes with a warning", async () => {
  async function warnings(text) {
    const turn = await only(await saying(text, "stop"));
    return [turn.verdict, ...turn.warnings.map(({ antipattern_id }) => antipattern_id)];
  }
  assert.deepEqual(await warnings('<tool_response>\n[{"code":"14109"}]'), [
    "PASS",
    "ANSWER_IN_RESULT_MARKUP",
  ]);
  assert.deepEqual(await warnings("The <tool_response> says 14109."), ["PASS"]);
});

Deno.test("text that the page lacks is held against the page only if the model wrote it", async () => {
  async function missing(expect, prompt) {
    const { rows, chat_id } = await sendViaChat({ prompt });
    const meta = { antipattern_id: "UI_NO_RESULT", expect };
    const turn = await only([...rows, { v: 1, at: rows.at(-1).at, event: "observation", chat_id, meta }]);
    assert.equal(turn.antipattern_id, "UI_NO_RESULT");
    return turn.fix;
  }
  assert.match(await missing("KANAGAWA", PROMPT), /screenshot/);
  assert.match(await missing("Chiba", PROMPT), /the model left it out/);
  assert.match(await missing("Chiba", "Hello"), /--expect-tool/);
});

Deno.test("a reply that only looks like a call passes with a warning, and other JSON with none", async () => {
  async function warnings(text) {
    const turn = await only(await saying(text, "stop", { prompt: "Hello" }));
    return [turn.verdict, ...turn.warnings.map(({ antipattern_id }) => antipattern_id)];
  }
  assert.deepEqual(await warnings('{"name": "Yokohama"}\nfind_stations gives a list.'), [
    "PASS",
    "CALL_BOTCHED",
  ]);
  assert.deepEqual(await warnings('{"name": "Yokohama"}'), ["PASS"]);
  assert.deepEqual(await warnings('{"name": "find_stations", "description": "Finds them."}'), ["PASS"]);
});

Deno.test("a client is not blamed for hiding a tool that the server keeps from the model", async () => {
  const tool = (name, visibility) => ({
    name,
    inputSchema: { type: "object" },
    _meta: { ui: { visibility } },
  });
  const [shown, hidden] = [tool("get_time", ["model", "app"]), tool("refresh_panel", ["app"])];
  for (const tools of [[shown, hidden], [hidden]]) {
    await using lab = await startLab({ mock: { tools } });
    const { rows } = await sendViaChat({ lab, prompt: "Get the time" });
    assert.doesNotMatch(JSON.stringify(await only(rows)), /TOOLS_PARTLY_OFFERED|MCP_PICKER_OFF/);
    const [expecting] = await diagnose(rows, { expectTool: hidden.name });
    assert.match(expecting.detail, /The server keeps .*refresh_panel.* from the model/);
  }
});
