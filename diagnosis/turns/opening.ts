// Whether a handshake that follows a refused one is the client's retry, or the user's next message.
import { asObject } from "../../base/json.ts";
import { NAME } from "../../base/version.ts";
import { statedMessageId } from "../../mcp/chat-id.ts";
import { paramsOf, type TimedRow } from "./timed-row.ts";

export interface Opening {
  message?: string;
  /** What the lab's own client asked. It changes that before it tries again, so a repeat is a new turn's. */
  request?: string;
}

export function openingIn(timed: TimedRow): Opening {
  const { row: { request, debug }, event } = timed;
  const headers = request?.headers ?? {};
  const message = debug?.message_id ?? statedMessageId(headers);
  if (event !== "initialize" && event !== "server/discover") return { message };
  const { clientInfo, _meta: meta, protocolVersion } = paramsOf(timed);
  const client = asObject(clientInfo ?? asObject(meta)["io.modelcontextprotocol/clientInfo"]).name;
  if (client !== NAME || timed.pending) return { message };
  const asked = [
    event,
    request?.url,
    protocolVersion,
    headers["mcp-protocol-version"],
    headers.authorization,
  ];
  return { message, request: asked.join(" ") };
}

export function isAnotherTurn(earlier: Opening, { message, request }: Opening): boolean {
  if (message && earlier.message) return message !== earlier.message;
  return request !== undefined && request === earlier.request;
}
