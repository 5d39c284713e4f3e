import { atStage } from "./antipattern.ts";

/** What goes wrong once the model has made a sound call. */
export const AFTER_CALL = {
  ...atStage("dispatch", {
    // A call to a listed tool with no tools/call.
    MCP_NOT_CALLED: {
      meaning: "The model made a sound call, and the client never sent it",
      fix:
        "If the call waits for an approval, give it, or allow the tool in advance. Otherwise check the client's limit on rounds, and that it runs tools on this path.",
    },
    // A refused approval request, or a tool message that says so in place of a tools/call.
    APPROVAL_DENIED: {
      meaning: "A call needed approval, and did not get it",
      fix: "If the call was wanted, approve it, or allow the tool in advance where nobody can be asked.",
    },
    // tools/call differs from the model's call.
    ARGUMENTS_CHANGED: {
      meaning: "The client sent other arguments than the model gave",
      fix: "Upgrade the client. It may drop part of a streamed call, or keys that the schema does not list.",
    },
    // The server says that it has no such tool, and never listed it; or the chosen tool is another server's.
    CALL_MISROUTED: {
      meaning: "The client sent the call under the wrong name, or to the wrong server",
      fix:
        "Take out of the server's name whatever the client puts between that and a tool's name, and give tools of different servers different names.",
    },
    // Several successful tools/call for one call.
    CALL_SENT_TWICE: {
      meaning: "The client ran one call more than once",
      fix: "Check the client's retries, above all for tools that change something.",
    },
    // Alike requests at the same time, with no ids.
    AMBIGUOUS_JOIN: {
      meaning: "The rows could belong to more than one turn",
      fix: "Have the client send a chat id on both wires, in X-Chat-Id.",
    },
  }),
  ...atStage("execute", {
    // An isError result, or a JSON-RPC error.
    MCP_ERROR: {
      meaning: "The tool failed",
      fix: "Act on the tool's error. The call itself was sound.",
    },
    // An error as the result of a tool that no server listed.
    OWN_TOOL_FAILED: {
      meaning: "A tool of the client's own failed, and the model was told. Only ever a warning",
      fix: "Read the client's log for the tool's error. No captured MCP server had a part in it.",
    },
    // An unknown-tool error for a listed name.
    STALE_TOOL_LIST: {
      meaning: "The server no longer has a tool that it listed",
      fix: "Refresh the client's tool list, and have it act on notifications/tools/list_changed.",
    },
    // No reply before a hang-up, a cancellation or the next model request.
    TOOL_TIMEOUT: {
      meaning: "The server did not answer in time",
      fix:
        "Raise the client's tool timeout above the time that the tool needs, or find in the server's log why it hangs.",
    },
    // 429, 5xx or another error status.
    SERVER_HTTP_ERROR: {
      meaning: "The server or its gateway failed on the call",
      fix: "Read the server's or the gateway's log. After a 429 or 503, have the client wait and try again.",
    },
    // A dropped stream or cut JSON.
    REPLY_BROKEN: {
      meaning: "The reply broke off or cannot be read",
      fix:
        "Read the server's log for a crash, and check the timeouts and buffering of any proxy. On stdio, log to stderr only.",
    },
    // No list of content blocks.
    RESULT_MALFORMED: {
      meaning: "The result is not a tool result",
      fix: 'Return {"content": [{"type": "text", "text": "…"}]}.',
    },
    // structuredContent is missing or breaks outputSchema.
    OUTPUT_SCHEMA_UNMET: {
      meaning: "The result does not fit the tool's output schema",
      fix: "Return structuredContent that fits, or remove the outputSchema. A gateway must pass both on.",
    },
    // The reply quotes an argument as it reads in another code page.
    TEXT_GARBLED: {
      meaning: "The server read or wrote text in the wrong encoding",
      fix:
        "Have the server read and write UTF-8, and not the system's code page (Python: PYTHONUTF8=1; Java: -Dfile.encoding=UTF-8).",
    },
    // An input_required result with no repeat of the call, or a request of the server's with no answer.
    INPUT_NOT_GIVEN: {
      meaning: "The tool asked for input, and the client gave none",
      fix: "Use a client that has elicitation, or let the tool take the input as an argument.",
    },
    // A refusal of a tool whose taskSupport is required, or -32021 for the tasks extension.
    TASK_REQUIRED: {
      meaning: "The tool runs only as a task, and the client made a plain call",
      fix:
        'Use a client that has tasks, or set the tool\'s taskSupport to "optional" and answer a plain call too.',
    },
    // The status failed, or a JSON-RPC error as the task's result.
    TASK_FAILED: {
      meaning: "The call ran as a task, which failed",
      fix: "Act on the task's error, and read the server's log. The call itself was sound.",
    },
    // The status cancelled, or tasks/cancel before a result.
    TASK_CANCELLED: {
      meaning: "The call ran as a task, which was cancelled",
      fix: "Find in the task's status message or the server's log why the server cancelled it.",
    },
    // A poll that is told that the task has expired or is not found.
    TASK_EXPIRED: {
      meaning: "The server no longer had the task when the client asked for it",
      fix:
        "Keep the task for longer than it runs (ttl), and have the client poll at the interval that it is given.",
    },
    // A task with no tasks/get or tasks/result, or a completed one with no tasks/result.
    TASK_NOT_POLLED: {
      meaning: "The call became a task, and the client never fetched its result",
      fix:
        "Have the client poll the task until it ends and fetch its result, or not ask for tasks or declare their extension.",
    },
    // The task's id in the tool message.
    TASK_HANDLE_AS_RESULT: {
      meaning: "The model got the task's handle in place of its result",
      fix: "Have the client wait for the task, and give the model its final result.",
    },
  }),
  ...atStage("deliver", {
    // A result, and no further model request.
    NO_FOLLOW_UP: {
      meaning: "The client never went back to the model with the result",
      fix:
        "Make the client loop: send the result to the model as a tool message. Check its limit on rounds, whether the tool is set to end the run, and its log for an error.",
    },
    // No message for the call, or one that holds something else.
    RESULT_MISSING: {
      meaning: "The follow-up lacks the result",
      fix: "Check how the client turns a result into a message, and its log for an error.",
    },
    // Data in structuredContent alone, and not in the tool message.
    STRUCTURED_RESULT_LOST: {
      meaning: "The result is only in structuredContent, which many clients do not read",
      fix: "Have the server also put the JSON in a text block.",
    },
    // Data in structuredContent alone, and also in the tool message.
    RESULT_WITHOUT_TEXT: {
      meaning: "The result has no text, and this client passed its structuredContent on. Only ever a warning",
      fix: "Have the server also put the JSON in a text block, for the clients that read only text.",
    },
    // A media block, and no media in the follow-up.
    MEDIA_LOST: {
      meaning: "An image or sound in the result did not reach the model",
      fix: "Describe the media in a text block too, or use a client and model that pass it on.",
    },
    // A tool message that lacks some of it.
    RESULT_TRUNCATED: {
      meaning: "The model got only part of the result",
      fix: "Raise the client's limit on results, or have the tool return less, in one text block.",
    },
    // A long integer that is rounded, or text in the wrong encoding.
    RESULT_CHANGED: {
      meaning: "A value in the result reached the model as another",
      fix: "Have the client pass the result's text on as it came.",
    },
    // A tool message with another id, or with no call before it.
    WRONG_CALL_ID: {
      meaning: "The result is not tied to its call",
      fix: "Send the assistant's message back unchanged, and then one tool message with the id of each call.",
    },
  }),
  ...atStage("answer", {
    // The mock model's miss on a follow-up.
    FOLLOW_UP_NOT_RECORDED: {
      meaning: "The lab replays a recording that does not hold this follow-up. No provider was asked",
      fix:
        "If the change is not meant, undo it in the agent. Otherwise edit that step of the file, or record again with record --both-wires.",
    },
    // An error or no reply on the follow-up.
    FOLLOW_UP_REFUSED: {
      meaning: "The endpoint refused the request that holds the result",
      fix:
        "Act on the endpoint's error. Send the model's message back exactly as it came, and then one result for each call.",
    },
    // An error about length on the follow-up.
    RESULT_OVERFLOWS_CONTEXT: {
      meaning: "With the result, the request does not fit the model's context",
      fix: "Have the tool return less, or raise the context size.",
    },
    // function_call_output with no response.create after it.
    RESPONSE_NOT_REQUESTED: {
      meaning: "A Realtime client sent the result, and never asked for a response",
      fix: "Send response.create after the output.",
    },
    // A last reply with no text and no call.
    EMPTY_ANSWER: {
      meaning: "The model said nothing",
      fix:
        "Check that the chat template shows tool messages to the model, and raise the limit on output tokens.",
    },
    // A last reply that opens with a chat template's tag for results.
    ANSWER_IN_RESULT_MARKUP: {
      meaning:
        "The model wrote a tool's result, copied or made up, in place of an answer. Only ever a warning",
      fix: "Tell the model to answer in its own words, or use a stronger model.",
    },
    // A last reply, or a call of an output tool, that is not JSON or does not fit the schema.
    ANSWER_BREAKS_SCHEMA: {
      meaning: "The answer does not have the form that the request demanded",
      fix:
        "Use a model and server that enforce the schema, also beside tools, or have the client send the error back and ask again.",
    },
    // finish_reason length or a filter, or a stream with no end.
    ANSWER_CUT_OFF: {
      meaning: "The answer broke off",
      fix: "Raise the limit on output tokens, and check the timeouts of any proxy.",
    },
    // Three or more rounds with one call and the same arguments.
    CALL_LOOP: {
      meaning: "The model keeps making the same call",
      fix:
        "Have the client stop a repeated call and tell the model that it has the result. Have the result say plainly when it is empty or final, and check that the model is shown it.",
    },
    // The driver's observation.
    TIMEOUT: {
      meaning: "The message was sent, and the page showed no reply in time",
      fix: "Look at the screenshot and the client's log, or wait longer.",
    },
    // The driver's observation.
    UI_NO_RESULT: {
      meaning: "The reply on the page is empty, or lacks the expected text",
      fix: "Look at the screenshot, and compare the page with the model's answer.",
    },
  }),
};
