import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { answerSchemaOf, demandsJson, messageOf, systemMessages, toolChoiceOf } from "../request-parts.ts";
import type { Reply, Round } from "../round.ts";
import { itemMessages } from "./items.ts";
import { ResponseOutput } from "./output.ts";
import { builtInName, offerOf } from "./tools.ts";

/** An OpenAI Responses request. */
export function decodeResponsesRequest(body: JsonObject): Round {
  const { input, conversation, tool_choice: choice } = body;
  const { format } = asObject(body.text);
  const history = typeof input === "string" ? [messageOf("user", input)] : itemMessages(input);
  const builtIn = builtInName(asObject(choice).type, {});
  const approvals = asArray(input).map(asObject).filter(({ type }) => type === "mcp_approval_response")
    .map((item) => ({ id: asString(item.approval_request_id) ?? "", approved: item.approve === true }));
  return {
    wire: "responses",
    model: asString(body.model),
    stream: body.stream === true,
    ...offerOf(body),
    toolChoice: builtIn ? { name: builtIn } : toolChoiceOf(choice),
    messages: [...systemMessages(body.instructions), ...history],
    ...approvals.length > 0 && { approvals },
    continues: asString(body.previous_response_id) ?? asString(conversation) ??
      asString(asObject(conversation).id),
    structured: demandsJson(format),
    ...answerSchemaOf(format),
  };
}

export function readResponsesReply(events: JsonObject[], reply: Reply): void {
  const output = new ResponseOutput();
  for (const event of events) {
    if (event.object === "response" || Array.isArray(event.output)) output.addWhole(event);
    else output.add(event);
  }
  output.fill(reply);
}

/** `input` as a list, however the request gave it. */
export function inputItems({ input }: JsonObject): JsonObject[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : asArray(input).map(asObject);
}
