import process from "node:process";
import { printable } from "../../base/text.ts";
import type { Trial } from "../../experiments/results/trial.ts";

const WIDTH = 20;
const REDRAW_MS = 200;
const LINES_IN_A_LOG = 10;

/** A bar on a terminal. Elsewhere, a line for each tenth of the run. */
export class Progress implements Disposable {
  #timer?: ReturnType<typeof setInterval>;
  #started = 0;
  #total = 0;
  #before = 0;
  #done = 0;
  #errors = 0;
  #waitsUntil = 0;

  /** `before` were done by an earlier run. */
  start(total: number, before: number): void {
    [this.#started, this.#total, this.#before, this.#done] = [performance.now(), total, before, before];
    if (Deno.stderr.isTerminal()) this.#timer = setInterval(() => this.#redraw(), REDRAW_MS);
  }

  add({ outcome }: Trial): void {
    const tenth = (): number => Math.floor(this.#done * LINES_IN_A_LOG / this.#total);
    const last = tenth();
    this.#done++;
    if (outcome === "endpoint_error") this.#errors++;
    if (this.#timer === undefined && tenth() > last) console.error("%s", this.#line());
  }

  wait(ms: number): void {
    const now = performance.now();
    if (this.#timer === undefined && ms >= 5000 && this.#waitsUntil <= now) {
      console.error(`Waiting ${duration(ms)} to retry.`);
    }
    this.#waitsUntil = Math.max(this.#waitsUntil, now + ms);
  }

  say(text: string): void {
    this.#draw("");
    console.error("%s", printable(text));
  }

  end(): void {
    clearInterval(this.#timer);
    this.#draw("");
    this.#timer = undefined;
  }

  [Symbol.dispose](): void {
    this.end();
  }

  #redraw(): void {
    // A line that wraps cannot be drawn over.
    this.#draw(this.#line().slice(0, (process.stderr.columns || 80) - 1));
  }

  #draw(text: string): void {
    if (this.#timer !== undefined) process.stderr.write(`\r\x1b[K${text}`);
  }

  #line(): string {
    const [done, now] = [this.#done, performance.now()];
    const left = (now - this.#started) / (done - this.#before) * (this.#total - done);
    return [
      `[${"#".repeat(Math.floor(WIDTH * done / this.#total)).padEnd(WIDTH, "-")}] ${done}/${this.#total}`,
      this.#errors > 0 && `${this.#errors} without a reply`,
      this.#waitsUntil > now
        ? `retry in ${duration(this.#waitsUntil - now)}`
        : Number.isFinite(left) && left > 0 && `${duration(left)} left`,
    ].filter(Boolean).join(", ");
  }
}

function duration(ms: number): string {
  return ms < 100_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
