import assert from "node:assert/strict";
import { decide } from "./decide.ts";

const message = (role, text, calls = []) => ({ role, text, media: 0, calls });

/** Plays a turn to its end, and gives each reply: the names that it calls, or its text. */
function play(replies, names, { prompt = "Go", served = [], toolChoice = "auto", ...options } = {}) {
  const round = { tools: names.map((name) => ({ name })), toolChoice, messages: [message("user", prompt)] };
  const said = [];
  while (said.length < 10) {
    const { text, calls } = decide(round, { script: { replies, tools: new Set(served) }, ...options });
    said.push(calls.map(({ name }) => name).join("+") || text);
    if (calls.length === 0) break;
    const made = calls.map(({ name }, i) => ({ id: `${said.length}.${i}`, name, arguments: "{}" }));
    const results = made.map(({ id }) => ({ ...message("tool", "ok"), callId: id }));
    round.messages.push(message("assistant", text, made), ...results);
  }
  return said;
}

const calling = (...tools) => tools.map((tool) => ({ tool }));

Deno.test("each reply is given once a turn, so a script can come back to a tool", () => {
  const replies = [
    { user: "other", text: "no" },
    { user: "GO", calls: calling("get") },
    { afterTool: "get", calls: calling("put") },
    { afterTool: "put", calls: calling("get") },
    { afterTool: "get", text: "Done." },
  ];
  assert.deepEqual(play(replies, ["get", "put"]), ["get", "put", "get", "Done."]);
});

Deno.test("a tool is found under the names that clients give it, and no other tool is", () => {
  const replies = [{ calls: calling("get.issue") }, { afterTool: "get.issue", text: "Done." }];
  const decoys = ["get_issue_comments", "forget_issue", "a_sub_get_issue"];
  const served = ["get.issue", "sub_get_issue"];
  const names = ["get.issue", "get_issue", "tracker_get_issue", "get_issue_mcp_lab", "mcp__lab__get_issue"];
  for (const name of [...names, "tool_get_issue_post"]) {
    assert.deepEqual(play(replies, [...decoys, name], { served }), [name, "Done."]);
  }
  assert.equal(play(replies, decoys, { served })[0], "get.issue");
});

Deno.test("without parallel calls, a reply's calls go out one at a time", () => {
  const replies = [{ calls: calling("a", "b") }, { afterTool: "a", text: "Done." }];
  assert.deepEqual(play(replies, ["a", "b"]), ["a+b", "Done."]);
  assert.deepEqual(play(replies, ["a", "b"], { parallel: false }), ["a", "b", "Done."]);
});

Deno.test("a reply that the request rules out gives way to the next, and then to the plain model", () => {
  const replies = [{ user: { $regex: "^Go$" }, calls: calling("a") }, { user: "go", text: "Cannot." }];
  assert.deepEqual(play(replies, ["a"], { toolChoice: "none" }), ["Cannot."]);
  assert.deepEqual(play(replies, []), ["Cannot."]);
  assert.deepEqual(play(replies, ["a"], { prompt: "Hello" }), play([], ["a"], { prompt: "Hello" }));
});

Deno.test("scripted JSON is sent as it is where JSON is demanded", () => {
  assert.deepEqual(play([{ text: '{"ok": 1}' }], [], { json: {} }), ['{"ok": 1}']);
});

Deno.test("a long name is found where a client cut it to 64 characters", () => {
  const tool = "find_municipalities_of_japan_by_their_name_or_by_their_prefecture";
  const replies = [{ calls: calling(tool) }, { afterTool: tool, text: "Done." }];
  const other = "lab_find_municipalities_of_japan_by_their_code_or_by_th_0123abcd";
  for (const name of [tool.slice(0, 64), `lab_${tool}`.slice(0, 55) + "_59e5e1e5"]) {
    assert.deepEqual(play(replies, [other, name], { served: [tool] }), [name, "Done."]);
  }
});
