import { asArray, asObject, type JsonObject, spelled, without } from "../../base/json.ts";
import { REDACTED } from "../../trace/redact.ts";
import type { WireName } from "../../trace/wires/round.ts";

export type HttpWire = Exclude<WireName, "realtime">;

interface WireRules {
  /** From the endpoint's base, which ends in its version. */
  path(base: string): string;
  /** The `tool_choice` that forces some call. */
  forced?: unknown;
}

export const WIRES: Record<HttpWire, WireRules> = {
  "chat.completions": { path: (base) => `${base}/chat/completions`, forced: "required" },
  "responses": { path: (base) => `${base}/responses`, forced: "required" },
  "messages": { path: (base) => `${base}/messages`, forced: { type: "any" } },
  "ollama.chat": { path: (base) => `${base.replace(/\/v1$/, "")}/api/chat` },
};

/** With these an endpoint runs tools by itself. */
const RUNS_TOOLS = ["mcp_servers", "web_search_options", "tool_ids", "tool_servers", "plugins"];
const RUN_BY_THE_CLIENT = /^(?:function|custom|namespace|(?:bash|text_editor|computer|memory)_\d+)$/;

/** A captured body without what would run a tool or stand for a credential, and the names of what was left out. */
export function safeToSend(captured: JsonObject): { body: JsonObject; omitted: string[] } {
  const omitted = Object.keys(captured).filter((key) =>
    RUNS_TOOLS.includes(key) || captured[key] === REDACTED
  );
  const body = without(captured, omitted);
  if (!Array.isArray(body.tools)) return { body, omitted };
  const typeOf = (tool: unknown): string => spelled(asObject(tool).type ?? "function");
  const { own = [], hosted = [] } = Object.groupBy(
    body.tools,
    (tool) => RUN_BY_THE_CLIENT.test(typeOf(tool)) ? "own" : "hosted",
  );
  return { body: { ...body, tools: own }, omitted: [...omitted, ...new Set(hosted.map(typeOf))] };
}

/** Replaces the definition of each function, wherever the wire keeps it. Undefined takes the function out. */
export function mapTools(body: JsonObject, change: (tool: JsonObject) => JsonObject | undefined): JsonObject {
  const mapList = (tools: unknown): JsonObject[] =>
    asArray(tools).map(asObject).flatMap((tool) => {
      if (tool.type === "namespace") {
        const members = mapList(tool.tools);
        return members.length > 0 ? [{ ...tool, tools: members }] : [];
      }
      const holder = ["function", "custom"].find((key) => tool[key]);
      const changed = change(holder ? asObject(tool[holder]) : tool);
      return changed ? [holder ? { ...tool, [holder]: changed } : changed] : [];
    });
  const lists = ["tools", "functions"].filter((key) => Array.isArray(body[key]));
  return { ...body, ...Object.fromEntries(lists.map((key) => [key, mapList(body[key])])) };
}
