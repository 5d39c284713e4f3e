// It imports nothing, since `tap --stdio` loads it before it starts its server.

/** Windows has no process groups. */
export const GROUPED: boolean = Deno.build.os !== "windows";

export function signalGroup(child: Deno.ChildProcess, signal: Deno.Signal): void {
  try {
    if (GROUPED) Deno.kill(-child.pid, signal);
    else child.kill(signal);
  } catch {
    // Nothing is left to signal.
  }
}
