// What 0.1.0 offered that no list of names shows: variables outside the help text, and the words and defaults of a mock file.
import assert from "node:assert/strict";
import { createHandler, sendDirect } from "../mod.ts";
import { runCli, spawnCli, spawnLab, tempDir } from "./support/process.ts";
import { SAMPLES } from "./support/surface/commands.ts";

/** Refuses every request, and keeps its headers. */
function refusingServer() {
  const seen = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ headers }) => {
    seen.push(Object.fromEntries(headers));
    return Response.json({ error: { message: "Refused." } }, { status: 401 });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    seen,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

for (
  const [variable, line] of [
    ["OPENAI_API_KEY", "chat Hello --model URL/v1 --model-name any"],
    ["TYPESAFE_API_KEY", "judge run judge-set.yaml --typesafe URL"],
    ["LAB_TOKEN", "why URL"],
  ]
) {
  Deno.test(`${line} sends the key in ${variable}`, async () => {
    await using server = refusingServer();
    await runCli(line.replace("URL", server.url).split(" "), {
      cwd: SAMPLES,
      env: { [variable]: "dummy-key" },
    });
    assert.match(JSON.stringify(server.seen), /dummy-key/);
  });
}

Deno.test("the llm strategy sends the key in ANTHROPIC_API_KEY to a Messages endpoint", async () => {
  await using server = refusingServer();
  const flags = ["--strategy", "llm", "--model", `${server.url}/v1/messages`, "--llm-model", "any"];
  await using lab = await spawnLab([`${SAMPLES}/mock.yaml`, ...flags], {
    env: { ANTHROPIC_API_KEY: "dummy-key" },
  });
  await sendDirect({ lab, tool: "without_rules" });
  assert.equal(server.seen[0]["x-api-key"], "dummy-key");
});

Deno.test("why reads the logs in MCP_TOOLCALL_LOG and OPENAI_MOCK_LOG", async () => {
  using dir = tempDir();
  const rows = Deno.readTextFileSync(`${SAMPLES}/trace.jsonl`).trim().split("\n");
  const log = (wire) =>
    dir.write(`${wire}.jsonl`, rows.filter((row) => JSON.parse(row).wire === wire).join("\n"));
  const env = { MCP_TOOLCALL_LOG: log("mcp"), OPENAI_MOCK_LOG: log("model") };
  const { turns } = JSON.parse((await runCli(["why", "--json"], { env })).stdout);
  assert.partialDeepStrictEqual(turns[0].calls, [{ requested: true, executed: true }]);
  assert.deepEqual(
    [...new Set(turns[0].stages.flatMap(({ sources }) => sources ?? []))].sort(),
    Object.values(env),
  );
});

Deno.test("report takes the commit from the variables of GitHub Actions", async () => {
  using dir = tempDir();
  const env = {
    PATH: dir.path,
    GITHUB_SHA: "0123456789",
    GITHUB_SERVER_URL: "https://git.example",
    GITHUB_REPOSITORY: "a/b",
    GITHUB_REF_NAME: "main",
  };
  for (const [head, ref] of [["", "main"], ["topic", "topic"]]) {
    const { stdout } = await runCli(["report", "--out", `${dir.path}/${ref}`, "--json"], {
      env: { ...env, GITHUB_HEAD_REF: head },
    });
    assert.partialDeepStrictEqual(JSON.parse(stdout).build, {
      sha: "0123456789",
      shortSha: "01234567",
      ref,
      commitUrl: "https://git.example/a/b/commit/0123456789",
    });
  }
});

Deno.test("with DENO_DEPLOY, serve connects to the database in DATABASE_URL", async () => {
  using database = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const env = { DENO_DEPLOY: "true", DATABASE_URL: `postgres://lab@127.0.0.1:${database.addr.port}/lab` };
  await using child = spawnCli(["serve", "--host", "127.0.0.1", "--port", "0", "--json"], { env });
  const accepted = database.accept().then((connection) => (connection.close(), "connected"), () => {});
  // A lab that has not asked for the database says that it is ready, or exits.
  const printed = child.stdout.getReader();
  assert.equal(await Promise.race([accepted, printed.read().then(() => "went on")]), "connected");
  await Promise.all([printed.cancel(), child.stderr.cancel(), child.stdin.close()]);
});

Deno.test("a rule's operators and placeholders keep their meaning", async () => {
  await using lab = await createHandler({ files: [`${SAMPLES}/mock.yaml`] });
  const { content } = await sendDirect({ lab, tool: "get_issue", arguments: { id: 7, title: "Crash" } });
  assert.equal(content[0].text, 'get_issue 1 start 7 {"id":7,"title":"Crash"}');
});

Deno.test("a fault without options is HTTP 503, or the JSON-RPC error -32603", async () => {
  const faults = [{ fault: "httpStatus", call: 1 }, { fault: "rpcError", call: 2 }];
  await using lab = await createHandler({ mock: { tools: [{ name: "a" }], faults } });
  await assert.rejects(sendDirect({ lab, tool: "a" }), /503/);
  await assert.rejects(sendDirect({ lab, tool: "a" }), /-32603/);
});
