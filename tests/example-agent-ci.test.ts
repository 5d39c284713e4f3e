import assert from "node:assert/strict";
import { dirname } from "node:path";
import { ROOT, tempDir } from "./support/process.ts";

const FOLDER = `${ROOT}examples/agent-ci`;

async function run(script, ...args) {
  const { HOME = "", DENO_DIR, PATH } = Deno.env.toObject();
  const env = {
    HOME,
    ...DENO_DIR && { DENO_DIR },
    PATH: `${dirname(Deno.execPath())}:${PATH}`,
    NO_COLOR: "1",
  };
  const { code, stdout, stderr } = await new Deno.Command("bash", {
    args: [`${FOLDER}/${script}`, ...args],
    env,
    clearEnv: true,
  }).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

Deno.test("the agent gets through the timeout and the expired session, and its calls pass", async () => {
  const { code, stdout, stderr } = await run("run.sh");
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /"status":"open"[^]*"status":"lost"[^]*"refund":"R-77"[^]*"status":"closed"/);
  assert.match(stderr, /within 3 s[^]*404/);
});

Deno.test("an agent that deletes the ticket fails the job", async () => {
  const agent = `deno run -A "$0" call "$MCP_URL" delete_ticket id=4711 || true`;
  const { code, stdout } = await run("run.sh", "bash", "-c", agent, `${ROOT}main.ts`);
  assert.equal(code, 1);
  assert.match(stdout, /✗.*delete_ticket/);
});

Deno.test("the example's recording is what record writes today", async () => {
  using dir = tempDir();
  const { stderr } = await run("record.sh", `${dir.path}/recording.yaml`);
  assert.match(stderr, /Saved 40 tools and 5 calls/);
  assert.equal(
    Deno.readTextFileSync(`${dir.path}/recording.yaml`),
    Deno.readTextFileSync(`${FOLDER}/recording.yaml`),
  );
});
