import { atStage } from "./antipattern.ts";

/** What is wrong with the model's reply. */
export const IN_REPLY = {
  ...atStage("choose", {
    PROMISE_WITHOUT_CALL: {
      meaning: "The model said that it would use a tool, or had, and made no call",
      sign:
        "A reply with no call that ends on a promise. It is a warning unless the promise points at an offered tool",
      fix:
        'Tell the model to call tools without announcing it, force the call with tool_choice: "required", or use a model trained for tools.',
    },
    TOOL_CHOICE_IGNORED: {
      meaning: "The request forced a call, and the model did not make it",
      sign: "tool_choice is required or names a tool, and the reply has no such call",
      fix:
        "Use a model and server that enforce tool_choice, or have the client ask again when a forced reply has no call.",
    },
    MODEL_DENIES_TOOLS: {
      meaning: "The model had tools, and said that it has none",
      sign: "A reply with no call that denies any access to tools or data",
      fix:
        "If a tool fits the question, say in the system prompt that the tools are real and are to be used, or use a model trained for tools.",
    },
    FICTIONAL_TOOL_NAME: {
      meaning: "The model called a name that nobody offered",
      sign: "The call's name is not among the request's tools",
      fix: "Use the offered names in the system prompt, prefix and all, and tell the model to use no others.",
    },
    EXPECTED_TOOL_NOT_CHOSEN: {
      meaning: "The model was offered the expected tool, and did not call it",
      sign: "No call to the tool of --expect-tool",
      fix:
        "Say in the tool's description when to use it, and offer fewer tools like it. why --retest tries such changes.",
    },
  }),
  ...atStage("emit", {
    CALL_AS_TEXT: {
      meaning: "The model wrote its call into the reply's text",
      sign: "No call, and text in a model family's call syntax that names an offered tool",
      fix:
        "Turn on the model server's tool parser for that syntax, and take any example of it out of the prompt.",
    },
    CALL_BOTCHED: {
      meaning: "The model seems to have tried a call, and no parser could read it. Only ever a warning",
      sign: "No call, and a reply that opens with JSON like a call's and names an offered tool",
      fix: 'Force the call with tool_choice: "required", or use a model trained for tools.',
    },
    CALL_IN_REASONING: {
      meaning: "The model wrote its call into its reasoning",
      sign: "No call and no answer, and call syntax in the reasoning",
      fix:
        "Upgrade the model server or its chat template, so that reasoning ends before a call, or turn thinking off.",
    },
    PROMPTED_CALL_UNREADABLE: {
      meaning: "In prompt-based mode, the client could not read the model's call",
      sign: "A call among other text or in another form, and no tools/call",
      fix: "Switch the model to native function calling, or use a task model that answers in bare JSON.",
    },
    TOOL_PARSER_ERROR: {
      meaning: "The endpoint failed to parse the model's call",
      sign: "An error about parsing, in place of the reply",
      fix: "Check that the server's tool parser and chat template fit the model, or use a stronger model.",
    },
    CALL_SWALLOWED: {
      meaning: "The model produced a call, and the endpoint passed nothing on",
      sign: "finish_reason tool_calls with no call, or output tokens with no output",
      fix: "Check that the server's tool parser fits the model, and try without streaming.",
    },
    DELTA_WITHOUT_INDEX: {
      meaning: "A streamed call has no index, so the client dropped it",
      sign: "A tool_calls delta without index",
      fix: "Upgrade the model server or gateway, or turn streaming off.",
    },
    INDEX_REUSED: {
      meaning: "Parallel calls were streamed at one index, so the client fused them",
      sign: "One index with several ids",
      fix: "Upgrade the model server or gateway, set parallel_tool_calls: false, or turn streaming off.",
    },
    CALL_ID_UNUSABLE: {
      meaning: "A call has no id of its own",
      sign: "A missing or repeated id",
      fix: "Upgrade the model server or gateway, or have the client mint ids.",
    },
    CALL_NAME_MANGLED: {
      meaning: "A call's name is missing or has debris in it",
      sign: "An empty name, or an offered one that is repeated or holds a special token",
      fix: "Upgrade the model server's tool parser, or try without streaming.",
    },
    CALL_NAMESPACE_LOST: {
      meaning: "A call lost its namespace, so the client cannot find the tool",
      sign: "A tool in a namespace, and a call with the namespace left out or joined to the name",
      fix:
        "Upgrade the model server or gateway so that it returns a call's namespace and name apart, or have the client offer its tools with no namespace.",
    },
    CODE_FAILED: {
      meaning: "The code that the model wrote failed before its call went out",
      sign: "A program that calls a listed tool, an error of the language, and no tools/call",
      fix:
        "Let the model see the error and try again, show it an example of a call in code, or offer the tools directly.",
    },
    STOP_FINISH_ENDS_LOOP: {
      meaning: "A reply with calls ends with stop, so the client took it for the answer",
      sign: "Calls, finish_reason stop, and no tools/call",
      fix: "Upgrade the model server or gateway, or have the client run calls whatever the finish_reason.",
    },
    LENGTH_FINISH_ENDS_LOOP: {
      meaning: "The reply reached its limit just after a whole call, so the client dropped it",
      sign: "Calls that parse, finish_reason length, and no tools/call",
      fix: "Raise the limit on output tokens.",
    },
    MODEL_STREAM_BROKEN: {
      meaning: "The model's reply broke off or cannot be read",
      sign: "A stream with no end, or a chunk that is not JSON",
      fix: "Read the model server's log, and check the timeouts and buffering of any proxy.",
    },
  }),
  ...atStage("arguments", {
    ARGUMENTS_CUT_OFF: {
      meaning: "The arguments end in the middle",
      sign: "Unclosed JSON, often with finish_reason length",
      fix: "Raise the limit on output tokens, or the context size.",
    },
    ARGUMENTS_NOT_JSON: {
      meaning: "The arguments are not a JSON object",
      sign: "Text that does not parse, or parses to something else",
      fix: "Turn on strict or grammar-constrained tool calls, or use a stronger model.",
    },
    ARGUMENTS_EMPTY: {
      meaning: "The arguments are an empty string, which the client could not parse",
      sign: "Empty arguments, and no tools/call",
      fix: "Upgrade the client so that it reads them as {}, or give the tool an optional parameter.",
    },
    ARGUMENTS_AS_OBJECT: {
      meaning: "The arguments are an object, where the protocol has JSON text",
      sign: "function.arguments is not a string",
      fix: "Upgrade the model server.",
    },
    ARGUMENTS_ENCODED_TWICE: {
      meaning: "The arguments, or one of them, are JSON within a string",
      sign: "A string that parses to the object or array that is wanted",
      fix:
        "Upgrade the model server's tool parser, flatten the schema, or have the server parse such strings.",
    },
    CALL_REJECTED: {
      meaning: "The provider checked the model's call against its schema, and rejected it",
      sign: "An error or a stop reason that says so",
      fix:
        "Have the client tell the model what was wrong and ask again. Simplify the schema, or describe its parameters with examples.",
    },
    ARGUMENTS_BREAK_SCHEMA: {
      meaning: "The arguments do not fit the tool's schema",
      sign: "A missing, unknown or mistyped field",
      fix:
        "Describe the parameter with an example, turn on strict tool calls, or let the model see the error and try again.",
    },
  }),
};
