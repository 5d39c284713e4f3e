/** Oldest first. The names are dates, so they compare as strings. */
export const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] as const;
export type Revision = typeof REVISIONS[number];

export function isRevision(value: unknown): value is Revision {
  return REVISIONS.includes(value as Revision);
}

/** Stateless revisions have no handshake and no session: each request says who is asking. */
export function isStateless(revision: string): boolean {
  return revision >= "2026-07-28";
}

export function allowsBatches(revision: Revision): boolean {
  return revision === "2025-03-26";
}

/** Whether a stream may open with an empty event and be closed early. Older clients choke on both. */
export function allowsPolling(revision: Revision): boolean {
  return revision === "2025-11-25";
}

/** The `_meta` keys of the stateless revisions. */
export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  logLevel: "io.modelcontextprotocol/logLevel",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscription: "io.modelcontextprotocol/subscriptionId",
} as const;
