import assert from "node:assert/strict";
import { startLab } from "../../mod.ts";
import { PROMPT } from "../support/pages.ts";
import { assertAccessible, browserTests, screenshot } from "./support.ts";

const test = browserTests();
const TOKEN = "right-token-1";

function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

async function follow(page, link, url) {
  await link.click();
  await page.waitForURL(url);
}

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await Promise.all([page.waitForEvent("load"), press(page, "Sign in")]);
}

for (const javaScriptEnabled of [true, false]) {
  const mode = javaScriptEnabled ? "with scripts" : "without scripts";

  test(`${mode}, a long form's result is in sight, and Back and reload do not call again`, async (page) => {
    const properties = Object.fromEntries(
      Array.from({ length: 60 }, (_, n) => [`f${n}`, { type: "string" }]),
    );
    const tools = [{ name: "wide", inputSchema: { type: "object", properties } }];
    await using lab = await startLab({ mock: { tools } });
    await page.goto(lab.url);
    await page.locator(".tool > summary").click();
    await page.getByLabel("f59").fill("kept");
    await press(page, "Call");
    await page.waitForURL(/#result$/);
    const { y } = await page.getByTestId("tool-result").boundingBox();
    assert.ok(y > 0 && y < page.viewportSize().height - 50, `the result is at ${y}`);
    await page.screenshot({ path: "test-results/pages/home-long-form.png", caret: "initial" });
    await follow(page, page.getByRole("link", { name: "Open the trace" }), /\/traces\/\d+$/);
    await page.goBack();
    await page.reload();
    assert.match(await page.getByTestId("tool-result").innerText(), /Result/);
    assert.equal(await page.getByLabel("f59").inputValue(), "kept");
    assert.equal((await lab.calls()).length, 1);
    await Promise.all([page.waitForEvent("load"), press(page, "Call")]);
    assert.equal((await lab.calls()).length, 2);
  }, { javaScriptEnabled });

  test(`${mode}, a message outlasts sign-in, a wrong token and Back`, async (page) => {
    await using lab = await startLab({ token: TOKEN });
    await page.goto(`${lab.url}/c?token=${TOKEN}`);
    await page.getByLabel("Message").fill(PROMPT);
    await page.getByLabel("Model and quirk").selectOption("lab-model:promises-call");
    await page.context().clearCookies();
    await press(page, "Send");
    await signIn(page, "guess");
    await signIn(page, TOKEN);
    await page.goBack();
    await page.goBack();
    assert.equal(await page.getByLabel("Message").inputValue(), PROMPT);
    await page.screenshot({ path: "test-results/pages/chat-draft.png", caret: "initial" });
    await press(page, "Send");
    assert.match(await page.locator(".turn").innerText(), /PROMISE_WITHOUT_CALL/);
  }, { javaScriptEnabled });
}

test("a slow form says that it waits, and after Stop it can be sent again", async (page) => {
  await using lab = await startLab();
  const devtools = await page.context().newCDPSession(page);
  const forms = [["/c", "#send-message-button", ".turn"], ["/", ".tool button", "#result"]];
  for (const [path, button, outcome] of forms) {
    await lab.reset();
    await lab.addFaults({ fault: "hang", call: 1 });
    await page.goto(lab.url + path);
    await page.getByLabel("Message").fill(PROMPT);
    if (path === "/") await page.locator(".tool > summary").first().click();
    // Playwright cannot read a page while it is being left, so the click and the look are one step.
    const status = await page.locator(button).first().evaluate((element) => {
      element.click();
      element.click();
      return element.form.querySelector("[role=status]").textContent;
    });
    assert.match(status, /^Waiting/);
    while (!(await (await fetch(`${lab.url}/_lab/trace`)).text()).includes('"pending"')) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    await devtools.send("Page.stopLoading");
    await page.getByText("Waiting for the").waitFor({ state: "detached", timeout: 10_000 });
    await page.locator(button).first().click();
    assert.match(await page.locator(outcome).innerText(), /PASS|Result|Tool error/);
  }
});

test("a message of spaces stays on the page, and a lost chat says what happened", async (page) => {
  await using lab = await startLab();
  await page.goto(`${lab.url}/c`);
  const url = page.url();
  await page.getByLabel("Message").fill("   ");
  await press(page, "Send");
  assert.equal(page.url(), url);
  await page.getByLabel("Message").fill(PROMPT);
  await press(page, "Send");
  await follow(page, page.getByRole("link", { name: "Open the trace" }), /\/traces\/\d+$/);
  await assertAccessible(page);
  await screenshot(page, "turn-of-chat");
  await follow(page, page.getByRole("link", { name: "Open the chat" }), /#turn-\d+$/);
  await lab.reset();
  await page.reload();
  assert.match(await page.getByTestId("chat-lost").innerText(), /restart/);
  await assertAccessible(page);
  await screenshot(page, "chat-lost");
});
