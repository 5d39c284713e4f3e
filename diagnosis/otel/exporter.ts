import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { withoutLoginAndQuery } from "../../base/credentials.ts";
import { reasonOf } from "../../base/errors.ts";
import { sleep } from "../../base/sleep.ts";
import type { Diagnosed } from "../diagnoser.ts";
import { Collector, IS_IT_THERE } from "./collector.ts";
import { SpanMaker, type SpanOptions } from "./spans.ts";

interface Batch {
  spans: ReadableSpan[];
  /** Roughly, in bytes. */
  size: number;
}

/** Receivers commonly refuse a request past 4 MB. */
const BATCH = { spans: 512, size: 2 ** 20 };
const MAX_QUEUED = 64 * 2 ** 20;
/** How long spans are made before the traffic gets a turn. */
const SLICE_MS = 2;
/** At exit: how long a collector may take over one batch, and over all that are left. */
const GRACE_MS = { each: 2000, all: 10_000 };

/** Sends turns to a collector in the background. It never throws, and reports only its first failure. */
export class TurnExporter {
  turns = 0;
  /** The spans that the collector has taken. */
  sent = 0;
  failure?: string;
  readonly address: string;
  readonly #maker: SpanMaker;
  readonly #collector: Collector;
  readonly #queue: Batch[] = [];
  #making = Promise.resolve();
  #sending?: Promise<void>;

  constructor(
    url: string,
    options: SpanOptions,
    private readonly warn: (message: string) => void = () => {},
  ) {
    this.address = withoutLoginAndQuery(url);
    this.#maker = new SpanMaker(options);
    this.#collector = new Collector(url);
  }

  /** Resolves once the turn's spans are queued. */
  add(diagnosed: Diagnosed): Promise<void> {
    this.turns++;
    return this.#making = this.#making.then(async () => {
      let rested = performance.now();
      for (const span of this.#maker.spansOf(diagnosed)) {
        this.#enqueue(span);
        if (performance.now() - rested < SLICE_MS) continue;
        await sleep(0);
        rested = performance.now();
      }
      this.#send();
    }).catch((error) => this.#fail(`${reasonOf(error)}.`));
  }

  /** Waits until no more than so many batches are left, or one has failed. */
  async drain(left = 0): Promise<void> {
    await this.#making;
    while (this.#sending && this.#queue.length >= left && !this.failure) await this.#sending;
  }

  /** Gives what is left a short while, for a program that is about to exit. */
  async close(): Promise<void> {
    await this.#making;
    const deadline = performance.now() + GRACE_MS.all;
    const timers = new AbortController();
    while (this.#sending) {
      const before = this.sent;
      const grace = Math.min(GRACE_MS.each, deadline - performance.now());
      await Promise.race([this.#sending, sleep(Math.max(0, grace), timers.signal).catch(() => {})]);
      if (this.sent > before) continue;
      this.#fail(`it had not taken them all in time for the exit. ${IS_IT_THERE}`);
      this.#queue.length = 0;
      break;
    }
    timers.abort();
  }

  #enqueue(span: ReadableSpan): void {
    const size = Object.values(span.attributes).reduce<number>(
      (sum, value) => sum + 40 + String(value).length,
      200,
    );
    let batch = this.#queue.at(-1);
    if (!batch || batch.spans.length >= BATCH.spans || batch.size + size > BATCH.size) {
      this.#send();
      if (this.#queue.reduce((sum, queued) => sum + queued.size, 0) > MAX_QUEUED) {
        return this.#fail("it takes them more slowly than they come, so some were dropped.");
      }
      this.#queue.push(batch = { spans: [], size: 0 });
    }
    batch.spans.push(span);
    batch.size += size;
  }

  #send(): void {
    const batch = this.#sending ? undefined : this.#queue.shift();
    if (!batch) return;
    this.#sending = this.#collector.send(batch.spans).then((refusal) => {
      if (refusal === undefined) this.sent += batch.spans.length;
      else this.#fail(refusal);
      this.#sending = undefined;
      this.#send();
    });
  }

  #fail(reason: string): void {
    if (!this.failure) this.warn(this.failure = `Cannot send spans to ${this.address}: ${reason}`);
  }
}
