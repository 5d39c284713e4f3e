import assert from "node:assert/strict";
import { ModelError, retryAfterMs } from "../../wires/client/errors.ts";
import { Pacer } from "./retry.ts";

Deno.test("Retry-After is read as seconds, as a date, or in milliseconds", () => {
  const read = (headers: HeadersInit): number | undefined => retryAfterMs(new Headers(headers), 1000);
  assert.equal(read({ "retry-after": "2" }), 2000);
  assert.equal(read({ "retry-after": new Date(4000).toUTCString() }), 3000);
  assert.equal(read({ "retry-after": "2", "retry-after-ms": "15" }), 15);
  assert.equal(read({ "retry-after": "-1" }), undefined);
});

Deno.test("a Retry-After holds back other requests, and a very long one is not waited for", async () => {
  const busy = (retryAfterMs) => () => Promise.reject(new ModelError("refused", "m", 429, { retryAfterMs }));
  const stop = new AbortController();
  const waiting = new Pacer({ retries: 0, onWait: () => stop.abort() });
  await assert.rejects(waiting.send(busy(200_000)), { status: 429 });
  await assert.rejects(
    waiting.send(assert.fail, { signal: stop.signal }),
    (why) => why === stop.signal.reason,
  );
  const usedUp = new Pacer({ retries: 3, onWait: () => assert.fail("it waited") });
  await assert.rejects(usedUp.send(busy(3_600_000)), /wait of 60 minutes/);
});

Deno.test("a stop ends a backoff, and keeps the answer to a retry that is under way", async () => {
  const down = new ModelError("unreachable", "m");
  const early = new AbortController();
  const pacer = new Pacer({ retries: 3, onWait: () => setTimeout(() => early.abort()) });
  let attempts = 0;
  const stopped = pacer.send(() => Promise.reject((attempts++, down)), { signal: early.signal });
  await assert.rejects(stopped, (why) => why === early.signal.reason && attempts === 1);
  const late = new AbortController();
  const attempt = () => attempts++ === 1 ? Promise.reject(down) : Promise.resolve((late.abort(), "answer"));
  assert.equal(await pacer.send(attempt, { signal: late.signal }), "answer");
});

Deno.test("a refused request and a timeout are not retried", async () => {
  for (const error of [new ModelError("refused", "m", 400), new ModelError("timeout", "m")]) {
    let attempts = 0;
    await assert.rejects(new Pacer({ retries: 3 }).send(() => Promise.reject((attempts++, error))), error);
    assert.equal(attempts, 1);
  }
});
