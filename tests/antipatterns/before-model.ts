import { text } from "../support/scene.ts";
import { HOSTED, HOSTED_RUN, refuses, responses, RESULT, says, TOOL } from "./capture.ts";
import { login } from "./login.ts";

const DOWN = { status: null, cut: "unreachable", failure: "Connection refused" };
const OTHER = { name: "list_depots", description: "List the depots.", inputSchema: { type: "object" } };
const SORRY = says("I cannot tell.");
const many = (
  count,
) => [TOOL, ...Array.from({ length: count }, (_, i) => ({ ...OTHER, name: `depot_${i}` }))];
const counted = (prompt_tokens) => ({
  listed: many(200),
  first: says("I cannot tell.", { usage: { prompt_tokens }, headers: { server: "llama.cpp" } }),
});

/** A handshake that fails, and the same refusal of what a client is free to try first. */
const handshake = (reply) => [{ greet: reply, until: "greet" }, {
  after: { start: (scene) => scene.mcp("server/discover", {}, { ...reply, session: false }) },
}];
/** A probe that nothing follows, and one that the client goes on from. */
const probe = (...args) => {
  const start = (scene) => scene.probe(...args);
  return [start, { after: { start } }];
};
const stream = (status) => ({
  until: "greet",
  after: { greet: (scene) => scene.probe("GET", { status }, { "mcp-session-id": "s1" }) },
});
const silentStream = (headers) => ({ until: "greet", greet: { sse: [], headers, cut: "client_closed" } });
const slowStdio = (repliesAtEnd) => (scene) => {
  const server = scene.server("stdio");
  server.ask("initialize", {}, undefined, { ms: 30_000, cut: "cancelled" });
  if (repliesAtEnd) server.send(undefined, [{ id: 1, result: {} }], { unflushed: true });
};
const announcing = (relists) => ({
  expectTool: OTHER.name,
  after: {
    call: (scene) => {
      const notice = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
      scene.probe("GET", { sse: [notice] }, { "mcp-session-id": "s1" });
      if (relists) scene.mcp("tools/list", {}, { result: { tools: [TOOL, OTHER] } });
    },
  },
});

export const connect = {
  MCP_UNREACHABLE: [{ greet: DOWN, until: "greet" }, {
    greet: refuses(500, "Connection refused"),
    until: "greet",
  }, "HANDSHAKE_FAILED"],
  HOSTED_SERVER_UNREACHABLE: [
    responses([HOSTED, refuses(424, "Error retrieving tool list from MCP server: 'post'")]),
    responses([HOSTED, HOSTED_RUN]),
  ],
  REDIRECT_NOT_FOLLOWED: handshake({ status: 307, headers: { location: "/mcp/" } }),
  HEADERS_REFUSED: handshake(refuses(406, "Not Acceptable")),
  HOST_REFUSED: [{ greet: refuses(403, "Invalid Host header"), until: "greet" }, {
    greet: refuses(403, "Forbidden"),
    until: "greet",
  }, "AUTH_REFUSED"],
  WRONG_TRANSPORT: probe("GET", { status: 405 }),
  SERVER_NOT_RECORDED: handshake({ status: 404, body: 'The recording has no server "tracker".' }),
  NOT_AN_MCP_ENDPOINT: handshake({
    status: 404,
    headers: { "content-type": "text/html" },
    body: "<h1>Not found</h1>",
  }),
  STREAM_REFUSAL_FATAL: [stream(404), { ...stream(404), until: undefined }],
  VERSION_REFUSED: handshake(refuses(400, "Unsupported protocol version")),
  AUTH_REFUSED: [{ call: refuses(401, "Unauthorized") }, {
    call: text("Parcel KX41: unauthorized pick-up was refused."),
    told: { content: "Parcel KX41: unauthorized pick-up was refused." },
  }],
  ...login,
  OAUTH_PROBE_MISLEADS: probe("HEAD", { status: 401 }),
  SESSION_ID_NOT_SENT: [{ list: { ...refuses(400, "Missing session ID"), session: false }, until: "list" }, {
    list: { result: { tools: [TOOL] }, session: false },
  }],
  DEAD_SESSION_REUSED: [{ call: refuses(404, "Session not found") }, {
    call: text("Session not found", true),
  }, "MCP_ERROR"],
  SERVER_SESSION_LOST: [
    { list: { ...refuses(404, "Session has expired"), session: false }, until: "list" },
    { list: refuses(404, "Session has expired"), until: "list" },
    "DEAD_SESSION_REUSED",
  ],
  STDOUT_NOISE: [
    (scene) => {
      const server = scene.server("stdio");
      server.noise("Starting up");
      server.greet();
    },
    (scene) => scene.server("stdio").greet({ stderr: "Starting up" }),
    "INCONCLUSIVE",
  ],
  REPLY_NOT_FLUSHED: [slowStdio(true), slowStdio(false), "HANDSHAKE_FAILED"],
  STREAM_BUFFERED: [silentStream({ "content-encoding": "gzip" }), silentStream({}), "HANDSHAKE_FAILED"],
  HANDSHAKE_FAILED: handshake(refuses(500, "Internal error")),
  AUTH_BLOCKED: [{ observed: "AUTH_BLOCKED" }, { observed: "none" }],
  SELECTOR_MISS: [{ observed: "SELECTOR_MISS" }, { observed: "none" }],
  SEND_NOT_CLICKED: [{ observed: "SEND_NOT_CLICKED" }, { observed: "none" }],
};

export const list = {
  LIST_FAILED: [{ list: refuses(500, "Internal error"), until: "list" }, {
    after: {
      list: (scene) =>
        scene.mcp("prompts/list", {}, { error: { code: -32601, message: "Method not found" } }),
    },
  }],
  TOOLS_NEVER_LISTED: [{ list: null, offered: [], first: SORRY }, { list: null }],
  EMPTY_TOOL_LIST: [{ listed: [], first: SORRY }, { first: SORRY }],
  PAGE_IGNORED: [{ list: { result: { tools: [TOOL], nextCursor: "2" } }, first: SORRY }, {
    list: { result: { tools: [], nextCursor: "2" } },
    after: { list: (scene) => scene.mcp("tools/list", { cursor: "2" }, { result: { tools: [TOOL] } }) },
  }],
  LIST_CHANGE_IGNORED: [announcing(false), { ...announcing(true), expectTool: undefined }],
  EXPECTED_TOOL_NOT_LISTED: [{ expectTool: OTHER.name }, { expectTool: TOOL.name }],
};

const refused = (message, status = 400) => ({ first: refuses(status, message) });
const NO_MODEL = [refused("The model `m` does not exist", 404), "MODEL_REFUSED"];

export const offer = {
  MCP_PICKER_OFF: [{ offered: [], first: SORRY }, { first: SORRY }],
  TOOLS_PARTLY_OFFERED: [{ listed: [TOOL, OTHER], offered: [TOOL], expectTool: OTHER.name }, {
    listed: [TOOL, OTHER],
  }],
  TOOLS_TOO_LATE: [{
    list: { result: { tools: [TOOL] }, at: Date.UTC(2026, 0, 1) + 11, ms: 500 },
    offered: [],
    first: SORRY,
  }, { list: { result: { tools: [TOOL] }, ms: 500 } }],
  TOOL_CHOICE_NONE: [{ request: { tool_choice: "none" }, first: SORRY, expectTool: TOOL.name }, {
    request: { tool_choice: "auto" },
    first: SORRY,
  }],
  SCHEMA_ALTERED: [
    { offered: [{ ...TOOL, inputSchema: { type: "object" } }], first: SORRY },
    { offered: [{ ...TOOL, inputSchema: { ...TOOL.inputSchema, additionalProperties: false } }] },
  ],
  TOOL_PARSER_OFF: [
    refused("m does not support tools"),
    refused("m does not support images"),
    "MODEL_REFUSED",
  ],
  TOOL_NAME_REFUSED: [
    refused("Invalid 'tools[0].function.name': string too long"),
    refused("Invalid 'messages[0].name': string too long"),
    "MODEL_REFUSED",
  ],
  TOOL_SCHEMA_REFUSED: [
    refused("Invalid schema for function 'find_parcel'"),
    refused("Unsupported parameters: temperature, top_p"),
    "MODEL_REFUSED",
  ],
  TOO_MANY_TOOLS: [
    { listed: many(128), ...refused("Invalid 'tools': array too long") },
    refused("Invalid 'stop': array too long"),
    "MODEL_REFUSED",
  ],
  CONTEXT_OVERFLOW: [
    refused("This model's maximum context length is 4096 tokens"),
    refused("Rate limit reached: too many tokens per minute", 429),
    "MODEL_REFUSED",
  ],
  CONTEXT_TRUNCATED: [counted(2048), counted(5000)],
  TEMPLATE_DROPS_TOOLS: [counted(20), counted(5000)],
  MODEL_UNREACHABLE: [{ first: DOWN }, ...NO_MODEL],
  REQUEST_NOT_RECORDED: [
    refused(
      "This request is not in the recording. It differs in the tools: find_parcel is no longer offered.",
    ),
    ...NO_MODEL,
  ],
  MODEL_REFUSED: [NO_MODEL[0], { first: says(`The model does not exist. ${RESULT}`) }],
};
