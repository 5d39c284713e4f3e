import assert from "node:assert/strict";
import { trialsOf } from "../../tests/support/trials.ts";
import { summarize } from "./summarize.ts";
import { conclusions } from "./wording.ts";

const named = (...names) => names.map((name) => ({ name }));

Deno.test("an endpoint's failure is counted apart, and each case weighs the same", () => {
  const [cell] = summarize(trialsOf({}, "PPPP FEEE EEEI")).cells;
  const { n, passed, endpoint_errors, inconclusive, cases, rate } = cell;
  assert.deepEqual([n, passed, endpoint_errors, inconclusive, cases, rate], [5, 4, 6, 1, 2, 0.5]);
});

Deno.test("repeats that only agree do not narrow the interval", () => {
  const [once, often] = ["P P F", "PPPPPP PPPPPP FFFFFF"].map((words) =>
    summarize(trialsOf({}, words)).cells[0]
  );
  assert.deepEqual([often.low, often.high], [once.low, once.high]);
});

Deno.test("pass^k draws without replacement", () => {
  const [{ pass_k }] = summarize(trialsOf({}, "PPPP PPFF")).cells;
  assert.deepEqual(pass_k.map(({ k, rate }) => [k, rate]), [[1, 0.75], [2, 0.583333], [3, 0.5], [4, 0.5]]);
});

Deno.test("a measure or a cost counts only scored trials that have it", () => {
  const trials = trialsOf({}, "P F P E");
  for (const [i, schema_valid] of [true, false, null, false].entries()) {
    Object.assign(trials[i], {
      schema_valid,
      latency_ms: [10, 20, 90, 9000][i],
      input_tokens: [4, null, 8, 1][i],
    });
  }
  const [cell] = summarize(trials).cells;
  assert.deepEqual([cell.schema_valid.n, cell.schema_valid.rate, cell.right_tool.rate], [2, 0.5, null]);
  assert.deepEqual([cell.median_latency_ms, cell.p95_latency_ms, cell.mean_input_tokens], [20, 83, 6]);
});

Deno.test("a try that was made again counts once, however its factors are ordered", () => {
  const { cells } = summarize([...trialsOf({ a: 1, b: 2 }, "E P"), ...trialsOf({ b: 2, a: 1 }, "P")]);
  assert.deepEqual(cells.map(({ passed, endpoint_errors }) => [passed, endpoint_errors]), [[2, 0]]);
});

Deno.test("pairing finds a difference that overlapping intervals hide", () => {
  const { cells: [a, b], comparisons: [one] } = summarize([
    ...trialsOf({ model: "a" }, "P ".repeat(10) + "F ".repeat(20)),
    ...trialsOf({ model: "b" }, "P ".repeat(18) + "F ".repeat(12)),
  ]);
  assert.ok(b.low < a.high);
  assert.deepEqual([one.to, one.verdict, one.p, one.could_miss], [{ model: "b" }, "better", 2 / 256, null]);
});

Deno.test("a factor is also compared over all cells, in one direction whatever the cells' order", () => {
  const cell = (model, tools) => trialsOf({ model, tools }, (model === "a" ? "P " : "F ").repeat(12));
  const { comparisons } = summarize([cell("a", 5), cell("b", 5), cell("b", 250), cell("a", 250)].flat());
  assert.equal(comparisons.length, 6);
  assert.deepEqual(
    comparisons.filter(({ cells }) => cells === null).map(({ to, verdict }) => [to, verdict]),
    [[{ model: "b" }, "worse"], [{ tools: 250 }, "no detectable difference"]],
  );
});

Deno.test("an interval never contradicts its verdict", () => {
  const [one] =
    summarize([...trialsOf({ m: 1 }, "PPPP ".repeat(8)), ...trialsOf({ m: 2 }, "PPPF ".repeat(8))])
      .comparisons;
  assert.deepEqual([one.verdict, one.high], ["worse", 0]);
});

Deno.test("too few cases give no winner, and the reader is told so", () => {
  const summary = summarize([
    ...trialsOf({ m: 1, p: 1 }, "PPP PPP PPP"),
    ...trialsOf({ m: 2, p: 2 }, "FFF FFF FFF"),
  ]);
  assert.match(conclusions(summary).join(" "), /^No detectable .* up to 100 points .* takes at least 6,/);
});

Deno.test("calls pair with expectations by name first, and failures follow the order of stages", () => {
  const { confusion, failures } = summarize([
    ...trialsOf({ m: 1 }, "F", { expected: named("a", "b", "c"), calls: named("x", "a") }),
    ...trialsOf({ m: 2 }, "FF", { calls: named("a"), stage: "emit", rightly_no_call: false }),
    ...trialsOf({ m: 3 }, "FE", { stage: "offer", expected: named("c") }),
  ]);
  assert.deepEqual(confusion.map(Object.values), [[null, "a", 2], ["a", "a", 1], ["b", "x", 1], [
    "c",
    null,
    1,
  ]]);
  assert.deepEqual(failures.map(({ stage, count }) => [stage, count]), [["offer", 1], ["emit", 2], [
    null,
    1,
  ]]);
});

Deno.test("a mix-up needs an expectation, and a wrong count of the right tool is none", () => {
  const pairs = (fields) => summarize(trialsOf({ m: 1 }, "F", fields)).confusion.map(Object.values);
  assert.deepEqual(pairs({ calls: named("a") }), []);
  assert.deepEqual(pairs({ expected: named("a", "a"), calls: named("a") }), [["a", "a", 1]]);
  assert.deepEqual(pairs({ expected: named("a", "b"), calls: named("a", "a") }), [["a", "a", 1]]);
  assert.deepEqual(pairs({ expected: named("a"), calls: named("a", "x") }), [["a", "a", 1], ["a", "x", 1]]);
});
