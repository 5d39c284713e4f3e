import assert from "node:assert/strict";
import { connect } from "../mcp/client/connect.ts";
import { labCommand, tempDir } from "./support/process.ts";
import { server } from "./support/real-servers.ts";
import { outcome, replay, textOf } from "./support/record.ts";

const LISTS = ["tools", "prompts", "resources", "resourceTemplates"];
const call = (name, args = {}) => ["tools/call", { name, arguments: args }];

async function play(client, steps) {
  const outcomes = [];
  for (const [method, params] of steps) outcomes.push(await outcome(client, method, params));
  const lists = {};
  for (const name of LISTS) lists[name] = (await client.list(name).catch(() => ({ items: [] }))).items;
  return { outcomes, lists };
}

async function record(command, out, steps) {
  const recorder = labCommand(
    "record",
    "--stdio",
    "--quiet",
    "--timeout",
    "120",
    "--out",
    out,
    "--",
    ...command,
  );
  const client = await connect({ command: recorder }, { revision: "2025-11-25", timeoutMs: 120_000 });
  try {
    return await play(client, steps);
  } finally {
    await client.close();
  }
}

Deno.test("server-everything replays as it was recorded", async () => {
  using dir = tempDir();
  const out = `${dir.path}/everything.yaml`;
  const dynamic = "demo://resource/dynamic/blob/3";
  const steps = [
    call("echo", { message: "{{arguments.message}} $regex\r\n\ttrailing \n" }),
    call("get-sum", { a: 2, b: 3.5 }),
    call("get-sum", { a: "2", b: 3.5 }),
    call("get-sum", { a: 1 }),
    call("get-tiny-image"),
    call("get-structured-content", { location: "Chicago" }),
    call("get-annotated-message", { messageType: "error", includeImage: true }),
    call("get-resource-links", { count: 3 }),
    call("get-resource-reference", { resourceType: "Blob", resourceId: 2 }),
    call("trigger-long-running-operation", { duration: 0.1, steps: 2 }),
    call("toggle-subscriber-updates"),
    call("toggle-subscriber-updates"),
    ["resources/read", { uri: "demo://resource/static/document/architecture.md" }],
    ["resources/read", { uri: dynamic }],
    ["prompts/get", { name: "simple-prompt" }],
    ["prompts/get", { name: "args-prompt", arguments: { city: "Oslo" } }],
    ["prompts/get", { name: "args-prompt", arguments: { city: "Lima", state: "Lima" } }],
  ];
  const real = await record(server("everything"), out, steps);
  const failed = real.outcomes.flatMap((result, i) => result.isError || result.error ? [i] : []);
  assert.deepEqual(failed, [2, 3]);
  assert.notDeepEqual(real.outcomes[10], real.outcomes[11]);

  await using mock = await replay({ files: [out] });
  const replayed = await play(mock, steps);
  assert.deepEqual(replayed.outcomes, real.outcomes);
  assert.equal(replayed.lists.resources.pop().uri, dynamic);
  assert.deepEqual(replayed.lists, real.lists);

  assert.match(textOf(await mock.callTool("get-env")), /never recorded/);
  assert.match(textOf(await mock.callTool("get-sum", { a: 2, b: 4 })), /arguments\.b: expected 3\.5, got 4/);
  const other = await outcome(mock, "prompts/get", { name: "args-prompt", arguments: { city: "Rome" } });
  assert.match(other.error.message, /expected "Oslo", got "Rome"/);
  const unread = await outcome(mock, "resources/read", { uri: "demo://resource/dynamic/text/9" });
  assert.match(unread.error.message, /never recorded/);
});

Deno.test("server-filesystem replays as it was recorded, once its folder is gone", async () => {
  using dir = tempDir();
  const out = `${dir.path}/filesystem.json`;
  const folder = `${Deno.realPathSync(dir.path)}/files`;
  Deno.mkdirSync(folder);
  const path = `${folder}/notes.txt`;
  const steps = [
    call("read_text_file", { path }),
    call("write_file", { path, content: "first\n" }),
    call("read_text_file", { path }),
    call("read_text_file", { path }),
    call("edit_file", { path, edits: [{ oldText: "first", newText: "二番目 {{state}}" }] }),
    call("read_text_file", { path }),
    call("create_directory", { path: `${folder}/inner` }),
    call("list_directory", { path: folder }),
    call("directory_tree", { path: folder }),
    call("get_file_info", { path }),
    call("search_files", { path: folder, pattern: "*.txt" }),
    call("read_text_file", { path: out }),
  ];
  const real = await record(server("filesystem", folder), out, steps);
  assert.deepEqual(real.outcomes.flatMap((result, i) => result.isError ? [i] : []), [0, 11]);
  assert.equal(textOf(real.outcomes[5]), "二番目 {{state}}\n");
  Deno.removeSync(folder, { recursive: true });

  await using mock = await replay({ files: [out] });
  assert.deepEqual(await play(mock, steps), real);
});
