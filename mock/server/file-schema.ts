import * as z from "zod";
import { JUDGE_ENTRY } from "../judge/script-schema.ts";
import { CONVERSATION } from "../model/replay/schema.ts";
import { MODEL_REPLY } from "../model/script-schema.ts";
import { EXPECTATION } from "../verify/schema.ts";
import { FAULT } from "./faults/schema.ts";
import { ARGUMENTS_PATTERN } from "./match.ts";
import { RULE } from "./rules/schema.ts";

const name = z.string().min(1);
const object = z.record(z.string(), z.unknown());

const TOOL = z.looseObject({
  name,
  description: z.string().optional(),
  inputSchema: object.optional().describe("The JSON Schema of the arguments. It is enforced on calls."),
  outputSchema: object.optional().describe("The JSON Schema of the structured result."),
  outputExample: z.unknown().optional().describe("The answer, where no rule or fixture gives one."),
});

const CONTENT = {
  name: z.string().nullish(),
  mimeType: z.string().nullish(),
  text: z.string().optional().describe("The content. In a template, {{arguments.id}} stands for {id}."),
  blob: z.base64({ error: "expected base64" }).optional().describe("Binary content, as base64."),
};

const MESSAGE = z.looseObject({
  role: z.enum(["user", "assistant"]).default("user"),
  content: z.union([z.string(), z.looseObject({ type: name })], { error: "expected text or a content block" })
    .describe("Text, or a content block. {{arguments.id}} stands for an argument."),
});

const PROMPT = z.looseObject({
  name,
  arguments: z.array(z.looseObject({ name, required: z.boolean().nullish() })).nullish(),
  messages: z.array(MESSAGE).optional(),
  replies: z.array(z.strictObject({ arguments: ARGUMENTS_PATTERN.optional(), result: object })).optional()
    .describe("In place of messages: a whole result, verbatim, for each set of arguments."),
});

const FIXTURE = z.object({
  tool: name,
  input: object.nullish().describe("A subset of the arguments. Empty matches any."),
  output: z.unknown().refine((output) => output !== undefined, { error: "give the answer" })
    .describe("Text is sent as it is, and anything else as JSON."),
});

const RECORDED_SERVER = z.looseObject({
  label: name.describe("What the client's settings call it."),
  url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).optional()
    .describe("Where the agent looks for it. A stdio server has none."),
  transport: z.literal("sse").optional().describe("That URL has the old HTTP+SSE transport."),
});

function list<Item extends z.ZodType>(item: Item, description: string): z.ZodOptional<z.ZodArray<Item>> {
  return z.array(item).optional().describe(description);
}

export const SECTIONS = {
  tools: list(TOOL, "Tool definitions. They are advertised as written, less outputExample."),
  resources: list(z.looseObject({ uri: name, ...CONTENT }), "Resources and their content."),
  resourceTemplates: list(z.looseObject({ uriTemplate: name, ...CONTENT }), "Resources by URI template."),
  prompts: list(PROMPT, "Prompts and their messages."),
  sequence: list(FIXTURE, "Fixtures. Each answers one call of each session."),
  rules: list(RULE, "Answers by arguments, call count and scenario state. The first match wins."),
  faults: list(FAULT, "Failures to plant."),
  model: list(MODEL_REPLY, "Scripted replies of the mock model."),
  conversations: list(CONVERSATION, "The model's recorded replies. Any other request is a miss."),
  servers: list(RECORDED_SERVER, "The recorded servers, each with its own tools, rules and other sections."),
  judge: list(JUDGE_ENTRY, "Scripted answers and faults of /v1/systemone. The first match wins."),
  expect: list(EXPECTATION, "What verify checks."),
};

const SERVER = {
  name: z.string().optional().describe("The server's name in the handshake."),
  version: z.string().optional().describe("The server's version in the handshake."),
  instructions: z.string().optional().describe("The server's instructions in the handshake."),
};

export const MOCK_FILE = z.object({
  format: z.literal(1, { error: "this version of the lab reads only format 1" }).optional(),
  ...SERVER,
  description: z.string().optional().describe("A note for readers of the file."),
  server: z.looseObject(SERVER).optional().describe("The same three fields, as list --json prints them."),
  recorded: z.boolean().optional().describe(
    "What has no answer in this file is an error, and is not made up.",
  ),
  paths: z.record(z.string(), name).superRefine((paths, context) => {
    for (const folder of Object.keys(paths).filter((key) => !/^([A-Za-z]:)?[\\/]+[^\\/]/.test(key))) {
      const message = "give the recorded folder as an absolute path below the top, such as /home/me/app";
      context.addIssue({ code: "custom", path: [folder], message });
    }
  }).optional().describe(
    'Each folder that the rules name, and where it is now. "." is the checkout that the lab runs in.',
  ),
  exactIntegers: z.boolean().optional().describe(
    "In a recording: its integers past 2^53 have all their digits. Release 0.1.0 rounded them.",
  ),
  verbatim: z.boolean().optional().describe("Advertise even the definitions that clients would refuse."),
  ...SECTIONS,
});

export type MockFile = z.output<typeof MOCK_FILE>;

/** What editors get. They flag unknown keys, of which the loader only warns. */
export function editorSchema(): Record<string, unknown> {
  const { $schema, ...file } = z.toJSONSchema(MOCK_FILE, { io: "input", target: "draft-7" });
  const others = { "^(x-|\\$schema$|recorded_from$|revision$|capabilities$)": {} };
  return {
    $schema,
    title: "A toolcall-lab mock file",
    ...file,
    patternProperties: others,
    additionalProperties: false,
  };
}
