import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import { rowsOf } from "../../trace/model-rows.ts";
import type { Row } from "../../trace/row.ts";
import type { Fixture } from "./fixture.ts";

/** A follow-up may leave the prompt out, so both requests get this one, which makes them one turn. */
const PROMPT = { role: "user", content: "(prompt)" };

/** A fixture as a trace. It has no times, so its exchanges are a millisecond apart. */
export function traceOf({ bodies, request, names, sent }: Fixture): Row[] {
  // A fixture need not hold a listing, and its arguments are judged by the schema that was offered.
  const tools = request.tools.map(({ name, description, parameters }) => (
    { name: names.get(name), description, inputSchema: parameters }
  ));
  const messages = asArray(bodies.followUp?.messages).map(asObject);
  // Results from earlier in the chat prove nothing about these calls.
  const echoAt = messages.findLastIndex(({ tool_calls }) => asArray(tool_calls).length > 0);
  const results = messages.filter(({ role }, at) => at === echoAt || (at > echoAt && role === "tool"));
  return [
    mcpExchange("tools/list", {}, { result: { tools } }),
    modelExchange({ ...bodies.request, messages: [PROMPT] }, bodies.completion),
    ...sent.map(({ name, args, result, refusal }) =>
      mcpExchange(
        "tools/call",
        { name, arguments: args },
        refusal ? { error: { message: refusal } } : { result },
      )
    ),
    ...bodies.followUp ? [modelExchange({ messages: [PROMPT, ...results] }, {})] : [],
  ].flatMap((exchange, index) => rowsOf({ ...exchange, startedAt: index }));
}

function mcpExchange(method: string, params: JsonObject, reply: JsonObject): Omit<Exchange, "startedAt"> {
  return {
    wire: "mcp",
    request: { body: JSON.stringify({ id: 1, method, params }) },
    response: { body: JSON.stringify({ id: 1, ...reply }) },
  };
}

function modelExchange(request: JsonObject, reply: JsonObject): Omit<Exchange, "startedAt"> {
  return {
    wire: "model",
    request: { method: "POST", url: "http://model/v1/chat/completions", body: JSON.stringify(request) },
    response: { status: 200, body: JSON.stringify(reply) },
  };
}
