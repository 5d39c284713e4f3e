import { bedrock } from "./bedrock/wire.ts";
import { chatCompletions } from "./chat-completions/wire.ts";
import { gemini } from "./gemini/wire.ts";
import { messages } from "./messages/wire.ts";
import { ollama } from "./ollama/wire.ts";
import { realtime } from "./realtime/wire.ts";
import { responsesSocket } from "./responses/socket.ts";
import { responses } from "./responses/wire.ts";
import type { SocketWire, Wire } from "./wire.ts";

/** What is spoken where nothing says otherwise. */
export const DEFAULT_WIRE: Wire = chatCompletions;

/** The first that fits wins. The default comes last, since the others' requests often have its shape too. */
export const WIRES: readonly Wire[] = [bedrock, responses, messages, gemini, ollama, DEFAULT_WIRE];

/** The first that fits wins. Realtime is also known by its event names, some of which Responses shares. */
export const SOCKET_WIRES: readonly SocketWire[] = [responsesSocket, realtime];

export function wireNamed(name: string): Wire | undefined {
  return WIRES.find((wire) => wire.name === name);
}

export function socketWireNamed(name: string): SocketWire | undefined {
  return SOCKET_WIRES.find((wire) => wire.name === name);
}
