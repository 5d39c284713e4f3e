import type { JsonObject } from "../../base/json.ts";
import type { Row } from "../../trace/row.ts";
import type { ModelError } from "../../wires/client/errors.ts";
import type { ChatMessage, Usage } from "../../wires/client/types.ts";

/** One prompt and all that followed. Without `rows`, it is the document of `chat --json`. */
export interface ChatTurn {
  chat_id: string;
  model: string;
  /** The text of the reply that ended the turn. Null where there was none. */
  answer: string | null;
  calls: ChatCall[];
  /** Empty where the client saw nothing go wrong. */
  findings: ChatFinding[];
  /** How many replies the model gave. */
  rounds: number;
  /** Tokens, summed over the replies that reported them. */
  usage?: Usage;
  /** The whole chat without the system prompt: the `history` of the next turn. */
  messages: ChatMessage[];
  /** Both wires: the handshake and listing that the turn relied on, and then its own exchanges. */
  rows: Row[];
}

/** A call that the model made, whether or not it could be run. */
export interface ChatCall {
  /** The model's id, which went to the server as `_meta.call_id`. */
  id?: string;
  /** The server's name for the tool. For one that was not offered, the model's. */
  tool: string;
  /** Parsed where they are usable, else as the model sent them. */
  arguments: unknown;
  /** `failed` got no result from the server. `unusable` and `dropped` were not sent to it. */
  outcome: "success" | "error" | "failed" | "unusable" | "dropped";
  /** As the server sent it. */
  result?: JsonObject;
  /** The tool message that the model got. A dropped call has none. */
  content?: string;
}

export interface ChatFinding {
  kind:
    | "incomplete_list"
    | "dropped_call"
    | "unusable_call"
    | "missing_call"
    | "tool_error"
    | "failed_call"
    | "lost_result"
    | "incomplete_answer"
    | "round_limit"
    | `model_${ModelError["kind"]}`;
  message: string;
  /** The HTTP status, where there was one. */
  status?: number;
}

/** A step of a turn, reported as it happens. */
export type Hop =
  | { hop: "offer"; round: number; tools: number; messages: number; renamed: [from: string, to: string][] }
  | { hop: "reply"; round: number; text: string; calls: number; finish?: string; ms: number }
  | { hop: "call"; id: string; tool: string; arguments: JsonObject }
  | { hop: "result"; call: ChatCall; ms?: number }
  | { hop: "finding"; finding: ChatFinding };
