// The part of phoenix.install.ts that runs in a network namespace with only loopback, so Phoenix's port is its own.
import assert from "node:assert/strict";
import { sleep } from "../../base/sleep.ts";
import { startLab } from "../../mod.ts";
import { longUpstream, sendLongSession } from "../../scripts/bench/long-session.ts";
import { labCommand, runCli, spawnLab } from "../support/process.ts";

assert.deepEqual([...new Set(Deno.networkInterfaces().map(({ name }) => name))], ["lo"]);
const PHOENIX = "http://127.0.0.1:6006";
const [TRACE, CALLER] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const CONTENT = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" };

await using phoenix = new Deno.Command(Deno.args[0], {
  args: ["serve"],
  env: {
    PHOENIX_HOST: "127.0.0.1",
    PHOENIX_TELEMETRY_ENABLED: "false",
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: "false",
  },
  stdout: "null",
}).spawn();
let hasEnded = false;
phoenix.status.then(() => hasEnded = true);

async function until(what, check) {
  for (let tries = 0; tries < 600 && !hasEnded; tries++, await sleep(500)) {
    if (await check().catch(() => false)) return;
  }
  assert.fail(`Waited in vain for ${what}.`);
}

async function spansIn(project, count) {
  let spans;
  await until(`${count} spans in ${project}`, async () => {
    spans = (await (await fetch(`${PHOENIX}/v1/projects/${project}/spans?limit=1000`)).json()).data;
    return spans.length >= count;
  });
  assert.equal(spans.length, count);
  return spans;
}

const into = (project) => ({ OTEL_RESOURCE_ATTRIBUTES: `openinference.project.name=${project}` });
const rootsOf = (spans) => spans.filter(({ attributes }) => attributes["toolcall_lab.verdict"]);
const idsOf = (spans) => spans.map(({ context }) => context.span_id).sort();

async function exported(file, env) {
  const { code, stderr } = await runCli(["trace", "export", "--otlp", PHOENIX, file], { env });
  assert.equal(code, 0, stderr);
  return Number(/as (\d+) spans/.exec(stderr)[1]);
}

await until("Phoenix", async () => (await fetch(`${PHOENIX}/healthz`)).ok);

const count = await exported("fixtures/cases/tool-error.har", { ...into("export"), ...CONTENT });
const broken = await spansIn("export", count);
const [root] = rootsOf(broken);
assert.deepEqual([root.span_kind, root.status_code, root.attributes["toolcall_lab.stage"]], [
  "AGENT",
  "ERROR",
  "execute",
]);
assert.ok(broken.some(({ span_kind, status_code }) => span_kind === "TOOL" && status_code === "ERROR"));
// Phoenix derives these attributes only from content that fits the conventions' schemas.
const derived = Object.keys(broken.findLast(({ span_kind }) => span_kind === "LLM").attributes).join();
for (const name of ["llm.input_messages", "llm.output_messages", "llm.tools"]) {
  assert.ok(derived.includes(name), name);
}
console.log(`trace export: ${count} spans, ${root.status_message}`);

await using upstream = Deno.serve(
  { hostname: "127.0.0.1", port: 0, onListen() {} },
  longUpstream({ rounds: 50 }),
);
const origin = `http://127.0.0.1:${upstream.addr.port}`;
const flags = ["--mcp", `${origin}/mcp`, "--model", `${origin}/v1`, "--otlp", PHOENIX];
await using tap = await spawnLab(flags, { command: "tap", env: into("tap") });
await sendLongSession(tap.url, { rounds: 50 });
const live = await spansIn("tap", 104);
assert.deepEqual(rootsOf(live).map(({ status_code }) => status_code), ["OK"]);
assert.equal(await exported(tap.log, into("tap")), 104);

await using lab = await startLab({ quiet: true });
const chat = labCommand(
  "chat",
  "Find municipalities named Yokohama",
  "--mcp",
  lab.mcpUrl,
  "--model",
  `${lab.url}/v1`,
);
const env = { ...into("run"), TRACEPARENT: `00-${TRACE}-${CALLER}-01` };
const ran = await runCli(["run", "--otlp", PHOENIX, "--", ...chat], { env });
assert.equal(ran.code, 0, ran.stderr);
const [turn] = rootsOf(await spansIn("run", 6));
assert.deepEqual([turn.context.trace_id, turn.parent_id, turn.status_code], [TRACE, CALLER, "OK"]);

// Phoenix stores in order, so by now it has dealt with the second export of the tap's turn.
assert.deepEqual(idsOf(await spansIn("tap", 104)), idsOf(live));
console.log("tap: 104 spans, and no more after its log was exported too");
console.log("run: 6 spans under TRACEPARENT");
