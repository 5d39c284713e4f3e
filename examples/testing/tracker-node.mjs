// node --test examples/testing/tracker-node.mjs
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const LAB = ["run", "-A", here("../../main.ts")];

const serve = [...LAB, "serve", here("tracker.yaml"), "--port", "0", "--json", "--quiet"];
const lab = spawn("deno", serve, { stdio: ["ignore", "pipe", "inherit"] });
const { value: ready } = await createInterface(lab.stdout)[Symbol.asyncIterator]().next();
lab.unref();
lab.stdout.unref();
after(() => lab.kill());

async function admin(url, body) {
  const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) });
  const reply = await response.json();
  assert.ok(response.ok, reply.error);
  return reply;
}

test("an issue is closed on the second attempt", async () => {
  // A scope for each test, so that none sees another's calls or state.
  const url = `${JSON.parse(ready).url}/scope/${randomUUID()}`;
  await admin(`${url}/_lab/rules`, { tool: "close_issue", times: 1, error: "The tracker is busy." });

  // Your agent goes here. Give it `${url}/mcp` and `${url}/v1`.
  const close = () => spawnSync("deno", [...LAB, "call", `${url}/mcp`, "close_issue", "id=7"]);
  if (close().status !== 0) close();

  const { calls } = await admin(`${url}/_lab/calls?tool=close_issue`);
  assert.deepEqual(calls.map((call) => call.outcome), ["error", "success"]);
  assert.deepEqual(await admin(`${url}/_lab/state`), { state: "closed" });
});
