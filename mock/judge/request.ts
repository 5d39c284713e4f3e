import { BrokenRequest, readRequestBytes } from "../../base/body.ts";
import { reasonOf } from "../../base/errors.ts";
import { asObject, asString, isObject, nestsDeeperThan } from "../../base/json.ts";
import { formatBytes } from "../../base/text.ts";
import type { IncomingRequest } from "../../mcp/http/incoming-request.ts";
import { isContent, outcomesOf, type Problem, type Question, questionProblem } from "./question.ts";

export const DEFAULT_JUDGE_MODEL = "jev-latest";
const MAX_QUESTIONS = 1000;
const MAX_OUTCOMES = { noul: 0, choice: 255, score: 10 };

export interface JudgeRequest {
  model: string;
  state: unknown;
  questions: Record<string, Question | { type: "box" }>;
}

export interface Limits {
  maxRequestBytes: number;
  maxDepth: number;
}

export class JudgeRefusal extends Error {
  constructor(readonly status: number, message: string, readonly headers: Record<string, string> = {}) {
    super(message);
  }
}

export async function readJudgeRequest(
  { request, exchange }: IncomingRequest,
  limits: Limits,
): Promise<JudgeRequest> {
  if (request.method !== "POST") {
    throw new JudgeRefusal(405, `${request.method} is not allowed here. Use POST.`, { allow: "POST" });
  }
  let body: unknown;
  try {
    const text = exchange.request.body = await readJsonText(request, limits.maxRequestBytes);
    if (nestsDeeperThan(text, limits.maxDepth)) {
      throw new Error(`the JSON nests deeper than the limit of ${limits.maxDepth} levels (--max-depth)`);
    }
    body = JSON.parse(text);
  } catch (error) {
    if (error instanceof JudgeRefusal) throw error;
    if (error instanceof BrokenRequest) throw new JudgeRefusal(error.status, error.message);
    throw new JudgeRefusal(400, `Cannot read the body of the request: ${reasonOf(error)}.`);
  }
  const problem = requestProblem(body);
  if (problem) throw new JudgeRefusal(422, `${problem.path.join(".") || "body"}: ${problem.message}`);
  const { model, state, questions } = body as JudgeRequest;
  return { model: model ?? DEFAULT_JUDGE_MODEL, state, questions };
}

/** The SDK compresses a body of 1 KiB or more, and sends one with images as a form. */
async function readJsonText(request: Request, limit: number): Promise<string> {
  const bytes = await readRequestBytes(request, limit);
  if (!bytes) {
    throw new JudgeRefusal(
      413,
      `The request is past the limit of ${formatBytes(limit)} (--max-model-request-mb).`,
    );
  }
  const type = request.headers.get("content-type") ?? "";
  if (!/^multipart\/form-data/i.test(type)) return new TextDecoder().decode(bytes);
  const form = await new Response(new Uint8Array(bytes), { headers: { "content-type": type } }).formData();
  const part = form.get("request");
  if (part === null) throw new Error('the form has no part named "request"');
  return typeof part === "string" ? part : await part.text();
}

function requestProblem(body: unknown): Problem | undefined {
  if (!isObject(body)) return { path: [], message: "expected an object with state and questions" };
  if (!isContent(body.state)) return { path: ["state"], message: "expected text, an object or a list" };
  if (body.model != null && !asString(body.model)) return { path: ["model"], message: "expected a name" };
  const questions = Object.entries(asObject(body.questions));
  if (questions.length === 0 || questions.length > MAX_QUESTIONS) {
    return { path: ["questions"], message: `expected a map of 1 to ${MAX_QUESTIONS} named questions` };
  }
  for (const [name, question] of questions) {
    if (asObject(question).type === "box") continue;
    const problem = questionProblem(question) ?? sizeProblem(question as Question);
    if (problem) return { ...problem, path: ["questions", name, ...problem.path] };
  }
}

function sizeProblem(question: Question): Problem | undefined {
  const max = MAX_OUTCOMES[question.type];
  if (outcomesOf(question).length > max) return { path: ["criteria"], message: `expected at most ${max}` };
}
