import { StdioRelay } from "../../trace/tap/stdio-relay.ts";

export const PASSED_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT"]
  : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"];

/** Gives this process's stdio and signals to a server. Made before the spawn, so that no signal can orphan it. */
export class OwnStdio {
  relay?: StdioRelay;
  readonly #listeners = PASSED_SIGNALS.map((signal) => [signal, () => this.relay?.signal(signal)] as const);

  constructor() {
    for (const [signal, pass] of this.#listeners) Deno.addSignalListener(signal, pass);
  }

  giveTo(child: Deno.ChildProcess): StdioRelay {
    const ends = { input: Deno.stdin.readable, output: Deno.stdout.writable, errors: Deno.stderr.writable };
    return this.relay = new StdioRelay(child, ends);
  }

  releaseSignals(): void {
    for (const [signal, pass] of this.#listeners) Deno.removeSignalListener(signal, pass);
  }
}
