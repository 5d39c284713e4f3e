import process from "node:process";
import { createInterface } from "node:readline";
import { reasonOf, UserError } from "../../base/errors.ts";
import { within } from "../../mcp/client/link.ts";
import type { UserAgent } from "../../mcp/client/oauth/log-in.ts";
import { openBrowser } from "../open-browser.ts";

const WAIT_MINUTES = 10;
const LOOPBACK: Record<string, string> = { "127.0.0.1": "127.0.0.1", localhost: "127.0.0.1", "[::1]": "::1" };

/** Gets the redirect from a browser on this machine, or as a line that the user pastes, whichever comes first. */
export class TerminalUserAgent implements UserAgent, AsyncDisposable {
  readonly redirectUrl: string;
  readonly #server?: Deno.HttpServer<Deno.NetAddr>;
  readonly #redirect = Promise.withResolvers<URLSearchParams>();
  #state?: string;

  constructor(given: string | undefined, private readonly opensBrowser: boolean) {
    const url = new URL(given ?? "http://127.0.0.1:0/callback");
    const hostname = url.protocol === "http:" && LOOPBACK[url.hostname];
    if (hostname) this.#server = this.#listen(hostname, Number(url.port || 80));
    this.redirectUrl = given ?? `http://127.0.0.1:${this.#server!.addr.port}/callback`;
  }

  async visit(url: URL, state: string): Promise<URLSearchParams> {
    this.#state = state;
    console.error(`Open this address in a browser, and approve the login:\n\n${url}\n`);
    console.error("If the browser ends on a page that does not load, paste that page's address here.");
    if (this.opensBrowser) openBrowser(url.href);
    // A terminal's own line editing cuts a long line short.
    const lines = createInterface({ input: process.stdin, output: process.stderr, prompt: "" });
    lines.on("SIGINT", () => (lines.close(), Deno.exit(130)));
    lines.on("line", (line) => {
      if (!line.trim() || this.#take(line.trim())) return;
      console.error(
        `That is not this login's redirect. Paste the whole address, from ${this.redirectUrl} on.`,
      );
    });
    lines.on("close", () => this.#server || this.#redirect.reject(new Error("No redirect was pasted")));
    try {
      const query = await within(WAIT_MINUTES * 60_000, this.#redirect.promise);
      if (!query) throw new Error(`No redirect came within ${WAIT_MINUTES} minutes`);
      return query;
    } finally {
      lines.close();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A browser may hold a connection open.
    if (this.#server) await within(500, this.#server.shutdown());
  }

  #take(address: string): boolean {
    const query = URL.parse(address, this.redirectUrl)?.searchParams;
    if (!query || query.get("state") !== this.#state) return false;
    this.#redirect.resolve(query);
    return true;
  }

  #listen(hostname: string, port: number): Deno.HttpServer<Deno.NetAddr> {
    try {
      return Deno.serve(
        { hostname, port, onListen() {} },
        ({ url }) =>
          this.#take(url)
            ? new Response("You can close this page. The terminal says how the login ended.\n")
            : new Response("This is not the redirect of the login that is under way.\n", { status: 400 }),
      );
    } catch (error) {
      throw new UserError(`Cannot listen for the redirect on port ${port}: ${reasonOf(error)}.`);
    }
  }
}
