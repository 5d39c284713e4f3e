import assert from "node:assert/strict";
import { sendViaChat } from "../mod.ts";
import { readTrace } from "../trace/read/read-trace.ts";
import { ShownMessage } from "../web/pages/traces/view/members.ts";
import { holding } from "../web/pages/traces/view/reply-marks.ts";
import { CASES } from "./support/report.ts";
import { decoded, linksIn, marksIn, pagesOver, stored } from "./support/trace-pages.ts";

const YOKOHAMA = JSON.stringify('[{"code":"14109","name":"Yokohama","prefecture":"Kanagawa"}]');
const CONTENT = `"content":[{"type":"text","text":${YOKOHAMA}}]`;
const refused = (status, message) => [`HTTP ${status}`, `"message":"${message}"`];
const DEAD = {
  Request: ["mcp-session-id: 5f2caaaa1eef"],
  Reply: refused("404 Not Found", "Session not found"),
};
const OLD = {
  Request: ["GET http://127.0.0.1:8000/mcp"],
  Reply: refused("400 Bad Request", "Missing session ID"),
};
const PROMISE = "I will look that up for you now.";

/** By case, row and pane: every mark. A pattern stands for the marked pieces of a stream, joined. */
const EXPECTED = {
  "accept-header-refused": {
    1: { Request: ["accept: text/event-stream"], Reply: refused("406 Not Acceptable", "Not Acceptable") },
  },
  "arguments-cut-off": { 5: { Reply: /^\{"query": "Yokolength$/ } },
  "call-in-reasoning": { 5: { Reply: /^I need the code. <tool_call>.*<\/tool_call>$/ } },
  "context-truncated": { 5: { Reply: ['"prompt_tokens":2048'] } },
  "dead-session-reused": { 6: DEAD, 7: DEAD },
  "delta-without-index": {
    5: {
      Reply: [
        String
          .raw`{"id":"call_5f2caaaa3dde","type":"function","function":{"name":"lab_find_municipalities","arguments":"{\"query\":\"Yokohama\"}"}}`,
      ],
    },
  },
  "empty-answer": { 7: { Reply: ['"finish_reason":"stop"'] } },
  "empty-tool-list": { 4: { Reply: ['"tools":[]'] } },
  "follow-up-refused": {
    7: {
      Request: [`{"type":"text","text":${YOKOHAMA}}`],
      Reply: refused("400 Bad Request", "messages.2.content.0: a string is expected"),
    },
  },
  "hermes-text": { 5: { Reply: /^<tool_call>[^]*<\/tool_call>$/ } },
  "invented-tool": { 5: { Reply: ['"name":"query_land_registry"'] } },
  "llama-json-text": { 5: { Reply: /^\{"name": "lab_find_municipalities".*\}\}$/ } },
  "name-too-long": {
    5: {
      Request: ['"name":"find_municipalities_mcp_regional-real-estate-information-library-staging"'],
      Reply: refused("400 Bad Request", "tools[0].function.name is longer than the maximum of 64 characters"),
    },
  },
  "never-sent": { 5: { Reply: /^lab_find_municipalities\{"query":"Yokohama"\}$/ } },
  "no-follow-up": { 6: { Reply: [CONTENT] } },
  "old-sse-client": { 1: OLD, 2: OLD, 3: OLD },
  "output-schema-unmet": { 6: { Reply: [`"result":{${CONTENT}}`] } },
  "parallel-at-one-index": { 5: { Reply: ['"index":0', '"index":0'] } },
  "promise-without-call": { 5: { Reply: /^Sure, let me search for that .* One moment.$/ } },
  "pythonic-text": { 5: { Reply: /^Checking now. \[find_municipalities\(query="Yokohama"\)\]$/ } },
  "qwen-xml-text": { 5: { Reply: /^<function=[^]*<\/tool_call>$/ } },
  "redirect-not-followed": { 1: { Reply: ["HTTP 307 Temporary Redirect", "location: /mcp/"] } },
  "required-ignored": {
    5: { Request: ['"tool_choice":"required"'], Reply: ['"content":"Yokohama is a large port city."'] },
  },
  "schema-emptied": { 4: { Reply: ['"query":{"type":"string"}'] }, 5: { Request: ['"properties":{}'] } },
  "second-page-ignored": { 4: { Reply: ['"nextCursor":"2"'] } },
  "stop-finish-ends-loop": { 5: { Reply: ['"finish_reason":"stop"'] } },
  "structured-only-lost": {
    6: { Reply: [`"structuredContent":{"result":${JSON.parse(YOKOHAMA)}}`] },
    7: { Request: ['"content":"(No response)"'] },
  },
  "timeout": { 6: { Reply: ["[The client hung up before the reply.]"] } },
  "tool-error": { 6: { Reply: ['"text":"database is locked"', '"isError":true'] } },
  "tool-parser-off": {
    5: {
      Reply: refused(
        "400 Bad Request",
        "automatic tool choice needs --enable-auto-tool-choice and --tool-call-parser",
      ),
    },
  },
  "tools-not-attached": {
    4: {
      Reply: ['"name":"find_municipalities"', '"name":"find_stations"', '"name":"find_transaction_prices"'],
    },
    5: { Request: ["POST http://127.0.0.1:8090/v1/chat/completions"] },
  },
  "version-refused": {
    1: {
      Request: ['"protocolVersion":"2025-11-25"'],
      Reply: refused("400 Bad Request", "Unsupported protocol version"),
    },
  },
  "voice-promise-despite-required": {
    4: { Reply: ['"name":"find_stations"', '"name":"find_transaction_prices"'] },
    5: {
      Request: ['"tool_choice":"required"'],
      Reply: [`"transcript":"${PROMISE}"`, `"transcript":"${PROMISE}"`],
    },
  },
  "wrong-call-id": {
    7: {
      Request: ['"id":"call_5f2caaaa3dde"', '"tool_call_id":"call_0"'],
      Reply: refused("400 Bad Request", "each tool call needs a tool message with its id"),
    },
  },
  "wrong-type-rejected": {
    5: { Reply: /^\{"municipality_code":14109,"year":2024\}$/ },
    6: {
      Request: ['"arguments":{"municipality_code":14109,"year":2024}'],
      Reply: ['"text":"municipality_code must be a string"', '"isError":true'],
    },
  },
};

async function rowsOf(name) {
  return await Array.fromAsync(readTrace(`${CASES}/${name}.har`, { warn: assert.fail }), ({ row }) => row);
}

/** The markup of each pane with a mark, by row and title, over all the turns. */
async function markedPanes(rows) {
  const get = pagesOver(stored(rows));
  const panes = {};
  for (const path of linksIn(await get("/traces"))) {
    for (
      const [, row, title, text] of (await get(path)).matchAll(/"Row (\d+): (Request|Reply)">([^]*?)<\/pre>/g)
    ) {
      if (text.includes("<mark>")) (panes[row] ??= {})[title] = text;
    }
  }
  return panes;
}

const unindented = (mark) => mark.replace(/\n */g, "").replaceAll('": ', '":');
const joined = (marks) => marks.map((mark) => Object.values(JSON.parse(`{${mark}}`))[0]).join("");

Deno.test("the marks of every broken case are listed here", () => {
  const verdicts = JSON.parse(Deno.readTextFileSync(`${CASES}/expected.json`));
  const broken = Object.keys(verdicts).filter((name) => verdicts[name].verdict === "ANTIPATTERN");
  assert.deepEqual(Object.keys(EXPECTED).map((name) => `${name}.har`).sort(), broken.sort());
});

for (const [name, expected] of Object.entries(EXPECTED)) {
  Deno.test(`the marks of ${name} are on the bytes that show the fault, and on no others`, async () => {
    const panes = await markedPanes(await rowsOf(name));
    for (const [row, own] of Object.entries(panes)) {
      for (const [title, text] of Object.entries(own)) {
        const wanted = expected[row]?.[title];
        const isStream = wanted instanceof RegExp && wanted.test(joined(marksIn(text)));
        own[title] = isStream ? wanted : marksIn(text).map(unindented);
      }
    }
    assert.deepEqual(panes, expected);
  });
}

Deno.test("a reused index is marked in the deltas that open the calls, and not in their choices or later deltas", async () => {
  const prompt = "Find municipalities named Yokohama and Matsudo";
  const { rows } = await sendViaChat({ prompt, modelName: "lab-model:reuses-index" });
  const [{ Reply }] = Object.values(await markedPanes(rows));
  assert.equal(marksIn(Reply).length, 2);
  assert.equal(decoded(Reply).match(/"tool_calls":\[\{<mark>"index":0<\/mark>,"id"/g).length, 2);
});

Deno.test("on a socket, the marks are on the setting in force and on the response at fault", async () => {
  const rows = await rowsOf("voice-promise-despite-required");
  const { frames } = rows[4];
  const [update, updated] = frames.slice(2, 4);
  const named = (frame, ms, name) => ({
    ...frame,
    ms,
    text: frame.text.replace(/event_\w+"(?=,"type)/, `${name}"`),
  });
  const answer = frames.slice(4).map(({ ms, ...frame }) => ({
    ...frame,
    ms: ms + 1000,
    text: frame.text.replaceAll(PROMISE, "Another answer.").replaceAll("5f2c", "next").replace(
      "Yokohama",
      "Matsudo",
    ),
  }));
  const relaxed = [update, updated].map((frame) => ({
    ...frame,
    ms: 600,
    text: frame.text.replace('"tool_choice":"required"', '"tool_choice":"auto"'),
  }));
  frames.splice(4, 0, named(update, 190, "in_force"), named(updated, 200, "echo"));
  frames.push(named(update, 500, "later"), named(updated, 510, "echo"), ...relaxed, ...answer);
  const get = pagesOver(stored(rows));
  const pages = await Promise.all(linksIn(await get("/traces")).map((path) => get(path)));
  const page = decoded(pages.find((text) => text.includes("TOOL_CHOICE_IGNORED")));
  const choices = page.split("\n").filter((line) => line.includes('<mark>"tool_choice"'));
  assert.deepEqual(choices.map((line) => /"event_id":"(\w+)"/.exec(line)[1]), ["in_force"]);
  assert.match(page, /Another answer/);
  assert.deepEqual(marksIn(page).filter((mark) => mark.includes("Another")), []);
});

Deno.test("of parallel calls, only the one at fault is marked, on every wire", () => {
  const second = { id: "b", name: "f", arguments: '{"n":2}' };
  const chat = (index, rest) => ({ choices: [{ index: 0, delta: { tool_calls: [{ index, ...rest }] } }] });
  const streams = {
    chat: [
      chat(0, { id: "a", function: { name: "f" } }),
      chat(1, { id: "b", function: { name: "f" } }),
      chat(0, { function: { arguments: '{"n":1}' } }),
      chat(1, { function: { arguments: '{"n":2}' } }),
    ],
    messages: ["a", "b"].flatMap((id, index) => [
      { index, content_block: { type: "tool_use", id, name: "f" } },
      { index, delta: { partial_json: `{"n":${index + 1}}` } },
    ]),
    responses: ["a", "b"].flatMap((call_id, output_index) => [
      { output_index, item: { arguments: "", call_id, name: "f" } },
      { type: "response.function_call_arguments.delta", output_index, delta: `{"n":${output_index + 1}}` },
    ]),
    ollama: [1, 2].map((n) => ({ message: { tool_calls: [{ function: { name: "f", arguments: { n } } }] } })),
  };
  for (const [wire, events] of Object.entries(streams)) {
    const text = events.map((event) => `data: ${JSON.stringify(event)}`).join("\n\n");
    const { members } = new ShownMessage([{ kind: "body", text }], 0);
    const marked = holding("arguments", members, second).map(({ value }) => value.n ?? JSON.parse(value).n);
    assert.deepEqual(marked, [2], wire);
  }
});

Deno.test("evidence in JSON that is nested too deeply to parse still gets a page", async () => {
  const rows = await rowsOf("tool-parser-off");
  rows[4].request.body = rows[4].request.body.replace(
    "{",
    `{"deep":${"[".repeat(50_000)}${"]".repeat(50_000)},`,
  );
  assert.equal(marksIn((await markedPanes(rows))[5].Reply)[0], "HTTP 400 Bad Request");
});
