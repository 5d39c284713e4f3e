import { asObject, isObject, type JsonObject, without } from "../../base/json.ts";
import { mapWords } from "../user-text.ts";
import type { RequestEdits, TextChange } from "../wire.ts";
import { callingConfig, declaredTool, isModels, unwrapped, wrapperOf } from "./decode-request.ts";
import { camelCase, fieldsOf, listOf, mapField } from "./proto-json.ts";

const RUN_BY_CLIENT = ["functionDeclarations", "computerUse"];

export const edits: RequestEdits = {
  // The URL names the target. What Code Assist wrapped goes to the public API, which has no sessions.
  withTarget: (body) => without(unwrapped(body), ["model", "session_id"]),
  mapTools: (body, change) =>
    mapToolEntries(body, (entry) =>
      mapField(entry, "functionDeclarations", (declarations) => {
        const kept = [declarations].flat().flatMap((declaration) => {
          const tool = declaredTool(fieldsOf(declaration));
          const changed = change(tool);
          if (!changed) return [];
          if (changed.parameters === tool.parameters) return [declaration];
          const key = tool.fullSchema ? "parametersJsonSchema" : "parameters";
          return [{ ...fieldsOf(declaration), [key]: changed.parameters }];
        });
        return kept.length > 0 ? kept : undefined;
      })),
  forceCall(body): ReturnType<NonNullable<RequestEdits["forceCall"]>> {
    const sent = fieldsOf(unwrapped(body));
    if (!sent.tools) return { detail: "The request declares no function." };
    const { mode, allowed } = callingConfig(sent);
    if (mode !== "ANY" && allowed.length > 0) {
      return { detail: "Replacing functionCallingConfig would also allow other tools." };
    }
    const toolConfig = { ...fieldsOf(sent.toolConfig), functionCallingConfig: { mode: "ANY" } };
    return {
      body: mapRequest(body, (request) => ({ ...without(request, ["tool_config"]), toolConfig })),
      detail: 'functionCallingConfig.mode: "ANY"',
    };
  },
  withoutSystemPrompt: (body) =>
    mapRequest(body, (request) => mapField(request, "systemInstruction", () => undefined)),
  withoutHostedTools(captured): ReturnType<RequestEdits["withoutHostedTools"]> {
    const hosted = (entry: JsonObject): string[] =>
      Object.keys(entry).filter((key) => !RUN_BY_CLIENT.includes(camelCase(key)));
    return {
      body: mapToolEntries(captured, (entry) => without(entry, hosted(entry))),
      omitted: [...new Set(listOf(unwrapped(captured).tools).flatMap(hosted))],
    };
  },
};

/** What is not plainly the model's or a tool's counts as the user's. */
export function mapUserText(body: JsonObject, change: TextChange): JsonObject {
  function mapPart(part: unknown): unknown {
    if (!isObject(part)) return mapWords(part, change);
    return Object.fromEntries(
      Object.entries(part).map(([key, value]) => [
        key,
        /^function(?:Call|Response)$/.test(camelCase(key)) ? value : mapWords(value, change),
      ]),
    );
  }
  function mapContent(content: unknown): unknown {
    if (!isObject(content) || !content.parts) return mapPart(content);
    return isModels(content) ? content : { ...content, parts: mapEach(content.parts, mapPart) };
  }
  const mapContents = (request: JsonObject): JsonObject =>
    mapField(request, "contents", (contents) => mapEach(contents, mapContent));
  return wrapperOf(body) ? mapRequest(mapContents(body), mapContents) : mapContents(body);
}

function mapEach(repeated: unknown, change: (one: unknown) => unknown): unknown {
  return Array.isArray(repeated) ? repeated.map(change) : change(repeated);
}

function mapRequest(body: JsonObject, change: (request: JsonObject) => JsonObject): JsonObject {
  const wrapper = wrapperOf(body);
  return wrapper ? { ...body, [wrapper]: change(unwrapped(body)) } : change(body);
}

/** The provider refuses an entry that holds nothing. */
function mapToolEntries(body: JsonObject, change: (entry: JsonObject) => JsonObject): JsonObject {
  return mapRequest(
    body,
    (request) =>
      mapField(
        request,
        "tools",
        (tools) => [tools].flat().map(asObject).map(change).filter((entry) => Object.keys(entry).length > 0),
      ),
  );
}
