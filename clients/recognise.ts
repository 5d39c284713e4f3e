import type { Client } from "./client.ts";
import { CLIENTS } from "./clients.ts";

/** What one request or connection shows of the program that made it. */
export interface Sender {
  headers?: Record<string, string>;
  clientInfo?: string;
  systemPrompt?: string;
}

const OUTERMOST_FIRST: Client["kind"][] = [undefined, "framework", "sdk"];

/** The outermost program that any sender shows, since its settings are the user's. Among equals, the first sender's. */
export function recogniseClient(senders: Sender[]): Client | undefined {
  const shown = senders.flatMap((sender) => CLIENTS.filter((client) => shows(sender, client)));
  return OUTERMOST_FIRST.flatMap((kind) => shown.filter((client) => client.kind === kind))[0];
}

function shows(
  { headers = {}, clientInfo = "", systemPrompt = "" }: Sender,
  { recognises }: Client,
): boolean {
  return Boolean(
    recognises?.clientInfo?.test(clientInfo) ||
      recognises?.userAgent?.test(headers["user-agent"] ?? "") ||
      recognises?.systemPrompt?.test(systemPrompt) ||
      Object.keys(headers).some((name) => recognises?.header?.test(name)),
  );
}
