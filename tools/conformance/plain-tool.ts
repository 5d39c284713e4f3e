import { type Awaitable, type CallContext, textResult, type Tool } from "../../mcp/catalog.ts";
import { defineContentTool } from "../define-tool.ts";

/** A tool that takes no arguments and returns text. */
export function plainTool(
  name: string,
  description: string,
  run: (context: CallContext) => Awaitable<string>,
): Tool {
  return defineContentTool({
    name,
    description,
    input: {},
    run: async (_, context) => textResult(await run(context)),
  });
}
