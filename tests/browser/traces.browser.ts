import assert from "node:assert/strict";
import { diagnose, sendDirect, sendViaChat, startLab } from "../../mod.ts";
import { ROOT, spawnCli } from "../support/process.ts";
import { tapOf } from "../support/tap.ts";
import { assertAccessible, browserTests, screenshot } from "./support.ts";

const test = browserTests();
const PROMPT = "Find municipalities named Yokohama";
const TEXT_QUIRK = "lab-model:call-as-text-hermes";

async function openTurn(page, text) {
  await page.locator(".turn", { hasText: text }).first().click();
  await page.locator(".sequence").waitFor();
}

test("turns arrive live, and can be paused and filtered", async (page) => {
  await using lab = await startLab({ mock: { faults: [{ tool: "find_stations", fault: "httpStatus" }] } });
  await page.goto(`${lab.url}/traces`);
  await page.getByText("No turns yet").waitFor();
  await assertAccessible(page);
  await screenshot(page, "traces-empty");

  await sendViaChat({ lab, prompt: PROMPT, chatId: "first" });
  await page.locator(".turn[data-verdict=PASS]").focus();
  await sendDirect({ lab, tool: "find_municipalities", arguments: { query: "Matsudo" } });
  await sendViaChat({ lab, prompt: "Find stations in 14109" });
  await sendViaChat({ lab, prompt: "Prices in Matsudo for 2022" });
  await sendViaChat({ lab, prompt: `${PROMPT} and Matsudo`, modelName: "lab-model:arguments-cut-off" });
  await sendViaChat({ lab, prompt: PROMPT, modelName: TEXT_QUIRK });
  const turns = (count) =>
    page.waitForFunction((n) => document.querySelectorAll(".turn").length === n, count);
  await turns(6);
  assert.equal(await page.locator(":focus").getAttribute("data-verdict"), "PASS");
  await assertAccessible(page);
  await screenshot(page, "traces");

  await page.getByRole("link", { name: "Broke 3" }).click();
  await page.locator(".tabs [aria-current=true]", { hasText: "Broke" }).waitFor();
  await page.getByLabel("Tool", { exact: true }).selectOption("find_stations");
  await turns(1);
  await page.getByLabel("Id or text").fill("first");
  await page.getByRole("link", { name: "Show all turns" }).click();
  await turns(6);

  await page.getByRole("button", { name: "Live" }).click();
  await sendViaChat({ lab, prompt: "Hello" });
  await page.waitForTimeout(1300);
  assert.equal(await page.locator(".turn").count(), 6);
  await page.getByRole("button", { name: "Paused" }).click();
  await turns(7);
  await lab.close();
  await page.getByText("The lab does not answer").waitFor();
});

test("a broken turn can be read and downloaded by keyboard", async (page) => {
  await using lab = await startLab({ tools: ["real-estate"] });
  await sendViaChat({ lab, prompt: PROMPT, modelName: TEXT_QUIRK });
  const tabTo = async (selector) => {
    for (let presses = 0; !await page.locator(`${selector}:focus`).count(); presses++) {
      assert.ok(presses < 40, `Tab never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await page.goto(`${lab.url}/traces`);
  await tabTo(".turn");
  await page.locator(".sequence").waitFor();
  assert.equal(await page.locator(".stages li").count(), 10);
  assert.match(await page.locator(".sequence .bad").innerText(), /<tool_call>/);
  assert.match(await page.locator("details[open] mark").first().innerText(), /find_municipalities/);
  assert.equal(await page.locator(".tools tbody tr").count(), 3);
  await assertAccessible(page);
  await screenshot(page, "turn");

  const [download] = await Promise.all([page.waitForEvent("download"), tabTo("#get-trace")]);
  assert.equal((await diagnose(await download.path()))[0].antipattern_id, "CALL_AS_TEXT");
  await tabTo("a.arrow");
  await page.locator("details[open]:target").waitFor();
});

test("a turn of several rounds is drawn in order", async (page) => {
  await using lab = await startLab({
    revisions: ["2025-11-25"],
    mock: { faults: [{ fault: "delay", ms: 120 }] },
  });
  await sendViaChat({ lab, prompt: "Prices in Matsudo for 2022" });
  await page.goto(`${lab.url}/traces`);
  await openTurn(page, "PASS");
  const names = await page.locator(".arrow b").allInnerTexts();
  assert.deepEqual(names.slice(names.indexOf("prompt + 5 tools")), [
    ...["prompt + 5 tools", "1 call", "tools/call", "result"],
    ...["1 result + 5 tools", "1 call", "tools/call", "result"],
    ...["1 result + 5 tools", "text"],
  ]);
  await assertAccessible(page);
  await screenshot(page, "turn-passed");
});

test("markup in prompts, ids, tool names and results stays text", async (page) => {
  const markup = `"'><img src=x onerror=alert(1)></pre><script>alert(2)</script>`;
  const mock = {
    tools: [{ name: markup, description: markup, inputSchema: { type: "object", properties: {} } }],
    model: [{ calls: [{ tool: markup, arguments: { [markup]: markup } }], text: markup }],
    faults: [{ fault: "toolError", message: markup }],
  };
  await using lab = await startLab({ mock });
  await sendViaChat({
    lab,
    prompt: markup + "x".repeat(300),
    chatId: markup.replaceAll(" ", "/"),
    modelName: markup,
  });
  const assertText = async () => {
    assert.equal(await page.locator("main img, main script").count(), 0);
    assert.ok((await page.locator("main").innerText()).includes(markup));
    await assertAccessible(page);
  };
  await page.goto(
    `${lab.url}/traces?${new URLSearchParams({ q: markup.replaceAll(" ", "/"), tool: markup })}`,
  );
  await assertText();
  await openTurn(page, "MCP_ERROR");
  for (const closed of await page.locator("details:not([open]) summary").elementHandles()) {
    await closed.click();
  }
  await assertText();
  await screenshot(page, "turn-markup");
  assert.equal((await page.goto(`${lab.url}/traces/${encodeURIComponent(markup)}`)).status(), 404);
  assert.equal(await page.locator("main img, main script").count(), 0);
});

test("a tap asks for its token, and then shows its turns", async (page) => {
  await using lab = await startLab();
  await using tap = await tapOf({ mcp: lab.mcpUrl, token: "open-sesame" });
  await page.goto(`${tap.url}/traces`);
  await page.getByLabel("Token").fill("open-sesame");
  await page.keyboard.press("Enter");
  await page.getByText("No turns yet").waitFor();
  const headers = { "x-lab-token": "open-sesame" };
  await sendDirect({ mcp: `${tap.url}/mcp`, headers, tool: "find_stations", arguments: {} });
  await openTurn(page, "ARGUMENTS_BREAK_SCHEMA");
  await assertAccessible(page);
});

test("why --open shows the turns of files", async (page) => {
  const cases = ["schema-emptied", "no-follow-up", "voice-promise-despite-required", "accept-header-refused"];
  for (const name of cases) {
    const child = spawnCli(["why", `${ROOT}fixtures/cases/${name}.har`, "--open", "--json"]);
    try {
      const { value } = await child.stdout.getReader().read();
      await page.goto(JSON.parse(new TextDecoder().decode(value)).url);
      await openTurn(page, "✗");
      assert.ok(await page.locator("details[open] mark").first().isVisible(), name);
      await screenshot(page, `turn-${name}`);
    } finally {
      child.kill();
      await child.status;
    }
  }
});
