import assert from "node:assert/strict";
import { ModelError } from "../../wires/client/errors.ts";
import { Pacer, retryAfterMs } from "./retry.ts";

Deno.test("Retry-After is read as seconds, as a date, or in milliseconds", () => {
  const read = (headers: HeadersInit): number | undefined => retryAfterMs(new Headers(headers), 1000);
  assert.equal(read({ "retry-after": "2" }), 2000);
  assert.equal(read({ "retry-after": new Date(4000).toUTCString() }), 3000);
  assert.equal(read({ "retry-after": "2", "retry-after-ms": "15" }), 15);
  assert.equal(read({ "retry-after": "-1" }), undefined);
});

Deno.test("a Retry-After holds back other requests, and a very long one is not waited for", async () => {
  const refusedFor = async (seconds: string, onWait: (ms: number) => void): Promise<Pacer> => {
    const fetch = (): Response => new Response(null, { status: 429, headers: { "retry-after": seconds } });
    const pacer = new Pacer({ retries: 3, fetch, onWait });
    await pacer.fetch(new Request("http://localhost"));
    return pacer;
  };
  const stop = new AbortController();
  const waiting = await refusedFor("200", () => stop.abort("stopped"));
  await assert.rejects(waiting.send(assert.fail, { signal: stop.signal }), (reason) => reason === "stopped");
  const usedUp = await refusedFor("3600", () => assert.fail("it waited"));
  await assert.rejects(usedUp.send(assert.fail), /wait of 60 minutes/);
});

Deno.test("a refused request and a timeout are not retried", async () => {
  for (const error of [new ModelError("refused", "m", 400), new ModelError("timeout", "m")]) {
    let attempts = 0;
    await assert.rejects(new Pacer({ retries: 3 }).send(() => Promise.reject((attempts++, error))), error);
    assert.equal(attempts, 1);
  }
});
