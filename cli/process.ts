/** Resolves at the first SIGINT or SIGTERM. A second one ends the process at once. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    let stopping = false;
    for (const signal of Deno.build.os === "windows" ? ["SIGINT"] as const : ["SIGINT", "SIGTERM"] as const) {
      Deno.addSignalListener(signal, () => {
        if (stopping) Deno.exit(130);
        stopping = true;
        resolve();
      });
    }
  });
}

/** Writes all of the text to stdout. False once the reader has gone. */
export function writeStdout(text: string | Uint8Array): boolean {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  try {
    for (let written = 0; written < bytes.length;) written += Deno.stdout.writeSync(bytes.subarray(written));
    return true;
  } catch {
    return false;
  }
}

/** How to run a command the way that this process was run, for hints. */
export function commandName(): string {
  if (Deno.mainModule.endsWith("/main.ts") && !Deno.build.standalone) {
    return Deno.env.get("npm_command") === "exec" ? "npx deno task lab" : "deno task lab";
  }
  return "toolcall-lab";
}
