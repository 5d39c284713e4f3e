import { LRUCache } from "lru-cache";
import { quote } from "../../base/text.ts";
import type { Changes } from "../changes.ts";
import { invalidRequest, type RpcMessage } from "../jsonrpc.ts";
import { allowsPolling } from "../revisions.ts";
import type { Session } from "../sessions.ts";
import { EventStream, wasStandalone } from "./event-stream.ts";
import type { IncomingRequest } from "./incoming-request.ts";

const PARKED_BYTES = 16 * 2 ** 20;
const STREAM_OVERHEAD_BYTES = 4096;
/** A timer cannot hold much more. A stream that outlives this is ended, and its client opens another. */
const MAX_LIFETIME_MS = 24 * 86_400_000;

interface Entry {
  streams: Set<EventStream>;
  expiry: ReturnType<typeof setTimeout>;
  stopWatching?: () => void;
}

/** The event streams of every session on this instance. */
export class SessionStreams {
  readonly #bySession = new Map<string, Entry>();
  /** Streams with no connection, which a client may yet resume. The values are session keys. */
  readonly #parked = new LRUCache<EventStream, string>({
    maxSize: PARKED_BYTES,
    sizeCalculation: (_, stream) => Math.min(PARKED_BYTES, stream.size + STREAM_OVERHEAD_BYTES),
    dispose: (key, stream, reason) => reason === "evict" && this.#forget(key, stream),
  });

  constructor(private readonly changes: Changes, private readonly now: () => number) {}

  /** Turns a response into a new stream of the session. */
  open(
    session: Session,
    incoming: IncomingRequest,
    standalone: boolean,
    headers?: Record<string, string>,
  ): EventStream {
    const stream = new EventStream(standalone, (changed) => {
      this.#parked.delete(changed);
      const known = this.#bySession.get(session.key)?.streams.has(changed);
      if (known && !changed.connected) this.#parked.set(changed, session.key);
    });
    const entry = this.#bySession.get(session.key) ?? this.#addEntry(session);
    entry.streams.add(stream);
    if (standalone) {
      entry.stopWatching ??= this.changes.watchSession(
        session,
        incoming.scope,
        (message) => this.send(session, message),
      );
    }
    incoming.open(headers);
    stream.attach(incoming, { prime: allowsPolling(session.revision) });
    return stream;
  }

  /** Answers a GET: a new standalone stream, or the one that `Last-Event-ID` belongs to. */
  listen(session: Session, incoming: IncomingRequest): void | Promise<void> {
    const lastEventId = incoming.headers["last-event-id"];
    const found = lastEventId ? this.#find(session, lastEventId) : undefined;
    if (!found) return this.#hold(this.open(session, incoming, true), incoming);
    const { stream, after } = found;
    // An empty stream would have the client try again for ever. 204 is how SSE says stop.
    if (stream.ended && after === stream.sent) return incoming.reply(204, {});
    incoming.open();
    stream.attach(incoming, { after });
    this.#hold(stream, incoming);
  }

  /** Sends on one standalone stream of the session: the newest that is connected, else the newest. */
  send(session: Session, message: RpcMessage): boolean {
    const streams = [...this.#bySession.get(session.key)?.streams ?? []].filter((stream) =>
      stream.standalone
    );
    const stream = streams.findLast((candidate) => candidate.connected) ?? streams.at(-1);
    stream?.send(message);
    return stream !== undefined;
  }

  endSession(key: string): void {
    for (const stream of this.#bySession.get(key)?.streams ?? []) {
      this.#forget(key, stream);
      this.#parked.delete(stream);
      if (stream.standalone) stream.end();
    }
  }

  close(): void {
    for (const key of this.#bySession.keys()) this.endSession(key);
  }

  #hold(stream: EventStream, incoming: IncomingRequest): void {
    incoming.onGone = () => stream.detach(incoming);
    // Some clients and proxies report no response until its first byte.
    incoming.write(": open\n\n");
  }

  #addEntry({ key, expiresAt }: Session): Entry {
    const expiry = setTimeout(() => this.endSession(key), Math.min(expiresAt - this.now(), MAX_LIFETIME_MS));
    Deno.unrefTimer(expiry);
    const entry: Entry = { streams: new Set(), expiry };
    this.#bySession.set(key, entry);
    return entry;
  }

  #find(session: Session, lastEventId: string): { stream: EventStream; after: number } | undefined {
    const [, id, after] = /^(.+)_(\d+)$/.exec(lastEventId) ?? [];
    const streams = [...this.#bySession.get(session.key)?.streams ?? []];
    const stream = streams.find((candidate) => candidate.id === id);
    if (stream && Number(after) <= stream.sent) return { stream, after: Number(after) };
    // Its instance may have stopped. No reply is owed, so a new stream serves the client better than an error.
    if (!stream && wasStandalone(lastEventId)) return undefined;
    throw invalidRequest(
      `Cannot resume after event ${quote(lastEventId)}: this instance knows no such event.`,
    );
  }

  #forget(key: string, stream: EventStream): void {
    const entry = this.#bySession.get(key);
    entry?.streams.delete(stream);
    if (entry?.streams.size !== 0) return;
    clearTimeout(entry.expiry);
    entry.stopWatching?.();
    this.#bySession.delete(key);
  }
}
