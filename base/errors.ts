/** Bad usage, bad input or nothing reachable. The command line prints the message alone and exits 2. */
export class UserError extends Error {
  override name = "UserError";
}

/** The cause of a failure in a few words, without the runtime's decoration. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "NotCapable" && error.message.startsWith("Requires all access")) {
    return "Deno opens devices and system paths only when it is run with -A. Use an ordinary file";
  }
  const message = error.message.replace(/ \(os error \d+\).*$/s, "");
  if (error.cause === undefined) return message;
  const cause = reasonOf(error.cause);
  return message.includes(cause) ? message : `${message}: ${cause}`;
}
