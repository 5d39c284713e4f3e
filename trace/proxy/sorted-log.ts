import type { IncomingMessage } from "node:http";
import type { Exchange, Watcher } from "../../mcp/exchange.ts";
import { HttpLog, type HttpLogOptions } from "../tap/http-log.ts";
import type { Ending } from "../tap/stretches.ts";
import type { Sorter } from "./sorter.ts";

/** How much of an event stream is read for the `endpoint` event of the old SSE transport. */
const OPENING_CHARACTERS = 200;
/** JSON, or a form. */
const READABLE_START = /^\s*(?:[[{]|[\w.-]*(?:=|$))/;

export interface SortedLogOptions extends Omit<HttpLogOptions, "wire"> {
  /** Absent for an exchange that only passes. */
  sorter?: Sorter;
  /** An exchange that is not stored could not reach its upstream. */
  onUnreachable(failure: string): void;
}

/** A log that reports its exchange once that shows a wire, and stops reading once it cannot. */
export class SortedLog extends HttpLog {
  #state: "open" | "stored" | "passing" = "open";

  constructor(
    private readonly to: Watcher,
    request: IncomingMessage,
    private readonly sorting: SortedLogOptions,
  ) {
    // HttpLog reports its start before this object exists.
    const gate: Watcher = { lingering(): void {}, finished(): void {} };
    super(gate, request, { ...sorting, wire: "mcp" });
    gate.lingering = (exchange): void => void (this.#state === "stored" && to.lingering(exchange));
    gate.finished = (exchange): void | Promise<void> => {
      if (this.#sort() !== "stored") return;
      if (exchange.wire === "mcp") sorting.sorter!.learn(exchange);
      return to.finished(exchange);
    };
    if (!sorting.sorter) this.#state = "passing";
    else if (sorting.channel) this.#store("mcp");
  }

  override get awaitsReply(): boolean {
    return this.#state === "stored" && super.awaitsReply;
  }

  override async requestChunk(bytes: Uint8Array): Promise<void> {
    if (this.#state === "passing") return;
    const isFirst = !this.exchange.request.body;
    await super.requestChunk(bytes);
    const { body = "", omitted } = this.exchange.request;
    if (omitted || (isFirst && !READABLE_START.test(body))) this.#sort("last");
  }

  override requestEnd(): Promise<void> {
    this.#sort();
    return super.requestEnd();
  }

  override begin(...[status, headers, onEndpoint]: Parameters<HttpLog["begin"]>): void {
    const mayOpenSse = this.exchange.request.method === "GET" &&
      /^text\/event-stream/i.test(headers["content-type"] ?? "");
    this.#sort(mayOpenSse ? undefined : "last");
    super.begin(status, headers, onEndpoint);
  }

  override async responseChunk(bytes: Uint8Array): Promise<void> {
    if (this.#state === "passing") return;
    await super.responseChunk(bytes);
    this.#sort((this.exchange.response?.body?.length ?? 0) > OPENING_CHARACTERS ? "last" : undefined);
  }

  override async end(ending?: Ending): Promise<void> {
    await super.end(ending);
    if (ending?.cut === "unreachable" && this.#state !== "stored") {
      this.sorting.onUnreachable(ending.failure!);
    }
  }

  #sort(chance?: "last"): "open" | "stored" | "passing" {
    if (this.#state !== "open") return this.#state;
    const wire = this.sorting.sorter!.wireOf(this.exchange);
    if (wire) this.#store(wire);
    else if (chance) this.#state = "passing";
    return this.#state;
  }

  #store(wire: Exchange["wire"]): void {
    this.#state = "stored";
    this.exchange.wire = wire;
    if (this.stretches.open === this.exchange) this.to.lingering(this.exchange);
  }
}
