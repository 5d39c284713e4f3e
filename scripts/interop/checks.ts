import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { asArray, valueAt } from "../../base/json.ts";
import { run } from "./python.ts";

const PROBE = fileURLToPath(new URL("probe.py", import.meta.url));
const TOOLS = [
  "find_municipalities",
  "find_transaction_prices",
  "find_stations",
  "run_test_case",
  "search_bug_db",
  "generate_test_data",
];
const YOKOHAMA = { result: [{ code: "14109", name: "Yokohama", prefecture: "Kanagawa" }] };
const TEMPLATE = "test-plan-template://v1";

/** Drives the lab with a client library. `target` is a URL, or the words of a stdio command. */
export async function checkLibrary(
  bin: string,
  kind: string,
  target: string[],
  revision: string,
): Promise<void> {
  const { stdout, stderr } = await run([`${bin}/python`, PROBE, kind, ...target]);
  const at = reader(stdout);
  // The clients log, and carry on, where a reply does not parse or a stream breaks.
  assert.doesNotMatch(stderr, /traceback|error|warning|failed/i);
  assert.equal(at("revision"), revision);
  assert.deepEqual(each(at("tools.tools"), "name"), TOOLS);
  assert.deepEqual(at("call.structuredContent"), YOKOHAMA);
  assert.deepEqual([at("empty.isError"), at("empty.structuredContent")], [false, { result: [] }]);
  assert.deepEqual(each(at("nullable.structuredContent.matches"), "id"), ["BUG-101", "BUG-103"]);
  assert.equal(at("union.structuredContent.rows.0.order_id"), "ord-0042-001");
  assert.equal(at("badArgument.isError"), true);
  assert.match(String(at("badArgument.content.0.text")), /"municipality_code" is missing/);
  if (revision >= "2026-07-28") {
    assert.deepEqual([at("unknownTool.error.code"), at("unknownResource.error.code")], [-32602, -32602]);
  } else {
    assert.deepEqual([at("unknownTool.isError"), at("unknownResource.error.code")], [true, -32002]);
  }
  assert.deepEqual(each(at("resources.resources"), "uri"), [TEMPLATE]);
  assert.match(String(at("resource.contents.0.text")), /^# Test plan/);
  assert.deepEqual(each(at("prompts.prompts"), "name"), ["triage_failure"]);
  assert.match(String(at("prompt.messages.0.content.text")), /FAIL 3\./);
}

/** Drives the lab with `fastmcp list` and `fastmcp call`. */
export async function checkCommandLine(bin: string, target: string[]): Promise<void> {
  const quoted = target.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  const server = target.length === 1 ? ["--server-spec", ...target, "--auth", "none"] : ["--command", quoted];
  const fastmcp = async (verb: string, args: string[], code = 0): Promise<string> =>
    (await run([`${bin}/fastmcp`, verb, ...server, "--json", ...args], { code })).stdout;
  function call(
    name: string,
    input: Record<string, string>,
    flags: string[] = [],
    code = 0,
  ): Promise<string> {
    // Beside --command, fastmcp would take the first key=value word for a server.
    const args = target.length === 1
      ? Object.entries(input).map((pair) => pair.join("="))
      : ["--input-json", JSON.stringify(input)];
    return fastmcp("call", ["--target", name, ...flags, ...args], code);
  }

  const listed = reader(await fastmcp("list", ["--resources", "--prompts"]));
  assert.deepEqual(each(listed("tools"), "name"), TOOLS);
  assert.deepEqual(each(listed("resources"), "uri"), [TEMPLATE]);
  assert.deepEqual(each(listed("prompts"), "name"), ["triage_failure"]);
  assert.deepEqual(
    reader(await call("find_municipalities", { query: "Yokohama" }))("structured_content"),
    YOKOHAMA,
  );
  assert.match(await call("run_test_case", { case_id: "TC-9" }, [], 1), /There is no test case/);
  assert.match(await call(TEMPLATE, {}), /# Test plan/);
  assert.match(await call("triage_failure", { case_id: "TC-002" }, ["--prompt"]), /FAIL 3\./);
}

function reader(json: string): (path: string) => unknown {
  const value: unknown = JSON.parse(json);
  return (path) => valueAt(value, path.split("."));
}

function each(list: unknown, key: string): unknown[] {
  return asArray(list).map((item) => valueAt(item, [key]));
}
