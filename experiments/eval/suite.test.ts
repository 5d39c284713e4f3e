import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { parseJsonOrYaml } from "../../base/data-file.ts";
import { loadCatalogs } from "./catalog/load.ts";
import { crossSuite } from "./cross.ts";
import { type Experiment, fingerprintOf, jobsOf, requestsOf } from "./experiment.ts";
import { checkSuite } from "./suite.ts";

const NO_SERVERS = { isConfig: () => Promise.resolve(false), list: () => assert.fail() };
const MODEL = { label: "a", name: "a", url: "http://localhost/v1", params: {} };

async function experimentOf(text: string, name = "s.yaml"): Promise<Experiment> {
  const suite = checkSuite(await parseJsonOrYaml(text, name));
  return crossSuite(
    suite,
    await loadCatalogs(suite, { folder: ".", warn: assert.fail, servers: NO_SERVERS }),
    [MODEL],
    name,
  );
}

const ONE_CASE = "cases: [{prompt: Get order 1, expect: get_order}]\n";

Deno.test("every factor is crossed, and one that is left out gets no column", async () => {
  const all = await experimentOf(
    `${ONE_CASE}prompts: [x, y]\ntools: [5, all]\ndistractors: [random, similar]\nposition: [first, last]\n` +
      "validation: [coerce, strict]\nsearch: [off, on]\nrepeats: 3",
  );
  assert.equal(new Set(all.cells.map(({ factors }) => JSON.stringify(factors))).size, 64);
  const { size, system, strict, search, position, distractors } = all.cells.at(-1)!;
  assert.deepEqual([size, system, strict, search, position, distractors], [
    250,
    "y",
    true,
    true,
    "last",
    "similar",
  ]);
  assert.equal(requestsOf(jobsOf(all), "usual"), 3 * (32 * 2 + 32 * 3));
  assert.deepEqual((await experimentOf(ONE_CASE)).cells[0]!.factors, { model: "a", tools: 250 });
});

Deno.test("catalogs are paired across cells, nested by size, and drawn anew for each repeat and seed", async () => {
  const drawn = async (more: string, repeat = 0): Promise<string[][]> => {
    const { cells, cases } = await experimentOf(ONE_CASE + more);
    return await Array.fromAsync(
      cells,
      async (cell) => (await cases[0].tools(cell, repeat)).map(({ definition }) => definition.name),
    );
  };
  const [small, large, smallAgain] = await drawn("prompts: [x, y]\ntools: [5, 40]");
  assert.deepEqual([small!.length, new Set(large).size, small!.includes("get_order")], [5, 40, true]);
  assert.deepEqual(smallAgain, small);
  assert.deepEqual(large!.filter((name) => small!.includes(name)), small);
  assert.notDeepEqual((await drawn("tools: 5", 1))[0], small);
  assert.notDeepEqual((await drawn("tools: 5\nseed: 2"))[0], small);

  const placed = await drawn("tools: 5\nposition: [first, middle, last]");
  assert.deepEqual(placed.map((names) => names.indexOf("get_order")), [0, 2, 4]);
  for (const names of placed) assert.deepEqual(names.toSorted(), small!.toSorted());
  const [similar] = await drawn("tools: 5\ndistractors: similar");
  assert(similar!.every((name) => /order/.test(name)), String(similar));
});

Deno.test("the fingerprint follows the experiment and not its spelling", async () => {
  const of = async (text: string, name?: string): Promise<string> =>
    fingerprintOf(await experimentOf(text, name));
  const json = '// a comment\n{"cases": [{"expect": [{"tool": "get_order"}], "prompt": "Get order 1"}],}';
  assert.equal(await of(json, "other.jsonc"), await of(ONE_CASE));
  const changes = ["", "seed: 2", "tools: 5", "prompts: {a: x}", "prompts: {a: y}", "maxRounds: 1"];
  const prints = await Promise.all(changes.map((change) => of(ONE_CASE + change)));
  prints.push(await of(ONE_CASE.replace("get_order", "list_orders")));
  assert.equal(new Set(prints).size, prints.length);
});

Deno.test("a faulty suite is refused with the place and the remedy", async () => {
  const refusals: [string, RegExp][] = [
    ["format: 2\nnew: 1", /s.yaml:1:9: format is 2. Expected 1/],
    ["repeat: 3", /s.yaml:1:\d+: the file has the unknown key "repeat". Did you mean "repeats"/],
    ["- a", /s.yaml:1:1: the file is \["a"\]. Expected a suite/],
    ["tools: inventory", /s.yaml:1:8: tools is "inventory".*"catalog"/],
    ["tools: [5, 5]", /s.yaml:1:12: tools has this value twice/],
    ["tools: [5, 251]", /s.yaml:1:12: the catalog has 250 tools, not 251/],
    ["tools: 1", /expects 2 tools, which do not fit a catalog of 1/],
    ["position: [first, end]", /s.yaml:1:19: position\[1\] is "end". Expected one of/],
    ["prompts: [a, 5]", /s.yaml:1:14: prompts\[1\] is 5/],
    ["models: []", /models is \[\]. Expected at least one value/],
    ["params: {messages: []}", /which the lab sets/],
    ["catalog: inventry", /s.yaml:1:10: .*Did you mean "inventory"/],
    ["catalog: real-estate", /the built-in cases need the catalog inventory/],
    ["cases:\n- prompt: a", /s.yaml:2:3: cases\[0\].expect is missing. Expected a tool's name/],
    ["cases:\n- prompt: a\n  expect:", /cases\[0\].expect is empty/],
    ["cases:\n- prompt: a\n  expect: get_ordr", /s.yaml:3:11: .*Did you mean "get_order"/],
    ["cases:\n- prompt: a\n  expect: {tool: get_order, args: {}}", /expect has the unknown key "args"/],
    [
      "cases:\n- {prompt: a, expect: {tool: get_order, arguments: {idd: 1}}}",
      /s.yaml:2:58: .*no argument "idd"/,
    ],
    [
      "cases:\n- {prompt: a, expect: {tool: get_order, arguments: {id: {$regx: a}}}}",
      /s.yaml:2:\d+: .*\$regex/,
    ],
    ["cases:\n- {prompt: a, expect: none}\n- {prompt: a, expect: none}", /s.yaml:3:3: an earlier case/],
    [`tools: [${Array.from({ length: 200 }, (_, i) => i + 2)}]\nrepeats: 1000`, /limit of 100000 trials/],
  ];
  for (const [text, message] of refusals) {
    await assert.rejects(experimentOf(text), { name: "UserError", message });
  }
});

Deno.test("where a schema is silent on other arguments, only a near miss is refused", async () => {
  const catalog = fileURLToPath(new URL("../../examples/testing/tracker.yaml", import.meta.url));
  const suite = (args: object): string =>
    JSON.stringify({ catalog, cases: [{ prompt: "a", expect: { tool: "get_issue", arguments: args } }] });
  await assert.rejects(experimentOf(suite({ idd: 7 })), /no argument "idd". Did you mean "id"/);
  assert.equal((await experimentOf(suite({ id: 7, verbose: true }))).cases.length, 1);
});
