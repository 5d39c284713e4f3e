import assert from "node:assert/strict";
import { trialsOf } from "../../tests/support/trials.ts";
import { baselineGate, thresholdGate } from "./gates.ts";
import { summarize } from "./summarize.ts";

const run = (words, about) => summarize(trialsOf({}, words), about);
const mix = (counts) => Object.entries(counts).map(([word, count]) => `${word} `.repeat(count)).join("");

Deno.test("a threshold is settled only if the unscored trials could not change it", () => {
  for (
    const [counts, status] of [
      [{ P: 9, F: 1 }, "passed"],
      [{ P: 9, E: 1 }, "passed"],
      [{ P: 8, F: 2 }, "failed"],
      [{ P: 1, F: 2, E: 7 }, "failed"],
      [{ P: 1, E: 9 }, "unsettled"],
      [{ P: 8, F: 1, I: 1 }, "unsettled"],
    ]
  ) assert.equal(thresholdGate(run(mix(counts)), 0.9).status, status, JSON.stringify(counts));
  assert.equal(thresholdGate(run("E E"), 0).status, "unsettled");
  assert.equal(thresholdGate(summarize([]), 0).status, "unsettled");
  assert.equal(thresholdGate(run("P P", { missing: 1 }), 0.5).status, "unsettled");
});

Deno.test("a baseline fails a real drop, passes noise, and is unsettled without evidence", () => {
  for (
    const [before, after, status] of [
      [{ P: 20 }, { P: 19, F: 1 }, "passed"],
      [{ F: 20 }, { P: 20 }, "passed"],
      [{ P: 3 }, { P: 3 }, "passed"],
      [{ P: 20 }, { P: 15, F: 5 }, "failed"],
      [{ P: 20 }, { P: 15, F: 4, E: 1 }, "unsettled"],
      [{ P: 20 }, { P: 17, E: 3 }, "unsettled"],
      [{ P: 20 }, { E: 20 }, "unsettled"],
      [{ P: 2, E: 18 }, { P: 2, F: 18 }, "unsettled"],
      [{ P: 3 }, { F: 3 }, "unsettled"],
    ]
  ) {
    assert.equal(
      baselineGate(run(mix(after)), run(mix(before))).status,
      status,
      JSON.stringify([before, after]),
    );
  }
});

Deno.test("a new model is held against an old one, but other cells and other cases are not", () => {
  const grid = (model, word, sizes = [5, 250]) =>
    summarize(sizes.flatMap((tools) => trialsOf({ model, tools }, mix({ [tools === 5 ? "P" : word]: 10 }))));
  const { status, reasons } = baselineGate(grid("new", "F"), grid("old", "P"));
  assert.equal(status, "failed");
  assert.match(reasons[0], /^Cell 2 \(tools 250\) is 100 points below/);
  assert.equal(baselineGate(grid("old", "P", [6, 7]), grid("old", "P")).status, "unsettled");
  assert.match(
    baselineGate(summarize(trialsOf({}, "P", { case: "other" })), run("P")).reasons[0],
    /shares no/,
  );
});
