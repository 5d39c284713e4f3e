import type { JsonObject } from "../../base/json.ts";
import type { Call } from "../../mcp/call.ts";
import type { ToolResult } from "../../mcp/catalog.ts";
import { callTool } from "../../mcp/methods/tools.ts";
import type { Served } from "../../mcp/served.ts";

/** Runs a hidden tool as a direct call would: the same checks, coercion, rules and errors. */
export async function callInner(call: Call, served: Served, inner: JsonObject): Promise<ToolResult> {
  // The outer call has waited already, and its tool does exist.
  const server = { settings: { ...call.server.settings, toolDelaySeconds: 0, unknownTool: "result" } };
  const validAsSent = call.notes.arguments_valid;
  try {
    return await callTool(seenWith(call, { served, server, params: innerParams(call, inner) }));
  } finally {
    if (validAsSent === false) call.notes.arguments_valid = false;
  }
}

export function innerParams(call: Call, { name, arguments: args }: JsonObject): JsonObject {
  return { ...call.params, name, arguments: args };
}

/** The same call with some fields changed. A copy would not do: whatever ends or damages it must reach the real one. */
export function seenWith(call: Call, changed: JsonObject): Call {
  return new Proxy(call, {
    get(target, key) {
      if (Object.hasOwn(changed, key)) return changed[key as string];
      const value = Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}
