const OPENERS: Record<string, string> = { darwin: "open", windows: "explorer" };

export function openBrowser(url: string): void {
  const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
  try {
    // Detached, so that Ctrl-C does not end a browser that this started.
    new Deno.Command(OPENERS[Deno.build.os] ?? "xdg-open", { args: [url], detached: true, ...silent }).spawn()
      .unref();
  } catch {
    console.error("No browser could be started. Open the address yourself.");
  }
}
