import * as z from "zod";
import { asString, type JsonObject } from "../../base/json.ts";

const object = z.record(z.string(), z.unknown());
export const NAME = /^[a-zA-Z0-9_-]+$/;

/** Checks the kinds that it knows, and lets the others through: the provider adds new ones all the time. */
function byType(
  kinds: Record<string, z.ZodType>,
  typeOf: (value: JsonObject) => unknown,
): z.ZodType<JsonObject> {
  const known = new Map(Object.entries(kinds));
  return object.superRefine((value, context) => {
    const type = asString(typeOf(value));
    if (type === undefined) context.addIssue({ code: "custom", path: ["type"], message: "expected string" });
    for (const issue of known.get(type!)?.safeParse(value).error?.issues ?? []) {
      context.addIssue({ ...issue });
    }
  });
}

const typeOf = ({ type }: JsonObject): unknown => type;

const parts = z.union([z.string(), z.array(z.looseObject({ type: z.string() }))], {
  error: "expected a string or an array of content parts",
});
const result = z.object({ call_id: z.string().min(1).nullish(), output: parts });

const item = byType({
  message: z.object({ role: z.enum(["assistant", "system", "developer", "user"]), content: parts }),
  function_call: z.object({
    call_id: z.string().min(1),
    name: z.string(),
    arguments: z.string(),
  }),
  custom_tool_call: z.object({ call_id: z.string().min(1), name: z.string(), input: z.string() }),
  function_call_output: result,
  custom_tool_call_output: result,
  reasoning: z.object({ summary: z.array(object) }),
  item_reference: z.object({ id: z.string() }),
}, ({ type, role, id }) => type ?? (role || !id ? "message" : "item_reference"));

const functionKinds = {
  function: z.object({
    name: z.string(),
    description: z.string().nullish(),
    parameters: object.nullish(),
    strict: z.boolean().nullish(),
  }),
  custom: z.object({ name: z.string() }),
};
const tool = byType({
  ...functionKinds,
  namespace: z.object({ name: z.string().regex(NAME), tools: z.array(byType(functionKinds, typeOf)).min(1) }),
  mcp: z.object({ server_label: z.string() }),
}, typeOf);

/** Fields that are not named here are ignored, since each compatible server has some of its own. */
export const RESPONSES_REQUEST = z.looseObject({
  messages: z.undefined({ error: "expected nothing, as Responses takes its messages in 'input'" }).optional(),
  model: z.string().min(1),
  input: z.array(item, { error: "expected a string or an array of input items" }).optional(),
  instructions: z.string().nullish(),
  tools: z.array(tool).nullish(),
  tool_choice: z.union([
    z.enum(["none", "auto", "required"]),
    z.looseObject({ type: z.string() }).refine(
      ({ type, name }) => name || !/^(?:function|custom)$/.test(type),
      {
        path: ["name"],
      },
    ),
  ], { error: 'expected "none", "auto", "required" or {"type": "function", "name": …}' }).nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  previous_response_id: z.string().nullish(),
  conversation: z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)]).nullish(),
  stream: z.boolean().nullish(),
  store: z.boolean().nullish(),
  background: z.boolean().nullish(),
  max_output_tokens: z.int().min(16).nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  reasoning: z.looseObject({ effort: z.string().nullish(), summary: z.string().nullish() }).nullish(),
  text: z.looseObject({
    format: z.discriminatedUnion("type", [
      z.object({ type: z.enum(["text", "json_object"]) }),
      z.object({
        type: z.literal("json_schema"),
        name: z.string(),
        schema: object,
        strict: z.boolean().nullish(),
      }),
    ]).nullish(),
  }).nullish(),
});

export type ResponsesRequest = z.output<typeof RESPONSES_REQUEST>;
