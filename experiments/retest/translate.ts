import type { ChatMessage, ModelRequest } from "../../wires/client/types.ts";
import type { Message, Round } from "../../wires/round.ts";
import type { Wire } from "../../wires/wire.ts";
import type { Failure } from "./failure.ts";

/** What the lab's client cannot put into another API's request. */
const OBSTACLES: [what: string, holds: (round: Round) => unknown][] = [
  ["a history that the provider holds", (round) => round.continues],
  ["tools that only the provider knows", (round) => round.toolsUnseen],
  ["tools in a namespace", ({ tools }) => tools.some((tool) => tool.namespace)],
  ["deferred tools", ({ tools }) => tools.some((tool) => tool.deferred)],
  ["tools that take free text", ({ tools }) => tools.some((tool) => tool.freeform)],
  ["images, sound or files", ({ messages }) => messages.some((message) => message.media > 0)],
  ["a demand for JSON without a schema", (round) => round.structured && !round.answerSchema],
];

/** The same failure with its request written for another API, or why it cannot be. */
export async function translate(failure: Failure, wire: Wire): Promise<Failure | string> {
  if (wire === failure.wire) return failure;
  const { round } = failure.step.exchange;
  const obstacle = OBSTACLES.find(([, holds]) => holds(round));
  if (obstacle) {
    return `The request cannot be written for ${wire.title}: it has ${obstacle[0]}. Leave out --api.`;
  }
  const request: ModelRequest = {
    messages: chatMessages(round.messages),
    tools: round.tools,
    toolChoice: round.toolChoice === "auto" ? undefined : round.toolChoice,
    stream: round.stream,
    json: round.answerSchema && { name: "answer", schema: round.answerSchema },
  };
  const body = JSON.parse(JSON.stringify((await wire.client!()).encodeRequest(request, round.model ?? "")));
  const note = `The request was captured on ${failure.wire.title} and written anew for ${wire.title}, ` +
    "without its reasoning and its settings, such as the temperature.";
  return { ...failure, wire, body, notes: [...failure.notes, note] };
}

/** On some APIs calls have no ids, and a result answers the first open call of its name. */
function chatMessages(messages: Message[]): ChatMessage[] {
  let open: NonNullable<ChatMessage["tool_calls"]> = [];
  return messages.map(({ role, text, calls, callId, toolName }, at): ChatMessage => {
    if (role === "tool") {
      const call = open.find(({ id, function: { name } }) => callId ? id === callId : name === toolName);
      open = open.filter((other) => other !== call);
      return { role, content: text, tool_call_id: callId ?? call?.id };
    }
    if (calls.length === 0) return { role, content: text };
    open = calls.map(({ id, name, arguments: given }, index) => (
      { id: id ?? `call_${at}_${index}`, type: "function", function: { name, arguments: given || "{}" } }
    ));
    return { role, content: text || null, tool_calls: open };
  });
}
