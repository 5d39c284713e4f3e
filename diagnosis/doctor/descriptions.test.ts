import assert from "node:assert/strict";
import { BUILT_IN } from "../../tools/built-in.ts";
import { mixUps } from "./descriptions.ts";
import { reportOn } from "./report.ts";

const listed = (tools) =>
  Object.entries(tools).map(([name, description]) => ({
    name,
    description,
    inputSchema: { type: "object", properties: {} },
  }));
const found = (tools) =>
  mixUps(listed(tools)).map(({ tool, others, kind }) =>
    [kind, tool.name, ...others.map(({ name }) => name)].join(" ")
  );

Deno.test("descriptions that say the same in other words are a mix-up", () => {
  for (
    const [one, other] of [
      ["Shows changes", "shows changes."],
      ["Search for documents matching a query", "Find docs based on the given query."],
      ["Get information about a repository", "Retrieves repo details"],
      ["Use this tool to look up a customer", "Searches for a specific customer"],
      ["請求書を検索します", "請求書を検索します。"],
    ]
  ) {
    assert.deepEqual(
      found({ a_tool: one, b_tool: other, c_tool: "Send a letter" }),
      ["same a_tool b_tool"],
      one,
    );
  }
});

Deno.test("a description that leaves out what sets its tool apart is a mix-up", () => {
  assert.deepEqual(
    found({
      git_diff_unstaged: "Shows changes",
      git_diff_staged: "Shows changes that are staged for commit",
    }),
    ["vaguer git_diff_unstaged git_diff_staged"],
  );
  assert.deepEqual(
    found({
      search_docs: "Search the documents by keyword",
      find_docs: "Find documents in the archive by keyword",
    }),
    ["vaguer search_docs find_docs"],
  );
});

Deno.test("one telling word is enough", async () => {
  for (
    const tools of [
      { list_issues: "List issues", list_issue_comments: "List the comments of issues" },
      { get_user: "Get a user", get_users: "Get users" },
      { get_one: "Get one record", get_all: "Get all records" },
      { c_to_f: "Convert Celsius to Fahrenheit", f_to_c: "Convert Fahrenheit to Celsius" },
      { diff_staged: "Shows changes that are staged", diff_unstaged: "Shows changes that are not staged" },
      { lights_on: "Turn the lights on", lights_off: "Turn the lights off" },
      { zoom_in: "Zoom in", zoom_out: "Zoom out" },
      { create_repository: "Create a new project", create_issue: "Create a new issue in a project" },
      { cpp: "Compile C++", csharp: "Compile C#" },
      { get_page: "Get a page", create_page: "Create a page", bare: "", empty: " " },
    ]
  ) assert.deepEqual(found(tools), []);
  const { tools } = await BUILT_IN.inventory({ maxFileBytes: 1e6 });
  assert.deepEqual([tools.length, mixUps(tools.map(({ definition }) => definition))], [250, []]);
});

Deno.test("doctor tells once of a group, with its descriptions", async () => {
  const tools = listed(Object.fromEntries([..."abcdef"].map((name) => [name, "Handles a ticket"])));
  const { notes } = await reportOn({ tools, findings: [], revisions: [], pages: 1 }, { serverName: "lab" });
  assert.deepEqual(notes.map(({ id, path, tool }) => [id, path, tool]), [[
    "descriptions_alike",
    "tools[0].description",
    "a",
  ]]);
  assert.match(notes[0].message, /^a \("Handles a ticket"\) says the same as b \(.* and 2 more\.$/);
});
