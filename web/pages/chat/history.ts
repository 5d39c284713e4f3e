import type { ChatMessage } from "../../../wires/client/types.ts";
import type { State } from "../../../store/store.ts";
import type { Diagnosis } from "../../../diagnosis/diagnosis.ts";

/** One message between the client and the model or the server. */
export interface ShownHop {
  route: "client → model" | "model → client" | "client → server" | "server → client" | "client";
  text: string;
  failed?: boolean;
  ms?: number;
}

export interface KeptTurn {
  prompt: string;
  model: string;
  answer: string | null;
  /** What came of it, in the Python lab's words: MCP_SUCCESS, HEADING_HIT and so on. */
  case: string;
  hops: ShownHop[];
  /** Absent where the trace had no room for the turn's rows. */
  diagnosis?: Diagnosis;
  /** The position of one of its rows in the trace. */
  row?: number;
  /** What the turn adds to the model's context. */
  messages: ChatMessage[];
}

export interface History {
  turns: KeptTurn[];
  /** How many earlier turns were given up. */
  dropped: number;
}

const MAX_TURNS = 30;
const MAX_CHAT_LENGTH = 512 * 1024;
const KEPT_MS = 24 * 60 * 60 * 1000;
const EMPTY: History = { turns: [], dropped: 0 };

/** Nothing, where the chat was lost or never begun. */
export function readHistory(state: State, scope: string, chatId: string): Promise<History | undefined> {
  return state.get<History>(keyOf(scope, chatId));
}

/** Lets the page tell a new chat from a lost one. */
export async function beginChat(state: State, scope: string, chatId: string): Promise<void> {
  await state.update<History>(keyOf(scope, chatId), () => EMPTY, KEPT_MS);
}

export async function keepTurn(state: State, scope: string, chatId: string, turn: KeptTurn): Promise<void> {
  await state.update<History>(keyOf(scope, chatId), ({ turns, dropped } = EMPTY) => {
    const kept = [...turns, turn].slice(-MAX_TURNS);
    while (kept.length > 1 && JSON.stringify(kept).length > MAX_CHAT_LENGTH) kept.shift();
    return { turns: kept, dropped: dropped + turns.length + 1 - kept.length };
  }, KEPT_MS);
}

/** Beside the scope's scenario, so that a reset forgets its chats too. */
function keyOf(scope: string, chatId: string): string {
  return `mock:${scope}:chat:${chatId}`;
}
