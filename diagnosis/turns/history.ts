// A request's history in the form that the checks read, whatever form an agent gave it.
import { observationIn } from "../../clients/conventions/observations.ts";
import { outputTools } from "../../clients/conventions/output-tools.ts";
import { messageOf } from "../../wires/request-parts.ts";
import type { Message, Round } from "../../wires/round.ts";

/** Stands for the tool's name on a result that came as text, and that answers every call of the reply before it. */
export const EVERY_CALL = "(observation)";

const LABEL = /^(?:Call id: .*\n)?Observation:\s*/;
const NEXT_TASK = /(?:^|\n)(?=New task:\n)/;
const ACTION = /^Action Input:/m;

/** Observations become tool messages, and an answer that was given through a tool ends its turn. */
export function withPlainHistory<Some extends Round>(round: Some): Some {
  const outputs = round.messages.some(({ role }) => role === "tool") ? outputTools(round) : [];
  const messages: Message[] = [];
  for (const message of round.messages.flatMap(withOwnObservationApart)) {
    const before = messages.at(-1);
    const result = before?.role === "assistant" && before.calls.length === 0 && resultIn(message);
    const [said, task] = result ? message.text.split(NEXT_TASK, 2) : [];
    if (result) messages.push({ ...result, text: said!.replace(LABEL, "") });
    else if (message.role === "user" && before?.role === "tool" && endsTurn(messages, message, outputs)) {
      messages.push(messageOf("assistant", ""), message);
    } else messages.push(message);
    if (task) messages.push(messageOf("assistant", ""), messageOf("user", task));
  }
  return { ...round, messages };
}

function resultIn(message: Message): Message | undefined {
  const seen = observationIn(message);
  return seen && { ...message, parts: undefined, role: "tool", toolName: EVERY_CALL, isError: seen.isError };
}

/** Some ReAct clients add the observation to the model's own message. */
function withOwnObservationApart(message: Message): Message[] {
  const { role, text } = message;
  const at = role === "assistant" ? text.indexOf("\nObservation:") : -1;
  if (at === -1 || !ACTION.test(text.slice(0, at)) || /^Final Answer:/m.test(text)) return [message];
  return [{ ...message, text: text.slice(0, at), parts: undefined }, messageOf("user", text.slice(at + 1))];
}

function endsTurn(history: Message[], next: Message, outputs: Round["tools"]): boolean {
  if (history.at(-1)!.toolName === EVERY_CALL) return next.text.startsWith("New task:\n");
  const calls = outputs.length > 0 ? history.findLast(({ role }) => role === "assistant")?.calls : undefined;
  return calls?.some(({ name }) => outputs.some((tool) => tool.name === name)) ?? false;
}
