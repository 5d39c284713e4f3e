import type { JsonObject } from "../base/json.ts";

/** One request to a model and its reply, in a form that is the same for every provider. */
export interface Round {
  /** The name of its API. */
  wire: string;
  model?: string;
  stream: boolean;
  /** The functions that the client would have to run. A provider's own tools, such as web search, are left out. */
  tools: OfferedTool[];
  /** The provider holds further tools that the request does not spell out, as in a stored prompt or a toolset. */
  toolsUnseen?: true;
  /** The MCP servers that the provider is to call by itself. */
  hostedServers?: { label: string; url?: string }[];
  toolChoice: "auto" | "none" | "required" | { name: string };
  /** The system prompt and the history, as far as this request shows them. */
  messages: Message[];
  /** The client's answers to the `approval` steps of earlier replies, by their ids. */
  approvals?: { id: string; approved: boolean }[];
  /** The id of an earlier reply whose history the provider holds, so that `messages` has only what is new. */
  continues?: string;
  /** The request demands JSON of a given form, as background jobs and judges do. */
  structured: boolean;
  /** The JSON Schema that the answer must fit, where the request gives one. */
  answerSchema?: JsonObject;
  /** Absent where nothing came back. */
  reply?: Reply;
}

export interface OfferedTool {
  name: string;
  description?: string;
  parameters?: JsonObject;
  /** The Responses namespace that holds it. */
  namespace?: string;
  /** The model sees it only once a search has found it. */
  deferred?: true;
  /** It takes free text, which reads as `{"input": …}`. */
  freeform?: true;
  /** Its schema was sent as JSON Schema, where the API also has a narrower form with more rules. */
  fullSchema?: true;
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  /** The text parts, joined. */
  text: string;
  /** The text parts apart, where there are several. Agents put their reminders in parts of their own. */
  parts?: string[];
  /** How many images, sounds and files it holds. */
  media: number;
  /** On an assistant message. */
  calls: ToolCall[];
  /** On a tool message. Ollama has the name alone. */
  callId?: string;
  toolName?: string;
  /** On a tool message that the client marked as a failure. */
  isError?: true;
}

export interface ToolCall {
  id?: string;
  name: string;
  /** The arguments as text, whether or not it parses. Where the wire had an object, its JSON. */
  arguments: string;
  namespace?: string;
}

/** Something that the provider ran by itself while it replied. */
export interface HostedStep {
  /** `list` and `call` are MCP's, `approval` asks the client to allow a call, and `own` is a tool such as web search. */
  kind: "list" | "call" | "approval" | "own";
  id?: string;
  /** The label of the MCP server. */
  server?: string;
  name?: string;
  arguments?: string;
  /** What a `list` gave, or what a search of the provider found. */
  tools?: OfferedTool[];
  result?: string;
  error?: string;
}

export interface Reply {
  id?: string;
  /** For speech, its transcript. */
  text: string;
  reasoning: string;
  /** Whether it holds sound or an image, so that no text is not no answer. */
  media: boolean;
  /** The calls that the model meant, however odd their envelope. */
  calls: ToolCall[];
  hosted?: HostedStep[];
  /**
   * Absent where the reply broke off before it gave a reason. After `paused` the client is to ask again, and `queued`
   * is a background reply that is fetched later.
   */
  finish?: "stop" | "tool_calls" | "length" | "filtered" | "paused" | "queued";
  /** The provider's own words for a finish that withheld the model's call. */
  statedFinish?: string;
  usage?: { input?: number; output?: number };
  /** A refusal: an HTTP error, or an error inside a 200 or a stream. */
  error?: { status?: number; message: string; code?: string; param?: string };
  oddities: Oddity[];
}

/** What joining a stream hides, and what only some clients cope with. */
export type Oddity =
  | "delta_without_index"
  | "index_reused"
  | "call_without_id"
  | "call_id_reused"
  | "call_without_name"
  | "name_repeated"
  | "stop_finish"
  | "finish_without_calls"
  | "arguments_not_text"
  /** The provider says that the calls break their schemas, and must not be run. */
  | "calls_rejected"
  | "unreadable_chunk"
  | "unfinished_stream";

/** A round on a WebSocket. `messages` is the conversation as it stood when the response was created. */
export interface SocketRound extends Round {
  /**
   * `session_refused`: an error in answer to `session.update`, with the tools that it tried to declare.
   * `error`: any other error outside a response.
   * `unanswered`: input or tool outputs that no response followed. It has no reply.
   */
  kind: "response" | "session_refused" | "error" | "unanswered";
  /** On the clock of the times that the decoder was fed. */
  startedAt: number;
  endedAt: number;
  toolsFrom: "session" | "response";
  /** False where the session's tools had been sent, and the server had not confirmed them. */
  acknowledged: boolean;
  /** Tools declared after this response was created. It can grow until the next response is created. */
  lateTools: string[];
  /** The client, or the user by speaking, stopped the response. */
  cancelled?: boolean;
}
