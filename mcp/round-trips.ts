import { Buffer } from "node:buffer";
import { isObject, type JsonObject, valueAt } from "../base/json.ts";
import { quote } from "../base/text.ts";
import type { Call } from "./call.ts";
import type { Question } from "./catalog.ts";
import { CODE, invalidParams, optionalObject, RpcError } from "./jsonrpc.ts";
import { answerProblem, missingCapabilities } from "./questions.ts";

const STATE_TTL_MS = 60 * 60_000;

/** Thrown through a handler to end a stateless request with questions for the client. */
export class InputRequired extends Error {
  constructor(readonly result: JsonObject) {
    super("The client has to answer first.");
  }
}

/** The answers that the client sent along. Any that are missing end the request, to be repeated with them. */
export function answersFromRetry(call: Call, questions: [string, Question][]): JsonObject[] {
  const responses = optionalObject(call.params, "inputResponses");
  for (const [key, question] of questions) {
    const answer = valueAt(responses, [key]);
    if (answer === undefined || Object.hasOwn(call.answers, key)) continue;
    const problem = answerProblem(question, answer);
    if (problem) {
      throw invalidParams(`inputResponses.${key} is not a result of ${question.method}: it ${problem}.`);
    }
    call.answers[key] = answer;
  }
  const open = questions.filter(([key]) => !Object.hasOwn(call.answers, key));
  if (open.length === 0) return questions.map(([key]) => call.answers[key] as JsonObject);

  const requiredCapabilities = missingCapabilities(call.capabilities, open);
  if (requiredCapabilities) {
    const message = `This request needs the client capabilities ${quote(requiredCapabilities, 200)}.`;
    throw new RpcError(CODE.missingCapability, message, 400, { requiredCapabilities });
  }
  const state = Buffer.from(JSON.stringify([call.server.now() + STATE_TTL_MS, call.answers])).toString(
    "base64url",
  );
  throw new InputRequired({
    resultType: "input_required",
    inputRequests: Object.fromEntries(open),
    requestState: call.server.signer.seal(purposeOf(call), state),
  });
}

/** The answers of earlier rounds, which travel through the client in the signed `requestState`. */
export function earlierAnswers(call: Call): JsonObject {
  const { requestState } = call.params;
  if (requestState === undefined || requestState === null) return {};
  const state = typeof requestState === "string"
    ? call.server.signer.open(purposeOf(call), requestState)
    : undefined;
  if (state === undefined) {
    throw invalidParams("requestState was changed, or belongs to another request or server.");
  }
  const [expiresAt, answers] = JSON.parse(Buffer.from(state, "base64url").toString()) as [number, JsonObject];
  if (expiresAt <= call.server.now()) {
    throw invalidParams("requestState has expired. Send the request without it.");
  }
  return answers;
}

/** Binds the state to one request, whatever order the client writes its keys in. */
function purposeOf({ request, params }: Call): string {
  return JSON.stringify(
    ["requestState", request.method, params.name ?? params.uri, params.arguments ?? {}],
    (_, value) => isObject(value) ? Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1) : value,
  );
}
