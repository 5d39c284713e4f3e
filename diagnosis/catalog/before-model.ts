import { atStage } from "./antipattern.ts";
import { LOGIN } from "./login.ts";

/** What keeps the tools from reaching the model. */
export const BEFORE_MODEL = {
  ...atStage("connect", {
    // A refused connection, a failed look-up, or a server process that exits.
    MCP_UNREACHABLE: {
      meaning: "Nothing answered at the server's address",
      fix:
        "Start the server and check its URL, or its command. Inside a container, localhost is the container: use the service's name or the host's.",
    },
    // 424, or another error about an MCP server, from the model's endpoint.
    HOSTED_SERVER_UNREACHABLE: {
      meaning: "The provider is the MCP client, and could not reach the server",
      fix:
        "Give the provider a public HTTPS URL that it can reach, such as a tunnel's, or have your own client call the server.",
    },
    // A 3xx with no repeat of the POST at its Location.
    REDIRECT_NOT_FOLLOWED: {
      meaning: "The server redirected the request, and the client did not follow",
      fix: "Give the client the URL in Location, with or without the final slash exactly as it is there.",
    },
    // 406 or 415.
    HEADERS_REFUSED: {
      meaning: "The server refused the request's Accept or Content-Type",
      fix: "Send Accept: application/json, text/event-stream and Content-Type: application/json.",
    },
    // 403 or 421 that names either.
    HOST_REFUSED: {
      meaning: "The server refused the request's Host or Origin",
      fix: "Add the name by which the client reaches the server to the server's allowed hosts or origins.",
    },
    // A GET with no session and never an initialize; or a refused POST where a GET gives an endpoint event,
    // or a 405 at /sse.
    WRONG_TRANSPORT: {
      meaning: "The client and the server speak different transports",
      fix:
        "Set the client's transport to the server's: Streamable HTTP, unless the server has only the older SSE transport.",
    },
    // The lab's miss on a handshake.
    SERVER_NOT_RECORDED: {
      meaning: "The lab replays a recording that does not hold this server. The real one was not asked",
      fix:
        "If the server has moved, change its url in the file. If it is new, record again with record --both-wires.",
    },
    // initialize gets 404, 405 or a page.
    NOT_AN_MCP_ENDPOINT: {
      meaning: "The URL leads to something else",
      fix: "Check the URL's path. It usually ends in /mcp.",
    },
    // initialize succeeds, GET gets an error, and no listing follows.
    STREAM_REFUSAL_FATAL: {
      meaning:
        "The server refused the optional GET stream with a status other than 405, and the client gave up",
      fix: "Have the server answer GET with 405 or a stream.",
    },
    // An error about the version, or a counter-offer that the client does not take up.
    VERSION_REFUSED: {
      meaning: "The two have no protocol revision in common",
      fix:
        "Upgrade the older side. A server should answer an unknown version with one that it has, not with an error.",
    },
    // 401 or 403, or a call that ends in an authentication error.
    AUTH_REFUSED: {
      meaning: "The server refused the caller's credentials, or got none",
      fix: "Give the client a valid token for this server, or complete its OAuth login.",
    },
    ...LOGIN,
    // A HEAD or an empty POST gets 401, and no initialize follows.
    OAUTH_PROBE_MISLEADS: {
      meaning: "A probe without credentials made the client demand OAuth",
      fix: "If the server takes an API key, turn off the client's detection of OAuth for it.",
    },
    // 400 to a request with no Mcp-Session-Id.
    SESSION_ID_NOT_SENT: {
      meaning: "The client did not send its session id back",
      fix:
        "Send initialize first, and its Mcp-Session-Id with every later request. Check that no proxy or CORS rule hides the header.",
    },
    // 404 or 400 to a session id, and no new initialize.
    DEAD_SESSION_REUSED: {
      meaning: "The server no longer knows the session, and the client opened no new one",
      fix:
        "Reconnect the client. It should initialize again after a 404, and the server should answer a stale id with 404.",
    },
    // A lost or expired session, in reply to a request that had no session id to send.
    SERVER_SESSION_LOST: {
      meaning: "The server misses a session that the client never had",
      fix:
        "Look at the server, and at any gateway before it: one of them keeps a session of its own, and must open a new one when that ends.",
    },
    // A line that is not JSON-RPC. It is a warning where the client went on.
    STDOUT_NOISE: {
      meaning: "A stdio server wrote something other than its messages to stdout",
      fix: "Have the server log to stderr, and write only JSON-RPC to stdout, one message a line.",
    },
    // The reply to the handshake comes only as the server ends.
    REPLY_NOT_FLUSHED: {
      meaning: "A stdio server kept its reply in a buffer",
      fix:
        "Have the server end each message with a newline and flush stdout (Python: flush=True, or PYTHONUNBUFFERED=1). If it does, it is too slow: raise the client's timeout.",
    },
    // A stream that owes an event, and is compressed or stays silent.
    STREAM_BUFFERED: {
      meaning: "A proxy holds the event stream back",
      fix:
        "Turn off buffering and compression of text/event-stream in the proxy or middleware. The server can ask for that with X-Accel-Buffering: no and Cache-Control: no-transform.",
    },
    // initialize gets an error or no answer.
    HANDSHAKE_FAILED: {
      meaning: "The handshake failed in another way",
      fix: "Read the server's log for the time of this request, and run doctor on it.",
    },
    // The driver's observation.
    AUTH_BLOCKED: {
      meaning: "The browser never got past the chat client's sign-in",
      fix: "Check the account, and that the client allows a login by email.",
    },
    // The driver's observation.
    SELECTOR_MISS: {
      meaning: "The chat client's message box was not found",
      fix: "Look at the screenshot. The URL may be wrong, or this version's page may differ.",
    },
    // The driver's observation.
    SEND_NOT_CLICKED: {
      meaning: "The message was typed, and not sent",
      fix: "Look at the screenshot. A dialog may cover the page, or no model may be selected.",
    },
  }),
  ...atStage("list", {
    // tools/list gets an error, no answer or a malformed one.
    LIST_FAILED: {
      meaning: "The server did not list its tools",
      fix: "Read the server's log, and run doctor on it.",
    },
    // A handshake with no tools/list, then a request with no tools.
    TOOLS_NEVER_LISTED: {
      meaning: "The client connected, and never asked for tools",
      fix:
        "Attach the server to the agent or chat: connecting to it is not enough. If it is attached, check that it declares the tools capability.",
    },
    // tools/list gives an empty list.
    EMPTY_TOOL_LIST: {
      meaning: "The server listed no tools",
      fix:
        "Register the tools before serving. A gateway may hide them from a caller with no token or the wrong scope.",
    },
    // A nextCursor that is never sent back.
    PAGE_IGNORED: {
      meaning: "The client read only part of the list",
      fix: "Upgrade the client, or have the server list all of its tools in one page.",
    },
    // list_changed with no tools/list after it. It is a warning unless the turn wanted a tool that it lacked.
    LIST_CHANGE_IGNORED: {
      meaning: "The server's tools changed, and the client kept the old list",
      fix:
        "Have the client list the tools again on notifications/tools/list_changed. Until then, reconnect it, or have the server list all of its tools from the start.",
    },
    // It is in no tools/list result.
    EXPECTED_TOOL_NOT_LISTED: {
      meaning: "No server listed the expected tool",
      fix: "Check its name, and that the server that has it is connected.",
    },
  }),
  ...atStage("offer", {
    // A model request without the server's tools.
    MCP_PICKER_OFF: {
      meaning: "The tools were listed, and the model got none of them",
      fix:
        "Attach the server to this agent, or turn it on for this chat, and check that the client takes the model for one that can call tools.",
    },
    // Listed names that are missing from the request.
    TOOLS_PARTLY_OFFERED: {
      meaning: "The model got only some of the listed tools",
      fix: "Turn the missing tools on in the client, or raise its limit on tools.",
    },
    // The listing or the session update ends after the request begins.
    TOOLS_TOO_LATE: {
      meaning: "The tools arrived after the model had been asked",
      fix:
        "Have the client wait until the tools are listed, or its session has them, before it asks the model.",
    },
    // tool_choice is none.
    TOOL_CHOICE_NONE: {
      meaning: "The request forbids calls",
      fix: "Set tool_choice to auto.",
    },
    // Listed parameters or constraints that the offered tool lacks.
    SCHEMA_ALTERED: {
      meaning: "The client lost part of a tool's schema",
      fix:
        "Fix the client's conversion of schemas, or simplify the schema: inline each $ref and avoid anyOf at the top.",
    },
    // An error that asks for its tool flags, or says that the model has no tool support.
    TOOL_PARSER_OFF: {
      meaning: "The model server is not set up for tool calls",
      fix: "Turn tool calling on in the model server, or choose a model that has it.",
    },
    // A 4xx about a name that is too long, repeated or has illegal characters.
    TOOL_NAME_REFUSED: {
      meaning: "The endpoint refused a tool's name",
      fix: "Shorten or rename the tool, or the server whose name the client adds to it.",
    },
    // A 4xx about tools, functions or schemas.
    TOOL_SCHEMA_REFUSED: {
      meaning: "The endpoint refused a tool's definition",
      fix: "Change the definition that the error names. doctor lists what each provider refuses.",
    },
    // A 4xx about the length of the list.
    TOO_MANY_TOOLS: {
      meaning: "The endpoint refused the number of tools",
      fix: "Offer fewer tools at a time.",
    },
    // An error about its length.
    CONTEXT_OVERFLOW: {
      meaning: "The request does not fit the model's context",
      fix: "Offer fewer tools, or raise the context size.",
    },
    // A count of input tokens far below the request's size.
    CONTEXT_TRUNCATED: {
      meaning: "The model server silently cut the request",
      fix: "Raise the model server's context size, or offer fewer tools.",
    },
    // A count of input tokens that covers the messages and not the tools.
    TEMPLATE_DROPS_TOOLS: {
      meaning: "The model server silently left the tools out of the prompt",
      fix: "Use a chat template that has a place for tools, or a model that was trained for them.",
    },
    // A refused connection, or no reply before the client hung up.
    MODEL_UNREACHABLE: {
      meaning: "The model did not answer",
      fix: "Start the model server, and check its URL and the client's timeout.",
    },
    // The mock model's miss on a turn's first request.
    REQUEST_NOT_RECORDED: {
      meaning: "The lab replays a recording that does not hold this request. No provider was asked",
      fix:
        "If the change is not meant, undo it in the agent. Otherwise edit that step of the file, or record again with record --both-wires.",
    },
    // Any other error on a turn's first request.
    MODEL_REFUSED: {
      meaning: "The endpoint refused the request for another reason",
      fix: "Act on the endpoint's error: check the key, the model's name and the quota.",
    },
  }),
};
