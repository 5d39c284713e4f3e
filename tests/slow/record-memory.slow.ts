import assert from "node:assert/strict";
import { connect } from "../../mcp/client/connect.ts";
import { loadMock } from "../../mock/server/load.ts";
import { labCommand, tempDir } from "../support/process.ts";
import { server } from "../support/real-servers.ts";
import { replay, textOf } from "../support/record.ts";

const read = ["read_graph", {}];
const create = ["create_entities", { entities: [{ name: "Ada", entityType: "person", observations: [] }] }];
const observe = ["add_observations", { observations: [{ entityName: "Ada", contents: ["likes tea"] }] }];
const search = ["search_nodes", { query: "tea" }];
const remove = ["delete_entities", { entityNames: ["Ada"] }];

async function play(client, steps) {
  const results = [];
  for (const step of steps) results.push(await client.callTool(...step));
  return results;
}

Deno.test("a recording of server-memory gives each state only to an agent that made it", async () => {
  using dir = tempDir();
  const out = `${dir.path}/memory.yaml`;
  const command = labCommand(
    "record",
    "--stdio",
    "--quiet",
    "--out",
    out,
    "--",
    ...server("memory", dir.path),
  );
  const env = { MEMORY_FILE_PATH: `${dir.path}/memory.jsonl` };
  const recorder = await connect({ command, env }, { revision: "2025-11-25", timeoutMs: 120_000 });
  const steps = [read, create, read, observe, search, read, remove, read];
  const real = await play(recorder, steps).finally(recorder.close);
  const [empty, created, withAda, observed, found, withTea, removed] = real;
  assert.match(textOf(withTea), /Ada[^]*likes tea/);
  assert.deepEqual((await loadMock([out])).warnings, []);

  async function replayed(...calls) {
    await using client = await replay({ files: [out] });
    return await play(client, calls);
  }
  assert.deepEqual(await replayed(...steps), real);
  assert.deepEqual(await replayed(read, read, read), [empty, empty, empty]);
  assert.deepEqual(await replayed(create, read, read), [created, withAda, withAda]);
  assert.deepEqual(
    await replayed(create, observe, read, read, search, remove, read),
    [created, observed, withTea, withTea, found, removed, empty],
  );
  assert.match(textOf((await replayed(search))[0]), /^No rule matches.*needs the call of/);

  Deno.writeTextFileSync(
    out,
    Deno.readTextFileSync(out).replace(/"likes tea"(?![^]*"likes tea")/, '"likes gin"'),
  );
  assert.match((await loadMock([out])).warnings.join(), /disagree.*likes gin.*likes tea/);
});
