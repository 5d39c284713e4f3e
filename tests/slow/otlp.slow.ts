import assert from "node:assert/strict";
import { startLab } from "../../mod.ts";
import { collectorThat } from "../support/collector.ts";
import { eventually, labCommand, runCli, spawnLab } from "../support/process.ts";

const CASE = "fixtures/cases/tool-error.har";
const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const CALL = ["find_municipalities", "query=Yokohama"];
const never = () => new Promise(() => {});
const warningsIn = (stderr) => stderr.match(/Cannot send spans/g)?.length ?? 0;

Deno.test("trace export honours the standard variables, and sends the same bytes twice", async () => {
  await using collector = collectorThat();
  const env = {
    OTEL_SERVICE_NAME: "parcel-agent",
    OTEL_EXPORTER_OTLP_HEADERS: "authorization=Bearer%20abc,x-team=a",
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "SPAN_ONLY",
  };
  for (const url of [collector.url, `${collector.url}/v1/traces`]) {
    const { code, stdout, stderr } = await runCli(["trace", "export", "--otlp", url, CASE], { env });
    assert.deepEqual([code, stdout], [0, ""], stderr);
    assert.match(stderr, /^Sent 1 turn as \d+ spans/);
  }
  const [first, second] = collector.requests;
  assert.deepEqual([first.path, second.path, first.headers.authorization], [
    "/v1/traces",
    "/v1/traces",
    "Bearer abc",
  ]);
  assert.deepEqual(first.body, second.body);
  assert.ok(collector.holds("parcel-agent") && collector.holds("gen_ai.input.messages"));
});

Deno.test("trace export exits 2 on a silent collector, a bad URL and bad headers", async () => {
  await using silent = collectorThat(never);
  for (
    const [url, env, words] of [
      [silent.url, { OTEL_EXPORTER_OTLP_TIMEOUT: "200" }, /did not answer in 0.2 s/],
      ["localhost:4318", {}, /Bad URL "localhost:4318" in --otlp/],
      [silent.url, { OTEL_EXPORTER_OTLP_HEADERS: "Authorization: Bearer abc" }, /NAME=VALUE/],
    ]
  ) {
    const { code, stderr } = await runCli(["trace", "export", "--otlp", url, CASE], { env });
    assert.equal(code, 2);
    assert.match(stderr, words);
  }
});

Deno.test("a tap passes traffic while its collector hangs, warns once and exits 0", async () => {
  await using lab = await startLab({ quiet: true });
  await using silent = collectorThat(never);
  const env = { OTEL_EXPORTER_OTLP_TIMEOUT: "600000" };
  const flags = ["--mcp", lab.mcpUrl, "--model", `${lab.url}/v1`, "--otlp", silent.url];
  await using tap = await spawnLab(flags, { command: "tap", env });
  const chat = [
    "chat",
    "Find municipalities named Yokohama",
    "--mcp",
    tap.mcpUrl,
    "--model",
    `${tap.url}/v1`,
  ];
  assert.equal((await runCli(chat)).code, 0);
  await eventually(() => silent.holds("tools/call find_municipalities"));
  assert.equal((await runCli(chat)).code, 0);
  const { code, stderr } = await tap.stop();
  assert.deepEqual([code, warningsIn(stderr)], [0, 1], stderr);
});

Deno.test("run sends its turns under TRACEPARENT, and a refusal leaves its exit code alone", async () => {
  await using lab = await startLab({ quiet: true });
  await using collector = collectorThat(() => new Response(null, { status: 403 }));
  const env = { TRACEPARENT: `00-${TRACE}-00f067aa0ba902b7-01` };
  const program = labCommand("call", lab.mcpUrl, ...CALL);
  const { code, stderr } = await runCli(["run", "--otlp", collector.url, "--", ...program], { env });
  assert.deepEqual([code, warningsIn(stderr)], [0, 1], stderr);
  assert.ok(collector.holds(TRACE, "hex") && collector.holds("00f067aa0ba902b7", "hex"));
});

Deno.test("a quiet tap on stdio sends its calls when its client leaves", async () => {
  await using collector = collectorThat();
  const server = labCommand("serve", "--stdio", "--quiet");
  const tap = labCommand("tap", "--stdio", "--quiet", "--otlp", collector.url, "--", ...server);
  assert.equal((await runCli(["call", ...CALL, "--", ...tap])).code, 0);
  assert.ok(collector.holds("tools/call find_municipalities") && collector.holds("pipe"));
});
