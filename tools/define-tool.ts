import * as z from "zod";
import { asObject, formatPath, type JsonObject, valueAt } from "../base/json.ts";
import { didYouMean, quote } from "../base/text.ts";
import { type Awaitable, type CallContext, dataResult, type Tool, type ToolResult } from "../mcp/catalog.ts";

interface ToolSpec<Shape extends z.ZodRawShape> {
  name: string;
  title?: string;
  description: string;
  input: Shape;
  annotations?: JsonObject;
}

type Handler<Shape extends z.ZodRawShape, Result> = (
  args: z.output<z.ZodObject<Shape>>,
  context: CallContext,
) => Awaitable<Result>;

/** The annotations of a tool that only reads the lab's own data. */
export const READ_ONLY = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** A tool that returns data. One zod definition gives its types, its checks and its advertised schemas. */
export function defineTool<Shape extends z.ZodRawShape, Output extends z.ZodObject | z.ZodArray>(
  { output, run, ...spec }: ToolSpec<Shape> & { output: Output; run: Handler<Shape, z.output<Output>> },
): Tool {
  const tool = defineContentTool({
    ...spec,
    run: async (args, context) => dataResult(await run(args, context)),
  });
  const structured = output instanceof z.ZodArray ? z.object({ result: output }) : output;
  tool.definition.outputSchema = jsonSchema(structured, "output");
  return tool;
}

/** A tool that builds its own content blocks. */
export function defineContentTool<Shape extends z.ZodRawShape>(
  { input, run, ...definition }: ToolSpec<Shape> & { run: Handler<Shape, ToolResult> },
): Tool {
  const schema = z.strictObject(input);
  const inputSchema = jsonSchema(schema, "input");
  return {
    definition: { ...definition, inputSchema },
    parse(args) {
      const parsed = schema.safeParse(args);
      if (parsed.success) return { value: parsed.data };
      return { problems: parsed.error.issues.flatMap((issue) => describe(issue, args, inputSchema)) };
    },
    call: (args, context) => run(args as z.output<z.ZodObject<Shape>>, context),
  };
}

/** Leaves out `$schema` and zod's safe-integer bounds: some providers refuse the one, and models need neither. */
function jsonSchema(schema: z.ZodType, io: "input" | "output"): JsonObject {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return rest;
}

function describe(issue: z.core.$ZodIssue, args: JsonObject, inputSchema: JsonObject): string[] {
  const advertised = issue.path.reduce<JsonObject>(
    (schema, key) => asObject(typeof key === "number" ? schema.items : valueAt(schema, ["properties", key])),
    inputSchema,
  );
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(asObject(advertised.properties));
    return issue.keys.slice(0, 10).map((key) =>
      `${quote(formatPath([...issue.path, key]))} is not a parameter.` +
      (didYouMean(key, known) || ` The parameters are: ${known.join(", ") || "none"}.`)
    );
  }
  const field = quote(formatPath(issue.path));
  const value = valueAt(args, issue.path);
  const wanted = issue.code === "invalid_type"
    ? `expected ${advertised.type ?? issue.expected}`
    : issue.message.replace(/^Invalid \w+: /, "");
  return [
    value === undefined ? `${field} is missing: ${wanted}.` : `${field} is ${quote(value)}: ${wanted}.`,
  ];
}
