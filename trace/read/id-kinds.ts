export interface IdKind {
  kind: string;
  owner: string;
  prefix: string | null;
  /** Whether `find` follows it from one row to another. Any id can be searched for. */
  joins: boolean;
  notes: string;
}

const TABLE = [
  ["completion_id", "openai-wire", "chatcmpl-", true, "One reply of a model"],
  [
    "response_id",
    "openai-responses",
    "resp_",
    true,
    "One reply; the next request may name it as the previous",
  ],
  ["reasoning_id", "openai-responses", "rs_", false, "A reasoning item in a body"],
  ["responses_message_id", "openai-responses", "msg_", false, "A message item in a body"],
  [
    "function_call_item_id",
    "openai-responses",
    "fc_",
    false,
    "A call's item in a body, which is not its call id",
  ],
  ["lab_chat_id", "lab", "chat_", true, "A chat, from _meta or a header, or minted for a session"],
  ["call_id", "openai-wire", "call_", true, "One tool call; not followed where a back end reuses it"],
  ["mcp_session_id", "mcp-wire", null, true, "Adds the handshake, and no call of another chat"],
  ["mcp_request_id", "mcp-wire", null, false, "A JSON-RPC id, which each session uses again"],
  ["trace_id", "lab", null, true, "From _meta, or the trace id in a traceparent"],
  ["conversation_id", "chat-ui", null, true, "A client's own chat id, as in /c/ID"],
  ["ui_message_id", "chat-ui", null, true, "A message of a chat client, from a header or _meta"],
  ["parent_message_id", "chat-ui", null, true, "The message before it"],
  ["share_id", "chat-ui", null, true, "A shared chat, as in /s/ID or /share/ID"],
  ["traceparent", "w3c", "00-", true, "Joins by its trace id, whatever the span"],
  ["row_id", "lab", null, false, "One exchange: its row, and the pending row before it"],
] as const;

export type KindName = typeof TABLE[number][0];

export const ID_KINDS: IdKind[] = TABLE.map(([kind, owner, prefix, joins, notes]) => (
  { kind, owner, prefix, joins, notes }
));
