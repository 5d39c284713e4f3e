import { ANSWER, call, calls, refuses, responses, RESULT, says, streams, TOOL } from "./capture.ts";

const BARE = { ...TOOL, inputSchema: { type: "object", properties: {} } };
const WRITTEN = `{"name": "${TOOL.name}", "arguments": {"code": "KX41"}}`;
const HERMES = `<tool_call>${WRITTEN}</tool_call>`;
/** The client did nothing with the model's reply. */
const dropped = (first, more?) => ({ first, until: "first", ...more });
const delta = (index, ...args) => ({ tool_calls: [{ index, ...call(...args) }] });
const SOUND_STREAM = { first: streams([delta(0)], "tool_calls") };
/** A sound call that is dropped is the client's fault. */
const undispatched = (first, more?) => [dropped(first, more), "MCP_NOT_CALLED"];
const prompted = (content) => ({
  ...dropped(says(content)),
  request: {
    tools: undefined,
    messages: [
      {
        role: "system",
        content: `Available Tools: ${
          JSON.stringify([{ name: TOOL.name, parameters: TOOL.inputSchema }])
        }\nReturn {"tool_calls": []} if none fits.`,
      },
      { role: "user", content: "Query: Where is parcel KX41?" },
    ],
  },
});
const namespaced = (namespace) =>
  responses([
    {
      tools: [{
        type: "namespace",
        name: "post",
        tools: [{ type: "function", name: TOOL.name, parameters: TOOL.inputSchema }],
      }],
    },
    [{ type: "function_call", call_id: "c1", namespace, ...call().function }],
  ], [
    {
      previous_response_id: "r0",
      input: [{
        type: "function_call_output",
        call_id: "c1",
        output: namespace ? "Oslo" : "Error: unsupported call",
      }],
    },
    [ANSWER],
  ]);
const scripted = (args, content, more?) => ({
  offered: [{
    name: "run_code",
    description:
      `Runs JavaScript. It can call:\ndeclare function ${TOOL.name}(args: { code: string }): Promise<string>;`,
    inputSchema: { type: "object", properties: { code: { type: "string" } } },
  }],
  first: calls(JSON.stringify({ code: `console.log(await ${TOOL.name}(${args}))` }), "run_code"),
  told: { content },
  ...more,
});

export const choose = {
  PROMISE_WITHOUT_CALL: [{ first: says("Checking on the parcel.") }, {
    first: says("I can check on the parcel if you like."),
  }],
  TOOL_CHOICE_IGNORED: [{ request: { tool_choice: "required" }, first: says("No idea.") }, {
    first: says("No idea."),
  }],
  MODEL_DENIES_TOOLS: [{ first: says("I don't have access to tracking data.") }, {
    second: says("It is in Oslo. I don't have access to more."),
  }],
  FICTIONAL_TOOL_NAME: [dropped(calls(undefined, "track_shipment")), ...undispatched(calls())],
  EXPECTED_TOOL_NOT_CHOSEN: [{ first: says("No idea."), expectTool: TOOL.name }, { expectTool: TOOL.name }],
};

export const emit = {
  CALL_AS_TEXT: [{ first: says(HERMES) }, {
    first: says(`You could ask me to use ${TOOL.name} with a code.`),
  }],
  CALL_BOTCHED: [{ first: says(`{"name": "KX41"}\n${TOOL.name} has it.`) }, {
    first: says('{"name": "KX41"}'),
  }],
  CALL_IN_REASONING: [{ first: says("", { reasoning_content: HERMES }) }, {
    first: says("Which carrier?", { reasoning_content: HERMES }),
  }],
  PROMPTED_CALL_UNREADABLE: [
    prompted(`For {code}: {"tool_calls": [${WRITTEN.replace("arguments", "parameters")}]}`),
    prompted(`{"tool_calls": [${WRITTEN.replace("arguments", "parameters")}]}`),
    "MCP_NOT_CALLED",
  ],
  TOOL_PARSER_ERROR: [{ first: refuses(500, "Failed to parse tool call") }, {
    first: refuses(500, "Failed to load the model"),
  }, "MODEL_REFUSED"],
  CALL_SWALLOWED: [{ first: says("", { finish: "tool_calls" }) }, { first: says("") }, "EMPTY_ANSWER"],
  CALL_NAMESPACE_LOST: [namespaced(undefined), namespaced("post"), "INCONCLUSIVE"],
  DELTA_WITHOUT_INDEX: [dropped(streams([delta(undefined)], "tool_calls")), SOUND_STREAM],
  INDEX_REUSED: [
    dropped(streams([delta(0), delta(0, '{"code":"B"}', TOOL.name, "call_2")], "tool_calls")),
    ...undispatched(streams([delta(0), delta(1, '{"code":"B"}', TOOL.name, "call_2")], "tool_calls")),
  ],
  CALL_ID_UNUSABLE: [
    dropped(calls(undefined, undefined, "")),
    ...undispatched(calls(undefined, undefined, "0")),
  ],
  CALL_NAME_MANGLED: [
    dropped(calls(undefined, `${TOOL.name}<|channel|>commentary`)),
    dropped(calls(undefined, `${TOOL.name}_fast`)),
    "FICTIONAL_TOOL_NAME",
  ],
  STOP_FINISH_ENDS_LOOP: [dropped({ ...calls(), finish: "stop" }), {
    first: { ...calls(), finish: "stop" },
    request: { tool_choice: "required" },
    until: "call",
  }, "NO_FOLLOW_UP"],
  LENGTH_FINISH_ENDS_LOOP: [
    dropped({ ...calls(), finish: "length" }),
    dropped({ ...calls('{"co'), finish: "length" }),
    "ARGUMENTS_CUT_OFF",
  ],
  CODE_FAILED: [
    scripted("{ code: kx }", "ReferenceError: kx is not defined", { call: null }),
    scripted('{ code: "KX41" }', RESULT),
  ],
  MODEL_STREAM_BROKEN: [dropped(streams([delta(0)])), SOUND_STREAM],
};

const args = {
  ARGUMENTS_CUT_OFF: [dropped(calls('{"code":"KX')), dropped(calls("{code: KX41}")), "ARGUMENTS_NOT_JSON"],
  ARGUMENTS_NOT_JSON: [dropped(calls("{'code': 'KX41'}")), { first: calls(' {\n"code": "KX41"}\n') }],
  ARGUMENTS_EMPTY: [dropped(calls(""), { listed: [BARE] }), {
    listed: [BARE],
    first: calls(""),
    sent: { arguments: {} },
  }],
  ARGUMENTS_AS_OBJECT: [dropped(calls({ code: "KX41" })), ...undispatched(calls())],
  ARGUMENTS_ENCODED_TWICE: [dropped(calls(JSON.stringify('{"code":"KX41"}'))), {
    first: calls('{"code":"[41]"}'),
    sent: { arguments: { code: "[41]" } },
  }],
  CALL_REJECTED: [
    { first: refuses(400, `Parameters for tool ${TOOL.name} did not match schema`) },
    { first: refuses(400, `Invalid schema for tool ${TOOL.name}`) },
    "TOOL_SCHEMA_REFUSED",
  ],
  ARGUMENTS_BREAK_SCHEMA: [dropped(calls('{"code":41}')), ...undispatched(calls('{"code":"41"}'))],
};
export { args as arguments };
