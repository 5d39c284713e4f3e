// For the APIs that keep `model`, `stream` and a list of `tools` at the top of the body.
import { asArray, asObject, isObject, type JsonObject, spelled, without } from "../base/json.ts";
import { toolOf } from "./request-parts.ts";
import type { EditedRequest, RequestEdits } from "./wire.ts";

/** With these an endpoint runs tools by itself. */
const RUNS_TOOLS = ["mcp_servers", "web_search_options", "tool_ids", "tool_servers", "plugins"];

/** `runByClient` matches the `type` of each tool that the provider does not run. */
export function requestEdits(runByClient = /^(?:function|custom|namespace)$/): RequestEdits {
  return {
    withTarget: (body, { model, stream }) =>
      stream || !body.stream ? { ...body, model } : { ...without(body, ["stream_options"]), model, stream },
    mapTools,
    withoutSystemPrompt,
    withoutHostedTools(captured): ReturnType<RequestEdits["withoutHostedTools"]> {
      const omitted = RUNS_TOOLS.filter((key) => key in captured);
      const body = without(captured, omitted);
      if (!Array.isArray(body.tools)) return { body, omitted };
      const typeOf = (tool: unknown): string => spelled(asObject(tool).type ?? "function");
      const isOwn = (tool: unknown): boolean => asObject(tool).type == null || runByClient.test(typeOf(tool));
      const hosted = new Set(body.tools.filter((tool) => !isOwn(tool)).map(typeOf));
      return { body: { ...body, tools: body.tools.filter(isOwn) }, omitted: [...omitted, ...hosted] };
    },
  };
}

/** `forced` is the API's `tool_choice` for "some call". */
export function withToolChoice(body: JsonObject, forced: string | JsonObject): EditedRequest {
  if (!body.tools) return { detail: "This form of request has no tool_choice." };
  const given = asObject(body.tool_choice);
  if (given.type === "allowed_tools") {
    return { detail: "Replacing tool_choice would also allow other tools." };
  }
  const choice = isObject(forced) ? { ...without(given, ["name"]), ...forced } : forced;
  return { body: { ...body, tool_choice: choice }, detail: `tool_choice: ${JSON.stringify(forced)}` };
}

function mapTools(body: JsonObject, change: Parameters<RequestEdits["mapTools"]>[1]): JsonObject {
  function mapDefinition(definition: JsonObject): JsonObject | undefined {
    const tool = toolOf(definition);
    const changed = change(tool);
    if (!changed || changed.parameters === tool.parameters) return changed && definition;
    const key = "input_schema" in definition ? "input_schema" : "parameters";
    // Strict mode needs keywords that a changed schema may lack.
    return { ...definition, [key]: changed.parameters, ...definition.strict === true && { strict: false } };
  }
  const mapList = (tools: unknown): JsonObject[] =>
    asArray(tools).map(asObject).flatMap((tool) => {
      if (tool.type === "namespace") {
        const members = mapList(tool.tools);
        return members.length > 0 ? [{ ...tool, tools: members }] : [];
      }
      const holder = ["function", "custom"].find((key) => tool[key]);
      const changed = mapDefinition(holder ? asObject(tool[holder]) : tool);
      return changed ? [holder ? { ...tool, [holder]: changed } : changed] : [];
    });
  const lists = ["tools", "functions"].filter((key) => Array.isArray(body[key]));
  return { ...body, ...Object.fromEntries(lists.map((key) => [key, mapList(body[key])])) };
}

function withoutSystemPrompt(body: JsonObject): JsonObject {
  const bare = without(body, ["system", "instructions"]);
  for (const key of ["messages", "input"]) {
    const list = bare[key];
    if (!Array.isArray(list)) continue;
    bare[key] = list.filter((item) =>
      asObject(item).tools || !/^(?:system|developer)$/.test(spelled(asObject(item).role))
    );
  }
  return bare;
}
