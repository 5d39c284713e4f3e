import { atStage } from "./antipattern.ts";

/** What is wrong with the model's reply. */
export const IN_REPLY = {
  ...atStage("choose", {
    // A reply with no call that ends on a promise. It is a warning unless the promise points at an offered
    // tool.
    PROMISE_WITHOUT_CALL: {
      meaning: "The model said that it would use a tool, or had, and made no call",
      fix:
        'Tell the model to call tools without announcing it, force the call with tool_choice: "required", or use a model trained for tools.',
    },
    // tool_choice is required or names a tool, and the reply has no such call.
    TOOL_CHOICE_IGNORED: {
      meaning: "The request forced a call, and the model did not make it",
      fix:
        "Use a model and server that enforce tool_choice, or have the client ask again when a forced reply has no call.",
    },
    // A reply with no call that denies any access to tools or data.
    MODEL_DENIES_TOOLS: {
      meaning: "The model had tools, and said that it has none",
      fix:
        "If a tool fits the question, say in the system prompt that the tools are real and are to be used, or use a model trained for tools.",
    },
    // The call's name is not among the request's tools.
    FICTIONAL_TOOL_NAME: {
      meaning: "The model called a name that nobody offered",
      fix: "Use the offered names in the system prompt, prefix and all, and tell the model to use no others.",
    },
    // No call to the tool of --expect-tool.
    EXPECTED_TOOL_NOT_CHOSEN: {
      meaning: "The model was offered the expected tool, and did not call it",
      fix:
        "Say in the tool's description when to use it, and offer fewer tools like it. why --retest tries such changes.",
    },
  }),
  ...atStage("emit", {
    // No call, and text in a model family's call syntax that names an offered tool.
    CALL_AS_TEXT: {
      meaning: "The model wrote its call into the reply's text",
      fix:
        "Turn on the model server's tool parser for that syntax, and take any example of it out of the prompt.",
    },
    // No call, and a reply that opens with JSON like a call's and names an offered tool.
    CALL_BOTCHED: {
      meaning: "The model seems to have tried a call, and no parser could read it. Only ever a warning",
      fix: 'Force the call with tool_choice: "required", or use a model trained for tools.',
    },
    // No call and no answer, and call syntax in the reasoning.
    CALL_IN_REASONING: {
      meaning: "The model wrote its call into its reasoning",
      fix:
        "Upgrade the model server or its chat template, so that reasoning ends before a call, or turn thinking off.",
    },
    // A call among other text or in another form, and no tools/call.
    PROMPTED_CALL_UNREADABLE: {
      meaning: "In prompt-based mode, the client could not read the model's call",
      fix: "Switch the model to native function calling, or use a task model that answers in bare JSON.",
    },
    // An error about parsing, in place of the reply.
    TOOL_PARSER_ERROR: {
      meaning: "The endpoint failed to parse the model's call",
      fix: "Check that the server's tool parser and chat template fit the model, or use a stronger model.",
    },
    // finish_reason tool_calls with no call, or output tokens with no output.
    CALL_SWALLOWED: {
      meaning: "The model produced a call, and the endpoint passed nothing on",
      fix: "Check that the server's tool parser fits the model, and try without streaming.",
    },
    // A tool_calls delta without index.
    DELTA_WITHOUT_INDEX: {
      meaning: "A streamed call has no index, so the client dropped it",
      fix: "Upgrade the model server or gateway, or turn streaming off.",
    },
    // One index with several ids.
    INDEX_REUSED: {
      meaning: "Parallel calls were streamed at one index, so the client fused them",
      fix: "Upgrade the model server or gateway, set parallel_tool_calls: false, or turn streaming off.",
    },
    // A missing or repeated id.
    CALL_ID_UNUSABLE: {
      meaning: "A call has no id of its own",
      fix: "Upgrade the model server or gateway, or have the client mint ids.",
    },
    // An empty name, or an offered one that is repeated or holds a special token.
    CALL_NAME_MANGLED: {
      meaning: "A call's name is missing or has debris in it",
      fix: "Upgrade the model server's tool parser, or try without streaming.",
    },
    // A tool in a namespace, and a call with the namespace left out or joined to the name.
    CALL_NAMESPACE_LOST: {
      meaning: "A call lost its namespace, so the client cannot find the tool",
      fix:
        "Upgrade the model server or gateway so that it returns a call's namespace and name apart, or have the client offer its tools with no namespace.",
    },
    // A program that calls a listed tool, an error of the language, and no tools/call.
    CODE_FAILED: {
      meaning: "The code that the model wrote failed before its call went out",
      fix:
        "Let the model see the error and try again, show it an example of a call in code, or offer the tools directly.",
    },
    // Calls, finish_reason stop, and no tools/call.
    STOP_FINISH_ENDS_LOOP: {
      meaning: "A reply with calls ends with stop, so the client took it for the answer",
      fix: "Upgrade the model server or gateway, or have the client run calls whatever the finish_reason.",
    },
    // Calls that parse, finish_reason length, and no tools/call.
    LENGTH_FINISH_ENDS_LOOP: {
      meaning: "The reply reached its limit just after a whole call, so the client dropped it",
      fix: "Raise the limit on output tokens.",
    },
    // A stream with no end, or a chunk that is not JSON.
    MODEL_STREAM_BROKEN: {
      meaning: "The model's reply broke off or cannot be read",
      fix: "Read the model server's log, and check the timeouts and buffering of any proxy.",
    },
  }),
  ...atStage("arguments", {
    // Unclosed JSON, often with finish_reason length.
    ARGUMENTS_CUT_OFF: {
      meaning: "The arguments end in the middle",
      fix: "Raise the limit on output tokens, or the context size.",
    },
    // Text that does not parse, or parses to something else.
    ARGUMENTS_NOT_JSON: {
      meaning: "The arguments are not a JSON object",
      fix: "Turn on strict or grammar-constrained tool calls, or use a stronger model.",
    },
    // Empty arguments, and no tools/call.
    ARGUMENTS_EMPTY: {
      meaning: "The arguments are an empty string, which the client could not parse",
      fix: "Upgrade the client so that it reads them as {}, or give the tool an optional parameter.",
    },
    // function.arguments is not a string.
    ARGUMENTS_AS_OBJECT: {
      meaning: "The arguments are an object, where the protocol has JSON text",
      fix: "Upgrade the model server.",
    },
    // A string that parses to the object or array that is wanted.
    ARGUMENTS_ENCODED_TWICE: {
      meaning: "The arguments, or one of them, are JSON within a string",
      fix:
        "Upgrade the model server's tool parser, flatten the schema, or have the server parse such strings.",
    },
    // An error or a stop reason that says so.
    CALL_REJECTED: {
      meaning: "The provider checked the model's call against its schema, and rejected it",
      fix:
        "Have the client tell the model what was wrong and ask again. Simplify the schema, or describe its parameters with examples.",
    },
    // A missing, unknown or mistyped field.
    ARGUMENTS_BREAK_SCHEMA: {
      meaning: "The arguments do not fit the tool's schema",
      fix:
        "Describe the parameter with an example, turn on strict tool calls, or let the model see the error and try again.",
    },
  }),
};
