import { text } from "../support/scene.ts";
import {
  ANSWER,
  call,
  calls,
  HOSTED,
  HOSTED_CALL,
  HOSTED_RUN,
  PROMPT,
  refuses,
  responses,
  RESULT,
  says,
  streams,
  TOOL,
} from "./capture.ts";

const DATA = { city: "Oslo", depot: "Alnabru", holder: "Posten" };
const TYPED = [{ ...TOOL, outputSchema: { type: "object", required: ["city"] } }];
const PARAMS = { name: TOOL.name, arguments: { code: "KX41" } };
const gives = (result, content, more?) => ({ call: { result }, told: { content }, ...more });
const echoes = (code, echo) => ({
  first: calls(JSON.stringify({ code })),
  sent: { arguments: { code } },
  ...gives(text(`No parcel for ${echo}`).result, `No parcel for ${echo}`),
});
const approval = (approve, output) =>
  responses([HOSTED, [{ type: "mcp_approval_request", id: "a1", ...HOSTED_CALL }]], [
    {
      ...HOSTED,
      previous_response_id: "r0",
      input: [{ type: "mcp_approval_response", approval_request_id: "a1", approve }],
    },
    output,
  ]);
const again = (method, params, reply) => ({ after: { call: (scene) => scene.mcp(method, params, reply) } });
const TASK = { taskId: "t-81f3", status: "working", ttlMs: 60_000 };
const DONE = { result: { ...TASK, status: "completed", ...text(RESULT) } };
const polled = (...replies) => ({
  call: { result: { resultType: "task", ...TASK } },
  after: {
    call: (scene) => replies.forEach((reply) => scene.mcp("tasks/get", { taskId: TASK.taskId }, reply)),
  },
});
const ONLY_TASKS = [{ ...TOOL, execution: { taskSupport: "required" } }];
const rival = (code) => ({
  after: {
    first: (scene, request) => {
      const { messages } = scene;
      scene.messages = [{ role: "user", content: "And my own parcel?" }];
      scene.model(request, calls(JSON.stringify({ code }), TOOL.name, "call_9"));
      scene.rival = scene.messages;
      scene.messages = messages;
    },
    call: (scene) => scene.mcp("tools/call", { ...PARAMS, arguments: { code } }, text(RESULT)),
    second: (scene, request) => {
      scene.messages = [...scene.rival, { role: "tool", tool_call_id: "call_9", content: RESULT }];
      scene.model(request, says("In Oslo too."));
    },
  },
});
const ownTool = (content) => ({
  offered: [TOOL, { name: "notes", inputSchema: { type: "object" } }],
  first: calls("{}", "notes"),
  call: null,
  told: { content },
});
const rounds = (codes) => ({
  until: "list",
  after: {
    list: (scene, request) =>
      codes.forEach((code, at) => {
        scene.model(request, { tool_calls: [call(JSON.stringify({ code }), TOOL.name, `c${at}`)] });
        scene.mcp("tools/call", { ...PARAMS, arguments: { code } }, text(RESULT));
        scene.messages.push({ role: "tool", tool_call_id: `c${at}`, content: RESULT });
      }),
  },
});
const spoken = (asksAgain) => (scene) => {
  const reply = (id, item) => [
    ["client", { type: "response.create" }],
    ["server", { type: "response.created", response: { id } }],
    ["server", { type: "response.done", response: { id, status: "completed", output: [item] } }],
  ];
  const item = (item) => ["client", { type: "conversation.item.create", item }];
  const session = { tools: [{ type: "function", name: TOOL.name, parameters: TOOL.inputSchema }] };
  const frames = [
    ["client", { type: "session.update", session }],
    ["server", { type: "session.updated", session }],
    item({ type: "message", role: "user", content: [{ type: "input_text", text: PROMPT }] }),
    ...reply("r1", { type: "function_call", call_id: "c1", ...call().function }),
    item({ type: "function_call_output", call_id: "c1", output: RESULT }),
    ...asksAgain ? reply("r2", ANSWER) : [],
  ].map(([from, event], ms) => ({ from, ms, text: JSON.stringify(event) }));
  scene.http("model", { method: "GET", url: "ws://model.test/v1/realtime" }, {
    status: 101,
    frames,
    ms: 60_000,
  });
};
const formatted = (answer) => ({
  request: {
    response_format: { type: "json_schema", json_schema: { name: "place", schema: TYPED[0].outputSchema } },
  },
  second: says(answer),
});

export const dispatch = {
  MCP_NOT_CALLED: [{ until: "first" }, { greet: null, list: null, until: "first" }, "INCONCLUSIVE"],
  APPROVAL_DENIED: [approval(false, [ANSWER]), approval(true, HOSTED_RUN)],
  ARGUMENTS_CHANGED: [{ sent: { arguments: { code: "KX" } } }, {
    sent: { arguments: { code: "KX41", lang: "en" } },
  }],
  CALL_MISROUTED: [
    { sent: { name: "parcel" }, call: text("Unknown tool: parcel", true) },
    { call: text(`Unknown tool: ${TOOL.name}`, true) },
    "STALE_TOOL_LIST",
  ],
  CALL_SENT_TWICE: [again("tools/call", PARAMS, text(RESULT)), {
    call: refuses(503, "Busy"),
    ...again("tools/call", PARAMS, text(RESULT)),
  }],
  AMBIGUOUS_JOIN: [rival("KX41"), rival("ZZ07")],
};

export const execute = {
  MCP_ERROR: [
    { call: text("The depot is closed", true) },
    gives(text("Error reports: none").result, "Error reports: none"),
  ],
  OWN_TOOL_FAILED: [ownTool("Error: disk full"), ownTool("Saved.")],
  STALE_TOOL_LIST: [{ call: text(`Tool ${TOOL.name} not found`, true) }, {
    call: text(`Error executing tool ${TOOL.name}: parcel KX41 not found`, true),
  }, "MCP_ERROR"],
  TOOL_TIMEOUT: [{ call: { status: null, cut: "client_closed", ms: 60_000 } }, {
    call: { ...text(RESULT), ms: 60_000 },
  }],
  SERVER_HTTP_ERROR: [{ call: { status: 502, body: "Bad Gateway" } }, {
    call: text("Upstream gave 502", true),
  }, "MCP_ERROR"],
  REPLY_BROKEN: [{ call: { body: '{"jsonrpc":"2.0","id":3,"result":{"con', cut: "server_closed" } }, {
    call: { sse: [{ jsonrpc: "2.0", id: 3, ...text(RESULT) }] },
  }],
  RESULT_MALFORMED: [gives({ content: RESULT }, "Error: invalid result"), gives({ content: [] }, "")],
  OUTPUT_SCHEMA_UNMET: [
    gives(text(RESULT).result, "Error: no structured content", { listed: TYPED }),
    gives({ ...text(JSON.stringify(DATA)).result, structuredContent: DATA }, JSON.stringify(DATA), {
      listed: TYPED,
    }),
  ],
  TEXT_GARBLED: [echoes("Tromsø", "TromsÃ¸"), echoes("Tromsø", "Tromsø")],
  TASK_REQUIRED: [
    { listed: ONLY_TASKS, call: { error: { code: -32601, message: "No" } } },
    { listed: ONLY_TASKS, call: text("The depot is closed.", true) },
    "MCP_ERROR",
  ],
  TASK_FAILED: [
    polled({ result: { ...TASK, status: "failed", error: { code: -32603, message: "Crashed" } } }),
    polled({ result: { ...DONE.result, ...text("No such parcel", true) } }),
    "MCP_ERROR",
  ],
  TASK_CANCELLED: [
    polled({ result: { ...TASK, status: "cancelled" } }),
    polled({ result: TASK }),
    "TOOL_TIMEOUT",
  ],
  TASK_EXPIRED: [
    polled({ error: { code: -32602, message: "Task has expired" } }),
    polled(DONE, { error: { code: -32602, message: "Task has expired" } }),
  ],
  TASK_NOT_POLLED: [{ ...polled(), told: { content: "" } }, polled({ result: TASK }, DONE)],
  TASK_HANDLE_AS_RESULT: [
    { ...polled(), told: { content: JSON.stringify(TASK) } },
    { ...polled(DONE), told: { content: `Task ${TASK.taskId}: ${RESULT}` } },
  ],
  INPUT_NOT_GIVEN: [
    { call: { result: { resultType: "input_required" } } },
    {
      call: { result: { resultType: "input_required" } },
      ...again("tools/call", { ...PARAMS, inputResponses: {} }, text(RESULT)),
    },
  ],
};

const PICTURE = {
  content: [...text(RESULT).result.content, { type: "image", data: "aGk=", mimeType: "image/png" }],
};
const LONG_ID = "Parcel 9007199254740993 is at the depot";

export const deliver = {
  NO_FOLLOW_UP: [{ until: "call" }, {
    until: "list",
    after: { list: (scene) => scene.mcp("tools/call", PARAMS, text(RESULT)) },
  }, "INCONCLUSIVE"],
  RESULT_MISSING: [{ told: { content: "[object Object]" } }, {
    told: { content: JSON.stringify(text(RESULT).result) },
  }],
  STRUCTURED_RESULT_LOST: [
    gives({ content: [], structuredContent: DATA }, ""),
    gives({ content: [], structuredContent: DATA }, JSON.stringify(DATA)),
  ],
  RESULT_WITHOUT_TEXT: [
    gives({ content: [], structuredContent: DATA }, JSON.stringify(DATA)),
    gives({ ...text(JSON.stringify(DATA)).result, structuredContent: DATA }, JSON.stringify(DATA)),
  ],
  MEDIA_LOST: [
    gives(PICTURE, RESULT),
    gives(PICTURE, [{ type: "text", text: RESULT }, {
      type: "image_url",
      image_url: { url: "data:image/png;base64,aGk=" },
    }]),
  ],
  RESULT_TRUNCATED: [{ told: { content: RESULT.slice(0, 45) } }, {
    told: { content: RESULT.replaceAll(" ", "\n") },
  }],
  RESULT_CHANGED: [
    gives(text(LONG_ID).result, LONG_ID.replace("993", "992")),
    gives(text(LONG_ID).result, LONG_ID),
  ],
  WRONG_CALL_ID: [{ told: { tool_call_id: "call_7" } }, {
    told: { tool_call_id: "call_7" },
    after: {
      call: (scene) =>
        scene.messages.splice(-1, 1, { role: "assistant", ...calls(undefined, undefined, "call_7") }),
    },
  }],
};

export const answer = {
  FOLLOW_UP_REFUSED: [{ second: refuses(400, "content must be a string") }, {
    first: refuses(400, "content must be a string"),
  }, "MODEL_REFUSED"],
  FOLLOW_UP_NOT_RECORDED: [
    { second: refuses(400, 'This request is not in the recording. It got "prompt is too long".') },
    { second: refuses(400, "The recording is not an audio file.") },
    "FOLLOW_UP_REFUSED",
  ],
  RESULT_OVERFLOWS_CONTEXT: [{ second: refuses(400, "prompt is too long") }, {
    second: refuses(429, "Too many tokens, please wait before trying again"),
  }, "FOLLOW_UP_REFUSED"],
  RESPONSE_NOT_REQUESTED: [spoken(false), spoken(true), "INCONCLUSIVE"],
  EMPTY_ANSWER: [{ second: says(" \n") }, { second: says("0") }],
  ANSWER_IN_RESULT_MARKUP: [{ second: says(`<tool_response>${RESULT}`) }, {
    second: says("The <tool_response> says Oslo."),
  }],
  ANSWER_BREAKS_SCHEMA: [formatted('{"town":"Oslo"}'), formatted('{"city":"Oslo"}')],
  ANSWER_CUT_OFF: [{ second: streams([{ content: "It is in" }]) }, {
    second: streams([{ content: "It is in" }], "stop"),
  }],
  CALL_LOOP: [rounds(["A", "A", "A"]), rounds(["A", "B", "C"]), "NO_FOLLOW_UP"],
  TIMEOUT: [{ observed: "TIMEOUT" }, { observed: "none" }],
  UI_NO_RESULT: [{ observed: "UI_NO_RESULT" }, { observed: "none" }],
};
