import { type Advice, CHAT_ADVICE, type Hint } from "./advice.ts";

/** Bad usage, bad input or nothing reachable. The command line prints the message alone and exits 2. */
export class UserError extends Error {
  override name = "UserError";
  readonly #problem: string;
  readonly #hint: Hint;

  /** The message is the problem, and then the hint. */
  constructor(problem: string, { hint = "", ...options }: ErrorOptions & { hint?: Hint } = {}) {
    super(problem, options);
    [this.#problem, this.#hint] = [problem, hint];
    this.advise(CHAT_ADVICE);
  }

  /** Words the hint for a front end. */
  advise(advice: Advice): this {
    const hint = typeof this.#hint === "string" ? this.#hint : this.#hint(advice);
    this.message = hint ? `${this.#problem} ${hint.trimStart()}` : this.#problem;
    return this;
  }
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
