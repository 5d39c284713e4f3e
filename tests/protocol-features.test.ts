import assert from "node:assert/strict";
import { matchTemplate } from "../mcp/methods/uri-template.ts";
import { protocolLab } from "./support/protocol.ts";

const LISTS = {
  "tools/list": "tools",
  "prompts/list": "prompts",
  "resources/list": "resources",
  "resources/templates/list": "resourceTemplates",
};

for (const revision of ["2025-11-25", "2026-07-28"]) {
  Deno.test(`${revision}: pages add up to the whole list, and a foreign cursor is refused`, async () => {
    await using whole = await protocolLab();
    await using paged = await protocolLab({ pageSize: 3 });
    const [all, request] = [await whole.speak(revision), await paged.speak(revision)];
    for (const [method, field] of Object.entries(LISTS)) {
      const items = [];
      let cursor;
      do {
        const { result } = await request(method, { cursor });
        assert.ok(result[field].length >= 1 && result[field].length <= 3);
        items.push(...result[field]);
        cursor = result.nextCursor;
      } while (cursor !== undefined);
      assert.deepEqual(items, (await all(method)).result[field]);
    }
    for (const cursor of [(await request("tools/list")).result.nextCursor, "junk", 3]) {
      assert.equal((await request("prompts/list", { cursor })).error.code, -32602);
    }
  });

  Deno.test(`${revision}: templates, prompts and completion answer, and name what is wrong`, async () => {
    await using lab = await protocolLab();
    const request = await lab.speak(revision);
    const [content] =
      (await request("resources/read", { uri: "test://template/a%20b/data" })).result.contents;
    assert.deepEqual([content.mimeType, JSON.parse(content.text).id], ["application/json", "a b"]);

    const name = "test_prompt_with_arguments";
    assert.match(
      (await request("prompts/get", { name, arguments: { arg1: "", arg2: "b" } })).result.messages[0].content
        .text,
      /arg1='', arg2='b'/,
    );
    const ref = { type: "ref/prompt", name };
    const complete = async (ref, name, value) =>
      (await request("completion/complete", { ref, argument: { name, value } })).result.completion;
    assert.deepEqual(await complete(ref, "arg1", "PAR"), {
      values: ["paris", "park", "party"],
      total: 3,
      hasMore: false,
    });
    assert.deepEqual((await complete(ref, "constructor", "")).values, []);
    assert.deepEqual(
      (await complete({ type: "ref/resource", uri: "test://template/{id}/data" }, "id", "12")).values,
      ["123", "124"],
    );

    const refused = [
      ["prompts/get", { name, arguments: { arg1: "a" } }, /"arg2" is missing/],
      ["prompts/get", { name, arguments: { arg1: "a", arg2: 2 } }, /"arg2" is 2/],
      ["prompts/get", { name: "test_simple_promt" }, /Did you mean "test_simple_prompt"/],
      ["completion/complete", { ref: { type: "ref/tool" } }, /ref.type/],
      ["completion/complete", { ref: { type: "ref/resource", uri: "x://{y}" } }, /Unknown resource template/],
      ["completion/complete", { ref }, /is missing/],
      ["resources/read", {}, /"uri" must be a string/],
    ];
    for (const [method, params, cause] of refused) {
      const { error } = await request(method, params);
      assert.equal(error.code, -32602);
      assert.match(error.message, cause);
      assert.equal((await lab.row(method)).error, error.message);
    }
  });

  Deno.test(`${revision}: progress goes only to a caller that sent a token and takes a stream`, async () => {
    await using lab = await protocolLab();
    const request = await lab.speak(revision);
    const call = async (_meta, headers) =>
      (await request("tools/call", { name: "test_tool_with_progress", _meta }, headers)).messages;
    assert.equal((await call({})).length, 1);
    assert.equal((await call({ progressToken: 0 }, { accept: "application/json" })).length, 1);
    assert.deepEqual(
      (await call({ progressToken: 0 })).slice(0, -1).map(({ params }) => params),
      [0, 50, 100].map((progress) => ({ progressToken: 0, progress, total: 100 })),
    );
    const row = await lab.row("test_tool_with_progress");
    assert.deepEqual([row.outcome, row.response.body.match(/notifications\/progress/g).length], [
      "success",
      3,
    ]);
  });
}

async function levelsLogged(request, _meta) {
  const { messages } = await request("tools/call", { name: "test_logging_tool", _meta });
  return messages.slice(0, -1).map(({ params }) => params.level);
}

Deno.test("a session logs from info until it sets a level of its own", async () => {
  await using lab = await protocolLab();
  const [request, other] = [await lab.speak("2025-11-25"), await lab.speak("2025-11-25")];
  await request("logging/setLevel", { level: "error" });
  assert.equal((await request("logging/setLevel", { level: "loud" })).error.code, -32602);
  assert.deepEqual(await levelsLogged(request), ["error"]);
  assert.deepEqual(await levelsLogged(other), ["info", "error"]);
});

Deno.test("a stateless request gets logs only where it names a level", async () => {
  await using lab = await protocolLab();
  const request = await lab.speak("2026-07-28");
  assert.deepEqual(await levelsLogged(request, { "io.modelcontextprotocol/logLevel": "debug" }), [
    "debug",
    "info",
    "error",
  ]);
  assert.deepEqual(await levelsLogged(request), []);
});

Deno.test("a URI template matches what it could have expanded to", () => {
  const cases = [
    ["a://{x}/b/{y}", "a://1/b/2", { x: "1", y: "2" }],
    ["a://{x}", "a://1/2", undefined],
    ["a://{x}/b", "a:///b", undefined],
    ["a://{x}.txt", "a://v.txt.txt", { x: "v.txt" }],
    ["a://{x}", "a://100%", { x: "100%" }],
    ["file:///{+path}", "file:///d/e.txt", { path: "d/e.txt" }],
    ["a://b{/rest*}", "a://b/c/d", { rest: "c/d" }],
    ["a://{x}{?q,n}", "a://1?q=a%20b&other=2", { x: "1", q: "a b" }],
    ["a://b{?q}", "a://b", {}],
  ];
  for (const [template, uri, variables] of cases) {
    assert.deepEqual(matchTemplate(template, uri), variables, `${template} ${uri}`);
  }
});

Deno.test("the 2020-12 tool enforces the condition that it advertises", async () => {
  await using lab = await protocolLab();
  const request = await lab.speak("2025-11-25");
  const cases = [
    [{ email: "e" }, false],
    [{ contactMethod: "phone", phone: "1" }, false],
    [{ contactMethod: "phone", email: "e" }, true],
    [{ phone: "1" }, true],
    [{ email: "e", fax: "1" }, true],
  ];
  for (const [args, isError] of cases) {
    assert.equal(
      (await request("tools/call", { name: "json_schema_2020_12_tool", arguments: args })).result.isError,
      isError,
    );
  }
});
