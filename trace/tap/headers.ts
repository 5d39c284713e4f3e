/** Names and values in turn, with their case, order and repeats. */
export type RawHeaders = string[];

const HOP_BY_HOP = new Set([
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "transfer-encoding",
  "upgrade",
]);

/** The headers that go on to the other side. `edit` gives the value to send, or undefined to drop one. */
export function endToEnd(
  raw: RawHeaders,
  connection: string | undefined,
  edit: (name: string, value: string) => string | undefined,
): RawHeaders {
  // Without these two, the next server would read the body as a further request, or pick another site.
  const named = (connection?.toLowerCase().split(/\s*,\s*/) ?? [])
    .filter((name) => name !== "content-length" && name !== "host");
  const kept: RawHeaders = [];
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i]!.toLowerCase();
    const value = HOP_BY_HOP.has(name) || named.includes(name) ? undefined : edit(name, raw[i + 1]!);
    if (value !== undefined) kept.push(raw[i]!, value);
  }
  return kept;
}

/** The headers as a row has them. The tap's own token is no part of the exchange. */
export function recordOf(raw: RawHeaders): Record<string, string> {
  const record: Record<string, string> = {};
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i]!.toLowerCase();
    if (name === "x-lab-token") continue;
    // Redaction finds each cookie's value after a semicolon.
    const separator = name.endsWith("cookie") ? "; " : ", ";
    record[name] = Object.hasOwn(record, name) ? record[name] + separator + raw[i + 1] : raw[i + 1]!;
  }
  return record;
}
