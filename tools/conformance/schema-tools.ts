import * as z from "zod";
import { textResult, type Tool } from "../../mcp/catalog.ts";
import { defineContentTool } from "../define-tool.ts";

const TEXT = { type: "string" };

/** zod cannot write these keywords, so the tool advertises this and checks the same rules itself. */
const CONTACT_SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { $anchor: "addressDef", type: "object", properties: { street: TEXT, city: TEXT } } },
  properties: {
    name: TEXT,
    address: { $ref: "#/$defs/address" },
    contactMethod: { type: "string", enum: ["phone", "email"] },
    phone: TEXT,
    email: TEXT,
  },
  allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
  if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
  then: { required: ["phone"] },
  else: { required: ["email"] },
  additionalProperties: false,
};

export const SCHEMA_TOOLS: Tool[] = [
  contactTool(),
  defineContentTool({
    name: "test_mirrored_headers",
    description: "Returns its arguments, which a 2026-07-28 client repeats in Mcp-Param headers.",
    input: {
      region: z.string().meta({ "x-mcp-header": "Region" }),
      priority: z.int().meta({ "x-mcp-header": "Priority" }).optional(),
      options: z.object({ verbose: z.boolean().meta({ "x-mcp-header": "Verbose" }) }).optional(),
    },
    run: (args) => textResult(JSON.stringify(args)),
  }),
];

function contactTool(): Tool {
  const text = z.string().optional();
  const tool = defineContentTool({
    name: "json_schema_2020_12_tool",
    description: "Returns its arguments, whose schema uses JSON Schema 2020-12 keywords.",
    input: {
      name: text,
      address: z.looseObject({ street: text, city: text }).optional(),
      contactMethod: z.enum(["phone", "email"]).optional(),
      phone: text,
      email: text,
    },
    run: (args) => textResult(JSON.stringify(args)),
  });
  return {
    ...tool,
    definition: { ...tool.definition, inputSchema: CONTACT_SCHEMA },
    parse(args) {
      const needed = args.contactMethod === "phone" ? "phone" : "email";
      return needed in args ? tool.parse(args) : { problems: [`"${needed}" is missing: expected string.`] };
    },
  };
}
