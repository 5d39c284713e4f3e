import { Buffer } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { clip } from "../../base/text.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import { secretHider } from "../known-secrets.ts";
import { messagesIn } from "../mcp-messages.ts";
import { REDACTED, redactJson } from "../redact.ts";

const STDERR = { bytes: 64 * 2 ** 10, lines: 40, lineLength: 400 };
/** A client that leaves sooner after its request is a pipe that ran out of input, and did not wait. */
const WAITED_MS = 1000;
/** A buffer is written out as its process ends, which takes less than this. */
const AT_EXIT_MS = 500;
/** Logs spell credentials more loosely than JSON does. A plain word after a colon is prose. */
const LOGGED_SECRET =
  /((?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private)[-_ ]?key|authorization|cookie)['"]?(?:=|: ?(?![a-z]+(?:[\s.,]|$)))['"]?(?:(?:Bearer|Basic) )?)[^\s'",]{4,}/gi;

/** What only the owner of a server's process can see, for the rows of its exchanges. */
export class StdioNotes {
  #stderr = Buffer.alloc(0);
  #leftAt = Infinity;
  #exited = false;

  constructor(private readonly now: () => number, private readonly secrets: readonly string[] = []) {}

  keepStderr(chunk: Uint8Array): void {
    this.#stderr = Buffer.concat([this.#stderr, chunk]).subarray(-STDERR.bytes);
  }

  /** The client closed the server's input, or sent a signal. */
  clientLeft(): void {
    if (!this.#exited) this.#leftAt = Math.min(this.#leftAt, this.now());
  }

  serverExited(): void {
    this.#exited = true;
  }

  addTo(exchange: Exchange): void {
    const waited = this.#leftAt < Infinity && this.#leftAt - exchange.startedAt > WAITED_MS;
    if (exchange.cut === "server_closed") {
      exchange.stderr = this.#lastLines() || undefined;
      if (waited) exchange.cut = "client_closed";
    }
    const sinceLeft = this.now() - this.#leftAt;
    if (sinceLeft < 0 || sinceLeft > AT_EXIT_MS) return;
    // The reply to a cancelled request has a row of its own.
    const isOverdue = waited || exchange.request.body === undefined;
    if (isOverdue && messagesIn(exchange.response?.body).some(({ result }) => result)) {
      exchange.unflushed = true;
    }
  }

  /** Redacted before it is cut, since half a secret has no shape to be known by. */
  #lastLines(): string {
    const text = stripVTControlCharacters(this.#stderr.toString());
    const whole = this.#stderr.length < STDERR.bytes ? text : text.replace(/^.*/, "");
    const clean: string = JSON.parse(redactJson(secretHider(this.secrets)(JSON.stringify(whole))));
    return clean.split(/[\r\n]+/).filter((line) => line.trim()).slice(-STDERR.lines)
      .map((line) => clip(line.replace(LOGGED_SECRET, `$1${REDACTED}`), STDERR.lineLength)).join("\n");
  }
}
