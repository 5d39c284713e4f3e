import { Buffer } from "node:buffer";
import type { Writable } from "node:stream";
import * as ws from "ws";
import { reasonOf } from "../../base/errors.ts";
import type { Frame } from "../../mcp/exchange.ts";

export type SocketEvent =
  | { kind: "message"; text?: string }
  | { kind: "close"; code: number; reason: string }
  | { kind: "unreadable"; reason: string };

const DEFLATE = "permessage-deflate";
const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
const MAX_PARTS = 2 ** 17;

/** Reads the messages that one side of a WebSocket sends, from a copy of its bytes. */
export class FrameReader {
  readonly #events: SocketEvent[] = [];
  readonly #receiver: Writable;
  readonly #deflate?: { params: object; cleanup(): void };
  #stopped = false;
  #wake = (): void => {};

  constructor(from: Frame["from"], extensions: string | undefined) {
    const isServer = from === "client";
    if (extensions?.includes(DEFLATE)) {
      // The widest window, kept between messages, reads whatever the two sides agreed on.
      this.#deflate = new ws.PerMessageDeflate({ isServer, maxPayload: MAX_MESSAGE_BYTES });
      this.#deflate!.params = {};
    }
    this.#receiver = new ws.Receiver({
      isServer,
      extensions: { [DEFLATE]: this.#deflate },
      maxPayload: MAX_MESSAGE_BYTES,
      maxFragments: MAX_PARTS,
      maxBufferedChunks: MAX_PARTS,
      skipUTF8Validation: true,
    });
    this.#receiver.on("message", (data: Buffer, binary: boolean) => {
      this.#events.push({ kind: "message", text: binary ? undefined : data.toString() });
    }).on("conclude", (code: number, reason: Buffer) => {
      this.#stop({ kind: "close", code, reason: reason.toString() });
    }).on("error", (error) => this.#stop({ kind: "unreadable", reason: reasonOf(error) }));
  }

  async read(bytes: Uint8Array): Promise<SocketEvent[]> {
    if (this.#stopped) return [];
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      // The receiver unmasks in place. After a failure, its error event follows.
      this.#receiver.write(Buffer.from(bytes), (error) => error || resolve());
    });
    return this.#events.splice(0);
  }

  close(): void {
    this.#stop();
    this.#deflate?.cleanup();
  }

  #stop(event?: SocketEvent): void {
    if (event && !this.#stopped) this.#events.push(event);
    this.#stopped = true;
    this.#wake();
  }
}
