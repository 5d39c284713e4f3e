import { constants } from "node:os";

const SIGNALS = Deno.build.os === "windows"
  ? ["SIGINT"] as const
  : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/**
 * On a signal, tells the work to stop, and exits once it has cleaned up. A second signal cannot cut that short, since
 * the programs are in groups of their own, which no signal from the terminal reaches.
 */
export async function interruptibly<Result>(work: (stop: AbortSignal) => Promise<Result>): Promise<Result> {
  const stopping = new AbortController();
  using stack = new DisposableStack();
  for (const signal of SIGNALS) {
    const stop = (): void => stopping.abort(signal);
    Deno.addSignalListener(signal, stop);
    stack.defer(() => Deno.removeSignalListener(signal, stop));
  }
  try {
    return await work(stopping.signal);
  } finally {
    if (stopping.signal.aborted) {
      Deno.exit(128 + constants.signals[stopping.signal.reason as typeof SIGNALS[number]]);
    }
  }
}
