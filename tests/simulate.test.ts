import assert from "node:assert/strict";
import { coverage, differenceCoverage, falseAlarms, power } from "../scripts/simulate.ts";

const WORLD = { cases: 20, repeats: 5, rate: 0.8, correlation: 0.5, shape: "beta" };

Deno.test("intervals cover the truth at few cases and extreme rates, where unclustered ones do not", () => {
  for (
    const change of [{}, { cases: 3 }, { rate: 0.97, correlation: 1 }, { shape: "rare", correlation: 0.2 }]
  ) {
    const covered = coverage({ ...WORLD, ...change }, 200);
    assert.ok(covered >= 0.95, `${JSON.stringify(change)}: ${covered}`);
  }
  assert.ok(differenceCoverage(WORLD, 0.2, 100) >= 0.95);
  assert.ok(coverage({ ...WORLD, correlation: 0.9 }, 200, true) < 0.85);
});

Deno.test("identical models are seldom called different, in 2 cells or 24, or where one endpoint is flaky", () => {
  for (const [levels, outage] of [[[2], 0], [[2], 0.6], [[2, 2, 3, 2], 0]]) {
    const alarms = falseAlarms(WORLD, levels, 200, outage);
    assert.ok(alarms <= 0.05, `${levels}: ${alarms}`);
  }
});

Deno.test("a drop of 20 points on 30 cases is mostly found", () => {
  assert.ok(power({ ...WORLD, cases: 30 }, [2], 0.2, 200) > 0.8);
});
