import type { JsonObject } from "../../base/json.ts";
import type { Round } from "../round.ts";

/** The lab as a chat client of one API. */
export interface WireClient {
  encodeRequest(request: ModelRequest, model: string): JsonObject;
  /**
   * Reads a reply as a strict client does. The decoders find what the model meant, and this repairs nothing.
   * Undefined for what is no reply of this API.
   */
  readReply(text: string, streamed: boolean): ModelReply | undefined;
  /** Absent where the model has to be named. */
  models?: {
    path(base: string): string;
    /** Undefined for what is no list of models. `mock` marks those of a lab. */
    read(body: JsonObject): { name?: string; mock: boolean }[] | undefined;
  };
}

export interface ModelRequest {
  messages: readonly ChatMessage[];
  /** Schemas are passed on untouched, whatever they are. */
  tools?: readonly { name: string; description?: string; parameters?: unknown }[];
  toolChoice?: Round["toolChoice"];
  stream?: boolean;
  /** The answer must fit this schema. */
  json?: { name: string; schema: JsonObject };
  /** Further members of the body, in the API's own terms, such as `temperature`. */
  params?: JsonObject;
}

/** A message of a chat, in the form of OpenAI's Chat Completions. */
export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
  /** On another API, the parts of an assistant message that the provider wants back, such as signed thinking. */
  native?: unknown;
}

export interface ModelReply {
  text: string;
  refusal: string;
  calls: RequestedCall[];
  /** In the words of Chat Completions, whose `finish_reason` is given as sent. */
  finish?: string;
  usage?: Usage;
  /** See `ChatMessage`. */
  native?: unknown;
  /** What was lost in reading the stream, in sentences. */
  dropped: string[];
}

export interface RequestedCall {
  id?: string;
  name?: string;
  /** As sent. The protocol wants a string. */
  arguments: unknown;
}

export interface Usage {
  input: number;
  output: number;
}
