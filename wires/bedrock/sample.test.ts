// It satisfies the types of the provider's SDK. The contract suite runs on it.
import type {
  ConverseRequest,
  ConverseResponse,
  ConverseStreamOutput,
} from "@aws-sdk/client-bedrock-runtime";
import { ARGS, type Part, schema } from "../../tests/support/wire-sample.ts";

const use = (toolUseId: string) => ({ toolUse: { toolUseId, name: "find", input: JSON.parse(ARGS) } });
const usage = { inputTokens: 10, cacheReadInputTokens: 20, outputTokens: 5 };
const delta = (contentBlockIndex: number, delta) => ({ contentBlockDelta: { contentBlockIndex, delta } });
export const sample = {
  differs: {
    answerSchema: { type: "object" },
    // A reply has no id.
    reply: {
      text: "On it.",
      reasoning: "",
      media: false,
      calls: [{ id: "c1", name: "find", arguments: ARGS }],
      finish: "tool_calls",
      usage: { input: 30, output: 5 },
      oddities: [],
    },
  },
  path: "/model/m/converse",
  request: {
    modelId: "m",
    system: [{ text: "Be brief." }, { cachePoint: { type: "default" } }],
    outputConfig: {
      textFormat: { type: "json_schema", structure: { jsonSchema: { schema: '{"type":"object"}' } } },
    },
    toolConfig: {
      tools: [
        { toolSpec: { name: "find", description: "Finds.", inputSchema: { json: schema } } },
        { systemTool: { name: "nova_grounding" } },
      ],
      toolChoice: { tool: { name: "find" } },
    },
    messages: [
      {
        role: "user",
        content: [{ text: "Hi" }, { image: { format: "png", source: { s3Location: { uri: "u" } } } }],
      },
      { role: "assistant", content: [use("c0")] },
      { role: "user", content: [{ toolResult: { toolUseId: "c0", content: [{ json: [] }] } }] },
    ],
  } satisfies ConverseRequest,
  plain: {
    output: { message: { role: "assistant", content: [{ text: "On it." }, use("c1")] } },
    stopReason: "tool_use",
    usage,
  } satisfies Part<ConverseResponse>,
  // As a row holds it. Bedrock sends the metadata last, but the suite wants a stream that ends with its reason.
  stream: ([
    { messageStart: { role: "assistant" } },
    delta(0, { text: "On " }),
    delta(0, { text: "it." }),
    { contentBlockStart: { contentBlockIndex: 1, start: { toolUse: { toolUseId: "c1", name: "find" } } } },
    delta(1, { toolUse: { input: ARGS.slice(0, 5) } }),
    delta(1, { toolUse: { input: ARGS.slice(5) } }),
    { metadata: { usage } },
    { messageStop: { stopReason: "tool_use" } },
  ] satisfies Part<ConverseStreamOutput>[]).map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
};
