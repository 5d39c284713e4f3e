// Captures of agents' runs, cut down to their structure.
import { diagnose } from "../../mod.ts";
import { rowsOf } from "../../trace/model-rows.ts";

export const PARCEL = { type: "object", properties: { code: { type: "string" } }, required: ["code"] };
export const FIND = { name: "find_parcel", description: "Finds a parcel by its code.", parameters: PARCEL };
export const PLACE = "Depot Oslo, shelf 12, since Monday";
export const USER = { role: "user", content: "Where is parcel KX41?" };

export const takes = (name, keys, description = "") => ({
  name,
  description,
  parameters: { type: "object", properties: Object.fromEntries(keys.map((key) => [key, {}])) },
});

const mcp = (method, params, result) => [
  "http://s/mcp",
  { jsonrpc: "2.0", id: 1, method, params },
  { jsonrpc: "2.0", id: 1, result },
];

export const listing = (tools = [FIND]) =>
  mcp("tools/list", {}, {
    tools: tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters })),
  });

export const served = (args = { code: "KX41" }, { name = FIND.name, text = PLACE, isError = false } = {}) =>
  mcp("tools/call", { name, arguments: args }, { content: [{ type: "text", text }], isError });

/** A Chat Completions history. Each method gives the next exchange, after adding `added` to the history. */
export function chat({ tools = [], system, opening = USER, ...fields } = {}) {
  const messages = [...system ? [{ role: "system", content: system }] : [], opening];
  const offered = tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined;
  function exchange(message, added) {
    for (const one of added) {
      const id = messages.at(-1).tool_calls?.[0].id;
      messages.push(typeof one === "string" ? { role: "tool", tool_call_id: id, content: one } : one);
    }
    const body = { model: "m", messages: [...messages], tools: offered, ...fields };
    messages.push({ role: "assistant", ...message });
    const finish_reason = message.tool_calls ? "tool_calls" : "stop";
    return ["http://m/v1/chat/completions", body, { choices: [{ message: messages.at(-1), finish_reason }] }];
  }
  return {
    says: (content, ...added) => exchange({ content }, added),
    calls: (name, args, ...added) =>
      exchange({
        tool_calls: [{
          id: `c${messages.length}`,
          type: "function",
          function: { name, arguments: JSON.stringify(args) },
        }],
      }, added),
  };
}

export const user = (content) => ({ role: "user", content });

/** Diagnoses exchanges of `[url, request, reply]`, a second apart. */
export function turnsOf(...traffic) {
  return diagnose(traffic.flatMap(([url, body, reply], index) =>
    rowsOf({
      wire: url.endsWith("/mcp") ? "mcp" : "model",
      startedAt: Date.UTC(2026, 0, 1) + index * 1000,
      durationMs: 500,
      request: { method: "POST", url, headers: {}, body: JSON.stringify(body) },
      response: { status: 200, headers: { "content-type": "application/json" }, body: JSON.stringify(reply) },
    })
  ));
}

/** Each turn's anti-pattern or verdict, with its warnings after a plus. */
export async function verdictsOf(...traffic) {
  return (await turnsOf(...traffic)).map(({ verdict, antipattern_id, warnings }) =>
    [antipattern_id ?? verdict, ...warnings.map((warning) => warning.antipattern_id)].join("+")
  ).join(" ");
}
