import assert from "node:assert/strict";
import { sendViaChat, startLab } from "../mod.ts";
import { spawnCli } from "./support/process.ts";
import { readLines } from "../base/lines.ts";

Deno.test("assertWhy holds only for what the turns show, and fails with their verdicts", async () => {
  await using labs = await startLab();
  const lab = labs.scope("own");
  const chat = (modelName) =>
    sendViaChat({
      mcp: lab.mcpUrl,
      model: lab.modelUrl,
      modelName,
      prompt: "Find municipalities named Yokohama",
    });
  await assert.rejects(lab.assertWhy(), /There was no turn/);
  await chat("lab-model");
  await lab.assertWhy();
  await assert.rejects(lab.assertWhy("emit"), /Expected a turn to break at emit\.\n\n✓ PASS/);
  await assert.rejects(lab.assertWhy("PASS", { expectTool: "find_stations" }), /✗ choose/);
  await chat("lab-model:call-as-text-hermes");
  await lab.assertWhy("emit");
  await lab.assertWhy("CALL_AS_TEXT");
  await assert.rejects(lab.assertWhy(), {
    name: "AssertionError",
    message: /✗ emit · CALL_AS_TEXT[^]*Fix: /,
  });
  await assert.rejects(lab.assertWhy("CALL_AS_TXT"), /Did you mean "CALL_AS_TEXT"/);
  await assert.rejects(lab.why({ expected: "x" }), /no parameter "expected"/);
  assert.deepEqual((await lab.why()).map(({ verdict }) => verdict), ["PASS", "ANTIPATTERN"]);
  assert.deepEqual(await labs.why(), []);
});

Deno.test("a test runner's lab takes its options from stdin alone, and ends with it", async () => {
  const child = spawnCli(["serve", "--for-test-runner"], { env: { LAB_TOKEN: "from-the-environment" } });
  const stdin = child.stdin.getWriter();
  await stdin.write(new TextEncoder().encode('{"modelName": "mine"}\n'));
  const lines = readLines(child.stdout, 1000);
  const { url } = JSON.parse((await lines.next()).value);
  assert.equal((await (await fetch(`${url}/v1/models`)).json()).data[0].id, "mine");
  await stdin.close();
  assert.deepEqual([await Array.fromAsync(lines), await new Response(child.stderr).text()], [[], ""]);
  assert.equal((await child.status).code, 0);
});
