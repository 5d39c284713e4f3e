import assert from "node:assert/strict";
import { sleep } from "../../base/sleep.ts";
import { launchBrowser } from "../../mock/chat/browser/launch.ts";
import { observe } from "../../mock/chat/browser/observe.ts";
import { diagnose } from "../../mod.ts";
import { jsonLines, runCli, tempDir } from "../support/process.ts";
import { ACCOUNT, servePage } from "./driver-pages.ts";

const PROMPT = "Find municipalities named Yokohama";
/** For the cases that wait their time out. The others end as soon as the page lets them. */
const SHORT = { timeoutMs: 6000 };

let browser;
Deno.test.beforeAll(async () => browser = await launchBrowser({ searchPath: Deno.env.get("PATH") }));
Deno.test.afterAll(() => browser.close());

function test(name, fn) {
  Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
}

async function visit(client, pageOptions, options = {}) {
  using dir = tempDir();
  await using site = servePage(client, pageOptions);
  await using page = await browser.newPage();
  const defaults = { prompt: PROMPT, timeoutMs: 60_000, screenshots: dir.path, warn: assert.fail };
  const row = await observe(page, { client, url: new URL(site.url), ...defaults, ...options });
  const picture = row.meta.screenshot && Deno.readTextFileSync(row.meta.screenshot);
  return { row, ...row.meta, typed: site.typed, picture };
}

async function assertFailure(seen, id, stage, detail) {
  assert.deepEqual([seen.row.outcome, seen.antipattern_id], ["error", id]);
  assert.match(seen.detail, detail);
  assert.equal(seen.picture.slice(1, 4), "PNG");
  const turns = await diagnose([seen.row]);
  assert.deepEqual(turns.map((turn) => [turn.verdict, turn.stage, turn.antipattern_id]), [
    ["ANTIPATTERN", stage, id],
  ]);
}

for (const client of ["openwebui", "librechat"]) {
  test(`${client}: logs in, sends the prompt whole, and waits for the last of the reply`, async () => {
    const prompt = "横浜 <b>$&</b>\nsecond line";
    const page = { login: true, pieces: ["14109, ", "Kanagawa"] };
    const seen = await visit(client, page, { account: ACCOUNT, prompt });
    assert.deepEqual(seen.typed, [prompt]);
    assert.deepEqual([seen.row.outcome, seen.row.chat_id], ["success", "chat-7"]);
    assert.deepEqual([seen.antipattern_id, seen.reply, seen.screenshot], [null, "14109, Kanagawa", null]);
  });

  test(`${client}: a wrong password is AUTH_BLOCKED, with what the page said`, async () => {
    const seen = await visit(client, { login: true }, { account: { ...ACCOUNT, password: "hunter2" } });
    await assertFailure(seen, "AUTH_BLOCKED", "connect", /Wrong password/);
    assert.doesNotMatch(JSON.stringify(seen.row), /hunter2/);
  });

  test(`${client}: the reply's heading and its calls are not the answer`, async () => {
    await assertFailure(await visit(client, {}, { expect: "Sapporo" }), "UI_NO_RESULT", "answer", /Sapporo/);
  });
}

test("a login with no account given is AUTH_BLOCKED", async () => {
  await assertFailure(await visit("openwebui", { login: true }), "AUTH_BLOCKED", "connect", /--email/);
});

test("a page that is refused with 403 is AUTH_BLOCKED", async () => {
  const seen = await visit("openwebui", { without: "composer", status: 403 });
  await assertFailure(seen, "AUTH_BLOCKED", "connect", /403/);
});

test("the password is not typed into a form on another host", async () => {
  await using other = servePage("openwebui", { login: true });
  const respond = () => `<script>location = "${other.url.replace("127.0.0.1", "localhost")}"</script>`;
  const seen = await visit("openwebui", { respond }, { account: ACCOUNT });
  await assertFailure(seen, "AUTH_BLOCKED", "connect", /another host, localhost/);
});

test("a page with no message box is SELECTOR_MISS", async () => {
  const seen = await visit("openwebui", { without: "composer" }, SHORT);
  await assertFailure(seen, "SELECTOR_MISS", "connect", /#chat-input/);
});

test("a missing send button is SEND_NOT_CLICKED", async () => {
  const seen = await visit("librechat", { without: "send" }, SHORT);
  await assertFailure(seen, "SEND_NOT_CLICKED", "connect", /send-button/);
});

test("a click that sends nothing is SEND_NOT_CLICKED", async () => {
  const seen = await visit("openwebui", { refusal: "Model not selected" });
  await assertFailure(seen, "SEND_NOT_CLICKED", "connect", /still in the box.*Model not selected/);
});

test("a dialog that covers the page is closed", async () => {
  assert.equal((await visit("openwebui", { dialog: true })).reply, "14109, Kanagawa");
});

test("no reply is TIMEOUT, though an earlier reply holds the expected text", async () => {
  const seen = await visit("librechat", { without: "reply", history: "14109" }, {
    ...SHORT,
    expect: "14109",
  });
  await assertFailure(seen, "TIMEOUT", "answer", /no reply/);
  assert.equal(seen.reply, null);
});

test("a reply that never ends is TIMEOUT, and its start is kept", async () => {
  const seen = await visit("openwebui", { endless: true }, SHORT);
  await assertFailure(seen, "TIMEOUT", "answer", /still being written/);
  assert.equal(seen.reply, "14109, Kanagawa");
});

test("expected text that only the prompt holds is UI_NO_RESULT", async () => {
  const seen = await visit("openwebui", {}, { expect: "Yokohama" });
  await assertFailure(seen, "UI_NO_RESULT", "answer", /"Yokohama"/);
});

test("an empty reply is UI_NO_RESULT", async () => {
  await assertFailure(await visit("librechat", { pieces: [] }), "UI_NO_RESULT", "answer", /empty/);
});

test("a page that is a plain form, with no script, can be driven", async () => {
  async function respond({ method }, { composer, send, reply }) {
    if (method === "POST") await sleep(1000);
    const answer = method === "POST" ? reply.replace("<p>", "<p>14109") : "";
    return `${answer}<form method="post">${composer}${send}</form>`;
  }
  const seen = await visit("librechat", { respond }, { expect: "14109" });
  assert.deepEqual([seen.antipattern_id, seen.reply], [null, "14109"]);
});

test("the command appends a row for each run, and exits 0 or 1", async () => {
  using dir = tempDir();
  await using site = servePage("openwebui", { login: true, pieces: ["KANAGAWA \u001b[2J"] });
  const log = `${dir.path}/trace.jsonl`;
  const login = ["--email", ACCOUNT.email, "--password", ACCOUNT.password];
  const args = ["chat", PROMPT, "--client", "Open-WebUI", "--url", site.url, ...login, "--log", log];
  const found = await runCli([...args, "--expect", "kanagawa"]);
  assert.equal(found.code, 0, found.stderr);
  assert.match(found.stdout, /chat-7[^]*KANAGAWA \\u001b/);

  const missed = await runCli([...args, "--expect", "Chiba", "--json"], { env: { LAB_OMIT_USER_TEXT: "1" } });
  assert.equal(missed.code, 1, missed.stderr);
  assert.ok(Deno.statSync(JSON.parse(missed.stdout).meta.screenshot).isFile);
  const rows = jsonLines(Deno.readTextFileSync(log));
  assert.deepEqual(rows.map(({ event, meta }) => [event, meta.antipattern_id, meta.prompt]), [
    ["observation", null, PROMPT],
    ["observation", "UI_NO_RESULT", undefined],
  ]);
  assert.ok(rows[1].meta.screenshot.startsWith(dir.path));
});

test("a client that is not running exits 2", async () => {
  const site = servePage("openwebui");
  await site[Symbol.asyncDispose]();
  const { code, stderr } = await runCli(["chat", PROMPT, "--client", "openwebui", "--url", site.url]);
  assert.equal(code, 2);
  assert.match(stderr, /^Cannot open http:\/\/127\.0\.0\.1:\d+: net::ERR_CONNECTION_REFUSED\.\n$/);
});
