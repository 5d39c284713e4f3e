import assert from "node:assert/strict";
import { standalonePage } from "../../experiments/plots/page.ts";
import { RESULTS_CSS } from "../../experiments/results/html/style.ts";
import { titledSummaryHtml } from "../../experiments/results/html/summary.ts";
import { thresholdGate } from "../../experiments/results/gates.ts";
import { summarize } from "../../experiments/results/summarize.ts";
import { BASE_STYLE } from "../../web/pages/style.ts";
import { tempDir } from "../support/process.ts";
import { trialsOf } from "../support/trials.ts";
import { assertAccessible, browserTests, screenshot } from "./support.ts";

const test = browserTests();
const MARKUP = '"><img src=x onerror=alert(1)>';

test("the results page opens from disk, plots the sizes, and shows markup as text", async (page) => {
  const wrong = {
    expected: [{ name: "get_order" }],
    calls: [{ name: MARKUP }],
    stage: "choose",
    detail: MARKUP,
  };
  const trials = ["small", MARKUP].flatMap((model, m) =>
    [5, 50, 250].flatMap((tools, t) =>
      trialsOf({ model, tools }, "FF ".repeat((m + 1) * t * 6) + "PP ".repeat(30 - (m + 1) * t * 6) + "PE")
    )
  ).map((trial) => trial.outcome === "fail" ? { ...trial, ...wrong } : trial);
  const summary = summarize(trials, { title: MARKUP });
  summary.gates.push(thresholdGate(summary, 0.5));
  using dir = tempDir();
  const styles = [BASE_STYLE.text, RESULTS_CSS];
  await page.goto(
    `file://${
      dir.write("a.html", await standalonePage({ title: MARKUP, body: titledSummaryHtml(summary), styles }))
    }`,
  );

  assert.equal(await page.locator("h1").textContent(), MARKUP);
  assert.equal(await page.locator("img").count(), 0);
  const markers = await page.locator(".series.s1 .marker").all();
  const [a, b, c] = await Promise.all(markers.map((marker) => marker.boundingBox()));
  assert.ok(a.x < b.x && b.x < c.x && a.y < b.y && b.y < c.y, "the line falls from left to right");
  await assertAccessible(page);
  await screenshot(page, "results");
});
