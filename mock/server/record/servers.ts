import { UserError } from "../../../base/errors.ts";
import { asObject, asString, type JsonObject } from "../../../base/json.ts";
import { didYouMean, quote } from "../../../base/text.ts";
import { META } from "../../../mcp/revisions.ts";
import type { Row } from "../../../trace/row.ts";
import { replyOf } from "./replies.ts";

export const HANDSHAKES = ["initialize", "server/discover"];

export function serverInfoOf(result: JsonObject = {}): JsonObject {
  return asObject(result.serverInfo ?? asObject(result._meta)[META.serverInfo]);
}

/** Picks one server's rows out of a trace. A server goes by its name in the tap, its URL or its own name. */
export class ServerChoice {
  /** The name that the handshake gave, for each URL or stdio session. */
  readonly #names = new Map<string, string>();
  readonly #seen = new Map<string, string | undefined>();
  #found = false;

  constructor(private readonly wanted?: string) {}

  takes(row: Row): boolean {
    const url = endpointOf(row.request?.url);
    const place = row.server ?? url ?? row.debug?.session_id ?? "";
    const stated = HANDSHAKES.includes(row.event) && asString(serverInfoOf(replyOf(row).result).name);
    if (stated) this.#names.set(place, stated);
    const name = this.#names.get(place);
    // A failed handshake or a probe does not make a server.
    if (stated || !HANDSHAKES.includes(row.event)) this.#seen.set(row.server ?? url ?? name ?? "stdio", name);
    const names = [row.server, url, name ?? (url ? undefined : "stdio")];
    const taken = this.wanted === undefined || names.includes(endpointOf(this.wanted));
    this.#found ||= taken;
    return taken;
  }

  /** Throws unless the rows that were taken are those of the one server that was meant. */
  check(): void {
    const { wanted } = this;
    if (this.#seen.size === 0 || (wanted === undefined ? this.#seen.size === 1 : this.#found)) return;
    const list = Array.from(
      this.#seen,
      ([label, name]) => quote(label, 200) + (name && name !== label ? ` (${quote(name)})` : ""),
    ).slice(0, 20).join(", ");
    if (wanted === undefined) {
      throw new UserError(`The trace has ${this.#seen.size} MCP servers: ${list}. Choose one with --server.`);
    }
    throw new UserError(
      `The trace has no server ${quote(wanted)}.${didYouMean(wanted, this.#seen.keys())} It has: ${list}.`,
    );
  }
}

function endpointOf(url: string | undefined): string | undefined {
  return url?.replace(/[?#].*/s, "").replace(/\/scope\/[^/]+(?=\/)/, "").replace(/\/$/, "");
}
