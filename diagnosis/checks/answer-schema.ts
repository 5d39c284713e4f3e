import { parseCaptured } from "../../base/captured.ts";
import type { JsonObject } from "../../base/json.ts";
import { cite, type Finding } from "../finding.ts";
import { demandsForm, forcedOutput, lastOfLoop, outputCalls } from "../turns/answers.ts";
import { speechOf } from "../turns/steps.ts";
import type { Step, Turn } from "../turns/turn.ts";
import { misfitsOf } from "./arguments.ts";

const FENCED = /```(?:json)?\s*([^]*?)```/;

/** Whether a step's answer has the form that its request demanded. One that a later round took up is a warning. */
export async function checkAnswerSchema(turn: Turn, step: Step): Promise<Finding[]> {
  const { round: { answerSchema, reply, cancelled }, blind, place, row } = step.exchange;
  if (!reply || reply.error || blind || cancelled) return [];
  const isLast = step === lastOfLoop(turn, step);
  const found = (detail: string, coped = !isLast): Finding[] => [
    { id: "ANSWER_BREAKS_SCHEMA", detail, places: [place], coped },
  ];
  const [output] = outputCalls(turn, step);
  if (output) {
    const schema = step.tools.find(({ name }) => name === output.name)?.parameters;
    const fault = await faultIn(output.arguments.trim() || "{}", schema);
    if (fault && isLast && reply.finish === "length") {
      const detail = `The answer in ${output.name} ends at the limit on output tokens.`;
      return [{ id: "ANSWER_CUT_OFF", detail, places: [place] }];
    }
    return fault ? found(`The answer that the model gave through ${output.name} ${fault}`) : [];
  }
  const { text } = speechOf(step.exchange);
  if (!demandsForm(step.exchange.round) || !text || step.calls.length > 0 || row.user_text_omitted) return [];
  if (reply.finish !== "stop" && reply.finish !== "length") return [];
  const forced = forcedOutput(step.exchange.round);
  if (forced) {
    return isLast ? found(`The answer was due through ${forced.name}, and the model gave it as text.`) : [];
  }
  const fault = await faultIn(text, answerSchema);
  if (!fault) return [];
  const fenced = FENCED.exec(text)?.[1];
  // Many clients take the JSON out of a code block, and the wire does not show whether this one did.
  return fenced !== undefined && !await faultIn(fenced, answerSchema)
    ? found("The request demands JSON, and the answer has it inside a code block.", true)
    : found(`The request demands JSON of a given form, and the answer ${fault}`);
}

async function faultIn(text: string, schema: JsonObject | undefined): Promise<string | undefined> {
  const value = parseCaptured(text);
  if (value === undefined) return `is not JSON: ${cite(text, 120)}.`;
  const [misfit] = text.includes("[REDACTED]") ? [] : await misfitsOf(schema, value);
  return misfit && `does not fit: ${misfit.message}`;
}
