import { LRUCache } from "lru-cache";
import { quote } from "../../base/text.ts";
import type { Changes } from "../changes.ts";
import { invalidRequest, type RpcMessage } from "../jsonrpc.ts";
import { allowsPolling } from "../revisions.ts";
import type { Session } from "../sessions.ts";
import { EventStream } from "./event-stream.ts";
import type { Visit } from "./visit.ts";

const PARKED_BYTES = 16 * 2 ** 20;
const STREAM_OVERHEAD_BYTES = 4096;

interface Entry {
  streams: Set<EventStream>;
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

  constructor(private readonly changes: Changes) {}

  /** Turns a response into a new stream of the session. */
  open(session: Session, visit: Visit, standalone: boolean, headers?: Record<string, string>): EventStream {
    const stream = new EventStream(standalone, (changed) => {
      this.#parked.delete(changed);
      const known = this.#bySession.get(session.key)?.streams.has(changed);
      if (known && !changed.connected) this.#parked.set(changed, session.key);
    });
    const entry = this.#bySession.get(session.key) ?? { streams: new Set() };
    this.#bySession.set(session.key, entry);
    entry.streams.add(stream);
    if (standalone) {
      entry.stopWatching ??= this.changes.watchSession(
        session,
        visit.scope,
        (message) => this.send(session, message),
      );
    }
    visit.open(headers);
    stream.attach(visit, { prime: allowsPolling(session.revision) });
    return stream;
  }

  /** Answers a GET: a new standalone stream, or the one that `Last-Event-ID` belongs to. */
  listen(session: Session, visit: Visit): void {
    const lastEventId = visit.headers["last-event-id"];
    const stream = lastEventId ? this.#resume(session, visit, lastEventId) : this.open(session, visit, true);
    visit.onGone = () => stream.detach(visit);
    // Some clients and proxies report no response until its first byte.
    visit.write(": open\n\n");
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

  #resume(session: Session, visit: Visit, lastEventId: string): EventStream {
    const [id, after = ""] = lastEventId.split("_");
    const stream = [...this.#bySession.get(session.key)?.streams ?? []].find((candidate) =>
      candidate.id === id
    );
    if (!stream || !/^\d+$/.test(after)) {
      throw invalidRequest(
        `Cannot resume after event ${quote(lastEventId)}: this instance holds no such stream.`,
      );
    }
    visit.open();
    stream.attach(visit, { after: Number(after) });
    return stream;
  }

  #forget(key: string, stream: EventStream): void {
    const entry = this.#bySession.get(key);
    entry?.streams.delete(stream);
    if (entry?.streams.size !== 0) return;
    entry.stopWatching?.();
    this.#bySession.delete(key);
  }
}
