import { constants } from "node:os";
import { reasonOf } from "../base/errors.ts";

/** One Ctrl-C comes twice where a launcher passes on what the terminal has already sent. */
const ECHO_MS = 250;

/** Resolves at the first SIGINT or SIGTERM. A second one ends the process at once. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    let first: number | undefined;
    for (const signal of Deno.build.os === "windows" ? ["SIGINT"] as const : ["SIGINT", "SIGTERM"] as const) {
      Deno.addSignalListener(signal, () => {
        first ??= performance.now();
        if (performance.now() - first > ECHO_MS) Deno.exit(130);
        resolve();
      });
    }
  });
}

/** Writes all of the text to stdout. False once the reader has gone. Any other failure, such as a full disk, exits 2. */
export function writeStdout(text: string | Uint8Array): boolean {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  try {
    for (let written = 0; written < bytes.length;) written += Deno.stdout.writeSync(bytes.subarray(written));
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe || error instanceof Deno.errors.ConnectionReset) return false;
    // Callers include timers and servers, where a throw would be a stack trace.
    console.error(`Cannot write to stdout: ${reasonOf(error)}.`);
    Deno.exit(2);
  }
}

/** A command's result. Unlike `console.log`, it says so when stdout cannot take it. */
export function printLine(text: string): void {
  writeStdout(`${text}\n`);
}

/** Ends this process the way that a child ended. A crash is given as a shell would give it, to spare a core dump. */
export function exitAs({ code, signal }: Deno.CommandStatus): never {
  if (signal && ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"].includes(signal)) Deno.kill(Deno.pid, signal);
  Deno.exit(signal ? 128 + constants.signals[signal as keyof typeof constants.signals] : code);
}
