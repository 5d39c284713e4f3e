import assert from "node:assert/strict";
import { readLines } from "../../base/lines.ts";
import { spawnCli, tempDir } from "../support/process.ts";
import { longTurn } from "../support/trace-pages.ts";
import { jsonl } from "../support/traces.ts";
import { assertAccessible, browserTests, screenshot, tabTo } from "./support.ts";

const test = browserTests();

test("a long turn opens at its broken round, and any other is a click away", async (page) => {
  using dir = tempDir();
  Deno.writeTextFileSync(`${dir.path}/long.jsonl`, jsonl(await longTurn({ rounds: 150, lost: 87 })));
  await using why = spawnCli(["why", `${dir.path}/long.jsonl`, "--open"]);
  await page.goto((await readLines(why.stdout, 1000).next()).value);
  await page.locator(".turn").click();
  await page.locator(".growth svg").waitFor();
  assert.deepEqual(await page.locator(".fold[open]").evaluateAll((all) => all.map(({ id }) => id)), [
    "round-87",
    "round-88",
  ]);
  assert.match(await page.locator("#round-87 mark").first().innerText(), /blue folder/);
  assert.equal(await page.locator("#round-120").isVisible(), false);
  await assertAccessible(page);
  await screenshot(page, "long-turn");

  await tabTo(page.locator("#rounds-101 > summary"));
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "120", exact: true }).click();
  await page.getByRole("heading", { name: "Round 120 of 151" }).waitFor();
  assert.match(await page.locator(".added").innerText(), /part-119\.ts/);
  await page.locator(".arrow").first().click();
  assert.match(
    await page.locator("details[open] pre").first().innerText(),
    /part-1\.ts[^]*part-60\.ts[^]*part-119\.ts/,
  );
  await assertAccessible(page);
  await screenshot(page, "long-turn-round");

  await page.getByRole("link", { name: "The whole turn" }).click();
  await page.locator("#round-120").waitFor();
  await assertAccessible(page);
  await screenshot(page, "long-turn-unfolded");
});
