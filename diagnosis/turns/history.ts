// A request's history in the form that the checks read, whatever form an agent gave it.
import { observationIn } from "../../clients/conventions/observations.ts";
import { outputTools } from "../../clients/conventions/output-tools.ts";
import { messageOf } from "../../wires/request-parts.ts";
import type { Message, Round } from "../../wires/round.ts";

/** Stands for the tool's name on a result that came as text, and that answers every call of the reply before it. */
export const EVERY_CALL = "(observation)";

const LABEL = /^(?:Call id: .*\n)?Observation:\s*/;
const NEXT_TASK = /(?:^|\n)(?=New task:\n)/;
const QUESTION = "\nQuestion: ";
const ACTION = /^Action Input:/m;

/** Observations become tool messages, and an answer that was given through a tool ends its turn. */
export function withPlainHistory<Some extends Round>(round: Some): Some {
  const outputs = round.messages.some(({ role }) => role === "tool") ? outputTools(round) : [];
  const messages: Message[] = [];
  const given = round.messages.flatMap(round.tools.length > 0 ? withErrorsApart : withTranscriptApart);
  for (const message of given) {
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

/** A client that leaves a failed call out of the history adds its error to the message before. */
function withErrorsApart(message: Message): Message[] {
  if (message.role !== "user" || !message.text.includes("\nNow let's retry")) return [message];
  const [text, ...errors] = message.text.split(/(?<!^Call id: .{0,100})\n(?=(?:Call id: .*\n)?Error:\n)/m);
  return [
    { ...message, text: text!, parts: undefined },
    ...errors.flatMap((error) => [messageOf("assistant", ""), messageOf("user", error)]),
  ];
}

/** ReAct clients add observations to the model's own message, or send the whole run as one prompt. */
function withTranscriptApart(message: Message): Message[] {
  const { role, text } = message;
  if (role === "system" || role === "tool" || !ACTION.test(text)) return [message];
  if (role === "assistant") {
    return text.includes("\nObservation:") && !/^Final Answer:/m.test(text) ? stepsIn(text) : [message];
  }
  const at = text.lastIndexOf(QUESTION);
  const instructions = text.slice(0, Math.max(at, 0));
  const end = text.indexOf("\nThought:", at);
  if (end === -1 || !ACTION.test(instructions)) return [message];
  const prompt = { ...message, text: text.slice(at + QUESTION.length, end).trim(), parts: undefined };
  return [messageOf("system", instructions), prompt, ...stepsIn(text.slice(end + 1))];
}

function stepsIn(transcript: string): Message[] {
  return transcript.split(/\n(?=Thought:)/).flatMap((step) => {
    const at = step.indexOf("\nObservation:");
    return at === -1
      ? []
      : [messageOf("assistant", step.slice(0, at)), messageOf("user", step.slice(at + 1))];
  });
}

function endsTurn(history: Message[], next: Message, outputs: Round["tools"]): boolean {
  if (history.at(-1)!.toolName === EVERY_CALL) return next.text.startsWith("New task:\n");
  const calls = outputs.length > 0 ? history.findLast(({ role }) => role === "assistant")?.calls : undefined;
  return calls?.some(({ name }) => outputs.some((tool) => tool.name === name)) ?? false;
}
