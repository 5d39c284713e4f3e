import {
  DEFAULT_MAX_DEPTH,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  spelled,
  tryParse,
} from "../../base/json.ts";
import { type EndpointOptions, openModel } from "../../wires/client/model.ts";
import { fetchUnpooled } from "../../wires/client/fetch-unpooled.ts";
import { outcomesOf, type Question } from "../../mock/judge/question.ts";
import type { ModelRequest } from "../../wires/client/types.ts";
import { Pacer } from "../eval/retry.ts";
import type { Backend } from "./backend.ts";

const SHARE = { type: "number", minimum: 0, maximum: 1 };

/** Servers hold the reply to the schema, yet most do not show it to the model. */
const TASKS = {
  noul: '"noul" is the probability, from 0 to 1, that the answer is yes.',
  choice: '"probabilities" gives each option its probability, and they sum to 1. "choice" is the likeliest ' +
    'option. "confidence" is the probability, from 0 to 1, that it is right.',
  score: '"probabilities" gives each level its probability, and they sum to 1. "score" is the expected ' +
    'level. "confidence" is the probability, from 0 to 1, that it is within half a level of the truth.',
};

/** Any OpenAI-compatible model. Its figures are never repaired, since they are what is measured. */
export async function modelBackend(endpoint: EndpointOptions): Promise<Backend> {
  const pacer = new Pacer({ retries: 2 });
  const model = await pacer.send(() => openModel({ ...endpoint, fetch: fetchAsJob }));
  return {
    name: "model",
    model: model.name,
    async answer({ state, question }, watcher): Promise<unknown> {
      const { text, refusal } = await pacer.send(() =>
        model.complete(chatRequest(state, question), { watcher })
      );
      const said = parseAnswer(text || refusal);
      if (!isObject(said)) return said;
      const legend = question.type === "score" ? { legend: { ...question.criteria } } : {};
      return { type: question.type, ...said, ...legend };
    },
  };
}

/** `why` reads this header, and so does not take a question in a lab's or a tap's trace for a chat turn. */
function fetchAsJob(request: Request): Promise<Response> {
  request.headers.set("x-task", "judgment_generation");
  return fetchUnpooled(request);
}

/** The JSON in a completion, or else its text. */
export function parseAnswer(text: string): unknown {
  return (nestsDeeperThan(text, DEFAULT_MAX_DEPTH) ? undefined : tryParse(text)) ?? text;
}

function chatRequest(state: unknown, question: Question): ModelRequest {
  const { type, instructions, criteria } = question;
  const options = Object.entries(criteria ?? {})
    .map(([key, description]) => `- ${key}${description == null ? "" : `: ${spelled(description)}`}`);
  const parts = [
    `State:\n${spelled(state)}`,
    instructions != null && `Question:\n${spelled(instructions)}`,
    options.length > 0 && `${type === "score" ? "Levels" : "Options"}:\n${options.join("\n")}`,
  ];
  return {
    params: { temperature: 0 },
    messages: [
      { role: "system", content: `Answer the question about the state with one JSON object. ${TASKS[type]}` },
      { role: "user", content: parts.filter(Boolean).join("\n\n") },
    ],
    json: { name: `jev_${type}`, schema: schemaOf(question) },
  };
}

function schemaOf(question: Question): JsonObject {
  if (question.type === "noul") return exactly({ noul: SHARE });
  const outcomes = outcomesOf(question);
  return exactly({
    probabilities: exactly(Object.fromEntries(outcomes.map((outcome) => [outcome, SHARE]))),
    [question.type]: question.type === "choice"
      ? { type: "string", enum: outcomes }
      : { type: "number", minimum: 0, maximum: outcomes.length - 1 },
    confidence: SHARE,
  });
}

function exactly(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
