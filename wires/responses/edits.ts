import { asArray, asObject, isObject, type JsonObject, spelled, without } from "../../base/json.ts";
import { requestEdits, withToolChoice } from "../request-edits.ts";
import { mapUserMessages, mapWords } from "../user-text.ts";
import type { RequestEdits, TextChange } from "../wire.ts";
import { builtInName, clientTools } from "./tools.ts";

const common = requestEdits();

export const edits: RequestEdits = {
  ...common,
  // A background reply would have to be fetched.
  withTarget: (body, target) => common.withTarget(without(body, ["background"]), target),
  mapTools: (body, change) =>
    mapToolLists(body, (tool) => {
      const [offered] = clientTools(tool);
      if (!offered) return [tool];
      if (builtInName(tool.type, tool)) return change(offered) ? [tool] : [];
      return asArray(common.mapTools({ tools: [tool] }, change).tools);
    }),
  forceCall(body): ReturnType<typeof withToolChoice> {
    const hasTools = asArray(body.input).some((item) => asObject(item).tools);
    return withToolChoice(hasTools ? { tools: [], ...body } : body, "required");
  },
  withoutHostedTools(captured): ReturnType<RequestEdits["withoutHostedTools"]> {
    const { body: bare, omitted } = common.withoutHostedTools(without(captured, ["tools"]));
    const body = mapToolLists({ ...bare, ...captured.tools ? { tools: captured.tools } : {} }, (tool) => {
      // The provider's search runs nothing, and deferred tools are refused without it.
      if (tool.type === "tool_search" || clientTools(tool).length > 0) return [tool];
      omitted.push(spelled(tool.type));
      return [];
    });
    return { body, omitted: [...new Set(omitted)] };
  },
  unrepeatable({ conversation, prompt }): string | undefined {
    if (conversation) return "The request would add to a conversation that the provider stores.";
    if (isObject(prompt)) return "The request names a stored prompt, whose tools the provider might run.";
  },
};

/** The variables of a stored prompt are the user's, whatever they are called. */
export function mapUserText(body: JsonObject, change: TextChange): JsonObject {
  const changed = mapUserMessages(body, change);
  if (!isObject(body.prompt) || !isObject(body.prompt.variables)) return changed;
  const variables = Object.entries(body.prompt.variables).map((
    [key, value],
  ) => [key, mapWords(value, change)]);
  return { ...changed, prompt: { ...body.prompt, variables: Object.fromEntries(variables) } };
}

/** Tools are listed at the top of a request, and in some items of its input. */
function mapToolLists(body: JsonObject, change: (tool: JsonObject) => unknown[]): JsonObject {
  const mapList = (holder: JsonObject): JsonObject =>
    Array.isArray(holder.tools) ? { ...holder, tools: holder.tools.map(asObject).flatMap(change) } : holder;
  if (!Array.isArray(body.input)) return mapList(body);
  const input = body.input.map((item) =>
    isObject(item) && item.type !== "mcp_list_tools" ? mapList(item) : item
  );
  return { ...mapList(body), input };
}
