import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { Capture } from "./capture.ts";

function watched(signal) {
  const capture = new Capture({ lingering() {}, finished() {} }, { wire: "mcp" }, {});
  capture.begin(200, {});
  return { exchange: capture.exchange, body: capture.watch(new Response("text").body, signal) };
}

Deno.test("an exchange that has ended leaves no listener on its signal", async () => {
  const { signal } = new AbortController();
  const [read, cancelled] = [watched(signal), watched(signal)];
  assert.equal(getEventListeners(signal, "abort").length, 2);
  await new Response(read.body).text();
  await cancelled.body.cancel();
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

Deno.test("an abort ends the exchange, also one that came before the body", () => {
  const stop = new AbortController();
  const early = watched(stop.signal);
  stop.abort();
  assert.deepEqual([early.exchange.cut, watched(stop.signal).exchange.cut], [
    "client_closed",
    "client_closed",
  ]);
});
