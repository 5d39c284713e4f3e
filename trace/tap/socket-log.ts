import { detached } from "../../base/flat.ts";
import { mintId } from "../../base/ids.ts";
import { type Frame, preciseNow } from "../../mcp/exchange.ts";
import { Channel } from "./channel.ts";
import { FrameReader, type SocketEvent } from "./frame-reader.ts";
import { type Ending, STRETCH_CHARACTERS, type Stretches } from "./stretches.ts";

type Side = Frame["from"];

const IDLE_MS = 1000;
const STRETCH_FRAMES = 5000;
const CLEAN_CLOSE_CODES = [1000, 1001, 1005];
const ENDS_RESPONSE = /"type"\s*:\s*"response\.(done|completed|failed|incomplete)"/;

/** The record of a WebSocket: for a model, stretches of its messages; for an MCP server, requests with their replies. */
export class SocketLog {
  readonly #readers: Record<Side, FrameReader>;
  readonly #channel?: Channel;
  #characters = 0;
  /** Set by the first close frame. */
  #closed?: Ending;
  #closedBy?: Side;
  #ended = false;

  constructor(private readonly stretches: Stretches) {
    const { first, watcher } = stretches;
    const extensions = first.response?.headers?.["sec-websocket-extensions"];
    this.#readers = {
      client: new FrameReader("client", extensions),
      server: new FrameReader("server", extensions),
    };
    const sessionId = first.sessionId = mintId("ws_");
    first.frames = [];
    if (first.wire === "mcp") {
      this.#channel = new Channel(watcher, { scope: first.scope, server: first.server, sessionId });
      this.#flush();
    } else stretches.flushAfter(IDLE_MS / 2, () => this.#flush());
  }

  async add(from: Side, bytes: Uint8Array): Promise<void> {
    for (const event of await this.#readers[from].read(bytes)) {
      if (!this.#ended) await this.#handle(from, event);
    }
  }

  /** `ending` says what happened where no close frame did. */
  async end(ending: Ending): Promise<void> {
    if (this.#ended) return;
    this.#ended = true;
    for (const reader of Object.values(this.#readers)) reader.close();
    if (!this.#closed) this.stretches.current();
    await this.#flush(this.#closed ?? ending);
    await this.#channel?.close(
      this.#closedBy ? { ...this.#closed, cut: `${this.#closedBy}_closed` } : ending,
    );
  }

  async #handle(from: Side, event: SocketEvent): Promise<void> {
    if (event.kind === "message") return await this.#message(from, event.text);
    if (event.kind === "unreadable") {
      this.stretches.current();
      return await this.#flush({
        failure: `The ${from}'s further messages pass, but are not recorded: ${event.reason}.`,
      });
    }
    if (this.#closed) return;
    const clean = CLEAN_CLOSE_CODES.includes(event.code);
    const failure = `The ${from} closed the socket with code ${event.code}. ${event.reason}`.trim();
    this.#closed = clean ? {} : { cut: `${from}_closed`, failure };
    this.#closedBy = from;
    if (!clean) this.stretches.current();
    await this.#flush(this.#closed);
  }

  async #message(from: Side, text: string | undefined): Promise<void> {
    const { stretches } = this;
    if (this.#channel && text !== undefined) {
      return await (from === "client" ? this.#channel.fromClient(text) : this.#channel.fromServer(text));
    }
    const exchange = stretches.current();
    const frames = exchange.frames ??= [];
    const kept = text && withoutAudio(text);
    frames.push({ ms: Math.round(preciseNow() - exchange.startedAt), from, text: kept });
    this.#characters += kept?.length ?? 0;
    const full = this.#characters > STRETCH_CHARACTERS || frames.length >= STRETCH_FRAMES;
    if (full || (from === "server" && ENDS_RESPONSE.test(kept ?? ""))) return await this.#flush();
    stretches.cancelFlush();
    stretches.flushAfter(IDLE_MS, () => this.#flush());
  }

  #flush(ending?: Ending): void | Promise<void> {
    this.#characters = 0;
    if (this.stretches.open) this.stretches.open.frames ??= [];
    return this.stretches.flush(ending);
  }
}

function withoutAudio(text: string): string {
  if (!text.includes("audio")) return text;
  const names = ["audio"];
  if (/"type"\s*:\s*"[\w.]*audio\.delta"/.test(text)) names.push("delta");
  if (/"mime_?type"\s*:\s*"audio/i.test(text)) names.push("data");
  const payload = new RegExp(String.raw`("(?:${names.join("|")})"\s*:\s*")([A-Za-z0-9+/=_\\-]{64,})"`, "g");
  const short = text.replace(payload, (_, name, sound) => `${name}[${sound.length} characters of audio]"`);
  // A string that is made of slices would keep the sound in memory.
  return short === text ? text : detached(short);
}
