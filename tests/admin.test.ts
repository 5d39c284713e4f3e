import assert from "node:assert/strict";
import { diagnose, sendDirect, sendViaChat, startLab } from "../mod.ts";
import { eventually } from "./support/process.ts";
import { handshake } from "./support/wire.ts";

const TOOL = "find_municipalities";
const find = (lab, query = "Yokohama") => sendDirect({ mcp: lab.mcpUrl, tool: TOOL, arguments: { query } });
const codeOf = async (lab, query) => (await find(lab, query)).structuredContent.result[0]?.code;
const answer = (code, more) => ({ tool: TOOL, data: [{ code, name: "n", prefecture: "p" }], ...more });

async function admin(lab, method, path, body, headers) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(`${lab.url}/_lab/${path}`, { method, body: text, headers });
  return { status: response.status, ...await response.json() };
}

Deno.test("overrides apply to a built-in tool, newest first, until they are removed", async () => {
  await using lab = await startLab();
  const { status, ids } = await admin(
    lab,
    "POST",
    "rules",
    answer("old", { arguments: { query: "Yokohama" } }),
  );
  assert.equal(status, 201);
  assert.deepEqual([await codeOf(lab), await codeOf(lab, "Matsudo")], ["old", "12207"]);
  await admin(lab, "POST", "rules", { rules: [answer("new", { call: 2 })] });
  assert.deepEqual([await codeOf(lab), await codeOf(lab), await codeOf(lab)], ["old", "new", "old"]);
  assert.deepEqual((await admin(lab, "GET", "rules")).rules.map(({ data }) => data[0].code), ["new", "old"]);
  assert.equal((await admin(lab, "DELETE", `rules/${ids[0]}`)).removed, 1);
  assert.equal((await admin(lab, "DELETE", `rules/${ids[0]}`)).status, 404);
  assert.equal(await codeOf(lab), "14109");
  assert.equal((await admin(lab, "DELETE", "rules")).removed, 1);
});

Deno.test("a scope has its own overrides, state and calls, and a reset clears that scope alone", async () => {
  await using lab = await startLab();
  const [a, b] = [lab.scope("a"), { ...lab.scope("a:b"), mcpUrl: `${lab.url}/scope/a:b/mcp` }];
  for (const [scope, code] of [[a, "a"], [b, "b"]]) {
    await scope.addRules(answer(code, { state: "on" }));
    await scope.addFaults({ tool: TOOL, call: 2, fault: "toolError" });
    await scope.setState("on");
    assert.equal(await codeOf(scope), code);
  }
  assert.equal(await codeOf(lab), "14109");
  await a.reset();
  assert.deepEqual([await a.calls(), await a.state(), await codeOf(a)], [[], "start", "14109"]);
  assert.deepEqual([(await find(b)).isError, await codeOf(b)], [true, "b"]);
  assert.deepEqual((await b.calls()).map(({ fault }) => fault), [undefined, "toolError", undefined]);
});

Deno.test("calls are filtered, and one that is still open is listed once", async () => {
  await using lab = await startLab();
  for (const query of ["Yokohama", "Nowhere", 7]) await find(lab, query);
  const queries = async (filter) => (await lab.calls(filter)).map((call) => call.arguments.query);
  assert.deepEqual(await queries({ tool: TOOL, miss: false }), ["Yokohama", "Nowhere", 7]);
  assert.deepEqual(await queries({ outcome: "error" }), [7]);
  assert.deepEqual(await queries({ arguments: { query: { $regex: "o" } }, limit: 1 }), ["Nowhere"]);
  assert.deepEqual(await queries({ tool: "other" }), []);

  await lab.addFaults({ fault: "hang" });
  const session = await handshake(lab.mcpUrl);
  const hanging = session.call(TOOL, { query: "slow" });
  await eventually(async () => (await queries({ outcome: "pending" })).length === 1);
  await session.end();
  await hanging;
  await eventually(async () => (await queries({ outcome: "pending" })).length === 0);
  assert.deepEqual(await queries({ fault: "hang" }), ["slow"]);
});

Deno.test("a bad request is refused with its cause, and changes nothing", async () => {
  await using lab = await startLab();
  const cases = [
    ["POST", "rules", [answer("a"), { tool: TOOL, txt: "" }], 400, /rules\[1\].*Did you mean "text"/],
    ["POST", "rules", { tool: "find_station", text: "" }, 400, /rules\[0\]\.tool.*"find_stations"/],
    [
      "POST",
      "rules",
      answer("a", { arguments: { q: { $regex: "(" } } }),
      400,
      /rules\[0\]\.arguments\.q\.\$regex/,
    ],
    ["POST", "rules", '{"tool":', 400, /the body:1:9/],
    ["POST", "rules", "", 400, /empty/],
    ["POST", "rules", "null", 400, /expected an object/],
    ["POST", "rules", "[".repeat(5000), 400, /nests deeper/],
    ["POST", "rules", Array(1001).fill(answer("a")), 400, /at most 1000/],
    ["POST", "faults", { fault: "hng" }, 400, /faults\[0\]\.fault.*Did you mean "hang"/],
    ["PUT", "state", { state: 1 }, 400, /expected \{"state"/],
    ["GET", "calls?tol=x", undefined, 400, /Did you mean "tool"/],
    ["GET", "calls?outcome=good", undefined, 400, /one of success/],
    ["GET", "calls?limit=0", undefined, 400, /whole number/],
    ["GET", "calls?arguments=7", undefined, 400, /no pattern/],
    ["GET", "reset", undefined, 404, /POST \/_lab\/reset/],
  ];
  for (const [method, path, body, status, error] of cases) {
    const reply = await admin(lab, method, path, body);
    assert.match(reply.error, error);
    assert.equal(reply.status, status, reply.error);
  }
  assert.equal(
    (await admin(lab, "POST", "rules", answer("a"), { origin: "http://localhost:1" })).status,
    403,
  );
  await assert.rejects(lab.addRules(answer("a".repeat(5 * 2 ** 20))), /limit of 4 MiB/);
  await assert.rejects(lab.addRules(answer("a", { arguments: { query: /^Y/ } })), /\$regex: "\^Y"/);
  assert.deepEqual((await admin(lab, "GET", "rules")).rules, []);
});

Deno.test("the routes need the token, and the lab's own methods do not", async () => {
  await using lab = await startLab({ token: "secret" });
  assert.equal((await admin(lab, "POST", "reset")).status, 401);
  const { routes } = await admin(lab, "GET", "", undefined, { authorization: "Bearer secret" });
  assert.ok(routes.includes("GET /_lab/calls"));
  assert.equal(await lab.state(), "start");
});

Deno.test("GET /_lab/why gives the turns that why finds in the same scope, and in no other", async () => {
  await using lab = await startLab();
  const scope = lab.scope("a");
  const prompt = "Find municipalities named Yokohama";
  const { chat_id } = await sendViaChat({ lab: scope, prompt });
  await sendViaChat({ lab: scope, prompt: "Hello" });
  const { turns } = await admin(scope, "GET", "why");
  assert.deepEqual(turns.map(({ verdict }) => verdict), ["PASS", "PASS"]);
  assert.deepEqual(turns, JSON.parse(JSON.stringify(await diagnose(scope.url))));
  const asked = await admin(scope, "GET", `why?chat=${chat_id}&expect_tool=find_stations`);
  assert.deepEqual(asked.turns.map(({ antipattern_id }) => antipattern_id), ["EXPECTED_TOOL_NOT_CHOSEN"]);
  assert.deepEqual(await admin(lab, "GET", "why"), { status: 200, turns: [] });
  assert.equal((await admin(lab, "GET", "why?chats=1")).status, 400);
});

Deno.test("GET /_lab/why needs the lab's token", async () => {
  await using lab = await startLab({ token: "secret-token" });
  assert.equal((await admin(lab, "GET", "why")).status, 401);
  assert.equal((await admin(lab, "GET", "why", undefined, { "x-lab-token": "secret-token" })).status, 200);
});

Deno.test("added rules, listed calls and their filter keep integers past 2^53", async () => {
  await using lab = await startLab({ mock: { tools: [{ name: "get" }] } });
  const [odd, even] = ["9007199254740993", "9007199254740992"];
  await admin(lab, "POST", "rules", `{"tool": "get", "arguments": {"id": ${odd}}, "data": {"next": ${odd}}}`);
  for (const id of [odd, even]) {
    await sendDirect({ mcp: lab.mcpUrl, tool: "get", arguments: { id: JSON.rawJSON(id) } });
  }
  const calls = async (id) => await (await fetch(`${lab.url}/_lab/calls?arguments={"id":${id}}`)).text();
  assert.match(await calls(odd), new RegExp(`"arguments":{"id":${odd}}.*"result":{"next":${odd}}`));
  assert.doesNotMatch(await calls(odd), new RegExp(even));
  assert.doesNotMatch(await calls(even), /"next"/);
});
