import assert from "node:assert/strict";
import { connect } from "../mcp/client/connect.ts";
import { startLab } from "../mod.ts";
import { PAGE_ADVICE } from "../web/pages/advice.ts";
import { ask, open, PROMPT } from "./support/pages.ts";

const CALL = "/?tool=find_municipalities";

function links(text, label) {
  return Array.from(text.matchAll(new RegExp(`href="([^"]*)">${label}<`, "g")), ([, href]) => href);
}

/** Sends a form as the page does, and follows the redirect. */
async function submit(lab, path, fields, headers) {
  const sent = await open(lab.url + path, { form: { once: crypto.randomUUID(), ...fields }, headers });
  assert.equal(sent.status, 303);
  const location = sent.headers.get("location");
  return { location, ...await open(lab.url + location, { headers }) };
}

Deno.test("a form that is sent twice runs once, and with other values runs again", async () => {
  await using lab = await startLab();
  await lab.addFaults({ fault: "delay", ms: 150 });
  for (const [path, key] of [[CALL, "arg0"], ["/c", "prompt"]]) {
    const before = (await lab.calls()).length;
    const send = (text) => submit(lab, path, { once: "1", [key]: text });
    const pages = [...await Promise.all([send(PROMPT), send(PROMPT)]), await send(PROMPT)];
    for (const { text } of pages) assert.equal(links(text, "Open the trace").length, 1);
    assert.equal((await lab.calls()).length, before + 1);
    await send(`${PROMPT}!`);
    assert.equal((await lab.calls()).length, before + 2);
  }
});

Deno.test("a call's turn links back to its result, and a result that is gone says so", async () => {
  await using lab = await startLab();
  const { text, location } = await submit(lab, `/scope/a${CALL}`, { arg0: "Yokohama" });
  const turn = await open(lab.url + links(text, "Open the trace")[0]);
  assert.deepEqual(links(turn.text, "Open the call"), [location]);
  await lab.scope("a").reset();
  assert.match((await open(lab.url + location)).text, /result of this call is gone/);
});

Deno.test("each turn of a chat opens its own trace, which leads back to it", async () => {
  await using lab = await startLab();
  await ask(lab.url, { prompt: PROMPT, chat_id: "one" });
  await ask(lab.url, { prompt: PROMPT, chat_id: "one", model: "lab-model:promises-call" });
  await lab.addFaults({ fault: "rpcError", method: "tools/list" });
  await ask(lab.url, { prompt: PROMPT, chat_id: "one" });
  const chat = (await open(`${lab.url}/c/one`)).text;
  const verdicts = [/✓ PASS/, /✗ choose/, /✗ list/];
  const paths = links(chat, "Open the trace");
  assert.equal(paths.length, 3);
  for (const [index, path] of paths.entries()) {
    const [, row] = /^\/traces\/(\d+)$/.exec(path);
    const { text } = await open(lab.url + path);
    assert.match(text, verdicts[index]);
    assert.deepEqual(links(text, "Open the chat"), [`/c/one#turn-${row}`]);
    assert.ok(chat.includes(`id="turn-${row}"`));
  }
});

Deno.test("errors on a page name the lab's own address, and advise no flag", async () => {
  await using lab = await startLab();
  const faults = [
    { fault: "unauthorized" },
    { fault: "unauthorized", message: "Send Authorization: Bearer" },
    ["server/discover", "initialize"].map((method) => ({ fault: "unauthorized", method })),
    { fault: "truncatedJson" },
    { fault: "droppedStream" },
    ...[400, 403, 404, 429, 500, 503].map((status) => ({ fault: "httpStatus", status })),
  ];
  for (const fault of faults) {
    await lab.reset();
    for (const one of [fault].flat()) await lab.addFaults(one);
    const home = await submit(lab, CALL, { arg0: "Yokohama" });
    const chat = await submit(lab, "/c", { prompt: PROMPT, model: "lab-model" });
    const [, error] = /"tool-result">[^]*?<pre>([^]*?)<\/pre>/.exec(home.text);
    assert.ok(error.includes(lab.mcpUrl), error);
    for (const text of [error, /class="turn[^]*<\/section>/.exec(chat.text)[0]]) {
      assert.doesNotMatch(text, /[ (](-H|--[a-z]+)\b|localhost/);
    }
    for (const { text } of [home, chat]) {
      assert.equal((await open(lab.url + links(text, "Open the trace")[0])).status, 200, error);
    }
  }
});

Deno.test("a timeout on a page does not advise --timeout", async () => {
  await using lab = await startLab();
  await lab.addFaults({ fault: "hang", method: "server/discover" });
  const options = { timeoutMs: 50, revision: "2026-07-28", advice: PAGE_ADVICE };
  const { message } = await connect({ url: lab.mcpUrl }, options).catch((error) => error);
  assert.match(message, /^Timed out.*Check the server's log\.$/);
});

Deno.test("a message of spaces leads back to the chat, with the model that was picked", async () => {
  await using lab = await startLab();
  for (const path of ["/c", "/c/one"]) {
    const body = new URLSearchParams({ prompt: " \n ", model: "lab-model:promises-call" });
    const page = await fetch(lab.url + path, { method: "POST", body, headers: { accept: "text/html" } });
    assert.match(await page.text(), /message was empty[^]*promises-call" selected/);
  }
});

Deno.test("a new chat is not said to be lost", async () => {
  await using lab = await startLab();
  const url = lab.url + (await open(`${lab.url}/c`)).headers.get("location");
  assert.doesNotMatch((await open(url)).text, /chat-lost/);
  await lab.reset();
  assert.match((await open(url)).text, /chat-lost/);
});

Deno.test("a form sent without the token is not run, and is shown only after sign-in until it is sent", async () => {
  await using lab = await startLab({ token: "right-token-1" });
  const headers = { "x-lab-token": "right-token-1" };
  for (const [path, key] of [[CALL, "arg0"], ["/c/one", "prompt"]]) {
    await lab.reset();
    const fields = { [key]: "Find municipalities named <Matsudo>" };
    const { status, text, location } = await submit(lab, path, fields);
    assert.equal(status, 401);
    assert.doesNotMatch(text, /&lt;Matsudo/);
    assert.match((await open(lab.url + location, { headers })).text, /named &lt;Matsudo&gt;/);
    assert.deepEqual(await lab.calls(), []);
    await submit(lab, location, fields, headers);
    assert.doesNotMatch((await open(lab.url + location, { headers })).text, /was not sent/);
  }
});
