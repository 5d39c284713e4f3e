import assert from "node:assert/strict";
import { startLab } from "../../mod.ts";
import { articleReply, MARKUP, MARKUP_MOCK, PROMPT, WIKIPEDIA } from "../support/pages.ts";
import { runCli, tempDir } from "../support/process.ts";
import { traceOf } from "../support/wire.ts";
import { assertAccessible, browserTests, screenshot, tabTo } from "./support.ts";

const test = browserTests();

function turn(page, index) {
  return page.locator(".turn").nth(index);
}

test("the first minute: a call succeeds, one fails, and the page says why", async (page) => {
  await using lab = await startLab();
  await page.goto(lab.url);
  await assertAccessible(page);
  await screenshot(page, "home");
  await page.getByRole("button", { name: "Run a tool call" }).click();
  assert.match(await turn(page, 0).innerText(), /14109[^]*PASS[^]*client → server\s+find_municipalities/);
  await page.getByRole("button", { name: "See one fail, and why" }).click();
  assert.match(await turn(page, 1).innerText(), /emit · CALL_AS_TEXT[^]*Fix\s+Turn on/);
  assert.equal(await page.locator("[data-status=broken]").getAttribute("data-stage"), "emit");
  await assertAccessible(page);
  await screenshot(page, "chat");

  await page.reload();
  assert.equal((await lab.calls()).length, 1);
  await turn(page, 1).getByRole("link", { name: "Open the trace" }).click();
  await page.waitForURL(`${lab.url}/traces/*`);
  await page.locator("main").getByText("CALL_AS_TEXT").filter({ visible: true }).first().waitFor();
});

test("a page's own fetch makes a whole MCP handshake", async (page) => {
  await using lab = await startLab();
  await page.goto(lab.url);
  const seen = await page.evaluate(async () => {
    const url = document.querySelector("#mcp-url").textContent;
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    async function send(id, method, params) {
      const body = JSON.stringify({ jsonrpc: "2.0", id, method, params });
      const response = await fetch(url, { method: "POST", headers, body });
      headers["mcp-session-id"] ??= response.headers.get("mcp-session-id");
      const data = /^data: (\{.*)$/m.exec(await response.text());
      return data ? JSON.parse(data[1]).result : response.status;
    }
    const clientInfo = { name: "page", version: "1" };
    const opened = await send(1, "initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo,
    });
    headers["mcp-protocol-version"] = opened.protocolVersion;
    const initialized = await send(undefined, "notifications/initialized");
    const { tools } = await send(2, "tools/list");
    const called = await send(3, "tools/call", { name: tools[0].name, arguments: { query: "Yokohama" } });
    const ended = await fetch(url, { method: "DELETE", headers });
    return [opened.protocolVersion, initialized, called.structuredContent.result[0].code, ended.ok];
  });
  assert.deepEqual(seen, ["2025-11-25", 202, "14109", true]);
});

test("settings are copied as they are shown", async (page) => {
  await using lab = await startLab();
  await page.goto(lab.url);
  await page.getByText("LibreChat", { exact: true }).click();
  await page.locator("[data-copy=settings-librechat]").click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, await page.locator("#settings-librechat").textContent());
  assert.ok(copied.includes(lab.mcpUrl));
  await assertAccessible(page);
}, { permissions: ["clipboard-read", "clipboard-write"] });

test("by keyboard alone: try a tool, chat with a quirk, and read a section", async (page) => {
  await using lab = await startLab(WIKIPEDIA);
  const { keyboard } = page;
  async function enter(target) {
    await tabTo(target);
    await Promise.all([page.waitForEvent("load"), keyboard.press("Enter")]);
  }
  await page.goto(lab.url);
  await keyboard.press("Tab");
  assert.equal(await page.locator(":focus").innerText(), "Skip to the content");
  await tabTo(page.locator("summary", { hasText: "find_transaction_prices" }));
  await keyboard.press("Enter");
  for (const text of ["14109", "2024"]) {
    await keyboard.press("Tab");
    await keyboard.type(text);
  }
  await enter(page.locator("[open]").getByRole("button", { name: "Call" }));
  assert.match(await page.getByTestId("tool-result").innerText(), /Result[^]*"year": 2024/);
  await assertAccessible(page);
  await screenshot(page, "home-tried");

  await enter(page.getByRole("link", { name: "Chat", exact: true }));
  await assertAccessible(page);
  await screenshot(page, "chat-empty");
  await tabTo(page.getByLabel("Model and quirk"));
  await keyboard.type("promises");
  await keyboard.press("Shift+Tab");
  await keyboard.type(PROMPT);
  await keyboard.press("Shift+Enter");
  await keyboard.type("please");
  await enter(page.getByLabel("Message"));
  assert.equal(await page.locator(".prompt").textContent(), `${PROMPT}\nplease`);
  assert.match(await turn(page, 0).innerText(), /PROMISE_WITHOUT_CALL/);
  await page.locator("#chat-input:focus").waitFor();

  await enter(page.getByRole("link", { name: "Wikipedia" }));
  await assertAccessible(page);
  await screenshot(page, "wiki-empty");
  await tabTo(page.getByLabel("Title"));
  await keyboard.type("Yokohama, Japan");
  await enter(page.getByLabel("Title"));
  await tabTo(page.getByTestId("wiki-heading-select"));
  await keyboard.press("ArrowDown");
  await enter(page.getByTestId("wiki-show-section"));
  assert.match(await page.getByTestId("wiki-section").innerText(), /^Yokohama lies .* 18 wards\.$/);
  await assertAccessible(page);
  await screenshot(page, "wiki");
});

test("chat works with scripts turned off", async (page) => {
  await using lab = await startLab();
  await page.goto(`${lab.url}/c`);
  await page.getByLabel("Message").fill(PROMPT);
  await page.getByRole("button", { name: "Send" }).click();
  assert.match(await turn(page, 0).innerText(), /14109[^]*PASS/);
}, { javaScriptEnabled: false });

test("markup in a prompt, a tool's name, its result and an article stays text", async (page) => {
  using dir = tempDir();
  const wikipediaFixture = dir.write("a.json", articleReply("Odd", `Lead\n== ${MARKUP} ==\nBody ${MARKUP}`));
  await using lab = await startLab({ mock: MARKUP_MOCK, wikipediaFixture });
  async function assertText(locator, text) {
    assert.ok((await locator.textContent()).includes(text), await locator.textContent());
    assert.equal(await page.locator("#planted, main script").count(), 0);
  }
  await page.goto(lab.url);
  await assertText(page.locator(".tool > summary strong"), `echo${MARKUP}`);
  await page.locator(".tool > summary").click();
  await page.getByLabel("planted").fill(MARKUP);
  await page.getByLabel("choice").selectOption({ index: 1 });
  await page.getByRole("button", { name: "Call", exact: true }).click();
  await assertText(page.getByTestId("tool-result"), `result ${MARKUP}`);
  assert.deepEqual((await lab.calls())[0].arguments, { [MARKUP]: MARKUP, choice: MARKUP });
  await assertAccessible(page);

  await page.getByLabel("Message").fill(`Call echo${MARKUP}`);
  await page.getByRole("button", { name: "Send" }).click();
  await assertText(page.locator(".prompt"), MARKUP);
  await assertText(page.locator(".agent-turn"), `result ${MARKUP}`);
  await assertText(page.locator(".hops"), `echo${MARKUP}`);
  await assertAccessible(page);

  await page.goto(`${lab.url}/wiki?title=Odd`);
  await page.getByTestId("wiki-heading-select").selectOption({ index: 1 });
  await page.getByTestId("wiki-show-section").click();
  await assertText(page.getByTestId("wiki-section"), `Body ${MARKUP}`);
  await assertAccessible(page);
});

test("error and empty states say what to do next", async (page) => {
  await using lab = await startLab({ ...WIKIPEDIA, mock: { tools: [] } });
  const states = {
    "home-empty": ["/?q=zebra", /Add some|Try fewer/],
    "lost": ["/nowhere", /Go to Home/],
    "wiki-error": ["/wiki?title=Atlantis", /Atlantis/],
  };
  for (const [name, [path, advice]] of Object.entries(states)) {
    await page.goto(lab.url + path);
    assert.match(await page.locator("main").innerText(), advice);
    await assertAccessible(page);
    await screenshot(page, name);
  }
});

for (const client of ["openwebui", "librechat"]) {
  test(`the ${client} driver chats on the page, and sees a lost result`, async () => {
    using dir = tempDir();
    await using lab = await startLab();
    async function drive(path) {
      const flags = [
        "--client",
        client,
        "--url",
        lab.url + path,
        "--log",
        `${dir.path}/page.jsonl`,
        "--json",
      ];
      const { code, stdout, stderr } = await runCli(["chat", PROMPT, "--expect", "14109", ...flags]);
      assert.notEqual(code, 2, stderr);
      return { code, ...JSON.parse(stdout) };
    }
    const good = await drive("/");
    assert.deepEqual([good.code, good.meta.antipattern_id], [0, null]);
    assert.deepEqual((await lab.calls()).map((call) => call.chat_id), [good.chat_id]);
    await lab.addFaults({ fault: "structuredOnly" });
    const bad = await drive(`/c/${good.chat_id}`);
    assert.deepEqual([bad.code, bad.meta.antipattern_id], [1, "UI_NO_RESULT"]);
  });
}

test("a page of another origin cannot send a form, reset the lab or read the trace", async (page) => {
  await using lab = await startLab();
  await lab.setState("kept");
  const form = `<form method="post" action="${lab.url}/c/one"><button name="prompt" value="${PROMPT}">Go`;
  await using other = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(form, { headers: { "content-type": "text/html" } }),
  );
  await page.goto(`http://localhost:${other.addr.port}`);
  const read = await page.evaluate(async (url) => {
    await fetch(`${url}/_lab/reset`, { method: "POST", mode: "no-cors" });
    return await fetch(`${url}/_lab/trace`).then(() => "read", () => "refused");
  }, lab.url);
  await page.getByRole("button").click();
  await page.getByRole("heading", { name: "Not allowed" }).waitFor();
  assert.deepEqual([read, await lab.state(), await traceOf(lab.url)], ["refused", "kept", []]);
});

test("a person signs in with the token, and then stays inside the scope", async (page) => {
  await using lab = await startLab({ token: "right-token-1" });
  const root = `${lab.url}/scope/team`;
  async function signIn(token) {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  }
  await page.goto(root);
  await signIn("guess");
  assert.match(await page.getByRole("alert").innerText(), /wrong/);
  await assertAccessible(page);
  await screenshot(page, "sign-in");
  await signIn("right-token-1");
  assert.equal(await page.locator("#mcp-url").innerText(), `${root}/mcp`);
  await page.getByRole("button", { name: "See one fail, and why" }).click();
  await turn(page, 0).getByRole("link", { name: "Open the trace" }).click();
  await page.waitForURL(`${root}/traces/*`);
  await page.locator("main").getByText("CALL_AS_TEXT").filter({ visible: true }).first().waitFor();
  assert.equal(await page.evaluate(() => document.cookie), "");
  assert.deepEqual(await traceOf(lab.url, { "x-lab-token": "right-token-1" }), []);
});
