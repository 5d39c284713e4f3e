import { mintId } from "../base/ids.ts";
import { asObject, isObject, type JsonObject, spelled, valueAt } from "../base/json.ts";
import { quote } from "../base/text.ts";
import type { Call } from "./call.ts";
import type { Question } from "./catalog.ts";
import type { RpcReply } from "./jsonrpc.ts";

const ANSWER_TIMEOUT_MS = 10 * 60_000;

/** The field without which an answer is no answer. */
const ANSWER_FIELD = {
  "elicitation/create": "action",
  "sampling/createMessage": "content",
  "roots/list": "roots",
};

/** Requests from the server to a client with a session, waiting for the client to post its answers. */
export class Questions {
  readonly #waiting = new Map<string, (reply: RpcReply) => void>();

  ask(call: Call, questions: [string, Question][]): Promise<JsonObject[]> {
    const missing = missingCapabilities(call.capabilities, questions);
    if (missing) {
      throw new Error(
        `This needs the client capabilities ${quote(missing, 200)}, which the session does not have.`,
      );
    }
    return Promise.all(questions.map(([, question]) => this.#askOne(call, question)));
  }

  /** An answer that nobody waits for is dropped, as the protocol allows. */
  answered(channel: string, reply: RpcReply): void {
    // The lab's own ids are text.
    if (typeof reply.id === "string") this.#waiting.get(`${channel} ${reply.id}`)?.(reply);
  }

  #askOne(call: Call, question: Question): Promise<JsonObject> {
    const id = mintId("ask_");
    const key = `${call.link.channel} ${id}`;
    const { promise, resolve, reject } = Promise.withResolvers<JsonObject>();
    const settle = (problem: string | undefined, answer?: JsonObject): void => {
      clearTimeout(timer);
      this.#waiting.delete(key);
      if (problem === undefined) resolve(answer!);
      else reject(new Error(`${question.method} failed: ${problem}`));
    };
    // The client may be showing a form that nobody waits for any more.
    const withdraw = (reason: string): void => {
      if (!this.#waiting.has(key)) return;
      settle(reason);
      call.link.send({
        jsonrpc: "2.0",
        method: "notifications/cancelled",
        params: { requestId: id, reason },
      });
    };
    const timer = setTimeout(() => withdraw("the client did not answer in 10 minutes."), ANSWER_TIMEOUT_MS);
    this.#waiting.set(key, ({ result, error }) => {
      if (error) return settle(spelled(error.message));
      const problem = answerProblem(question, result);
      settle(problem && `the answer ${problem}.`, result);
    });
    call.beforeEnd(() => withdraw("the request ended first."));
    if (!call.link.send({ jsonrpc: "2.0", id, ...question })) {
      settle("the request's Accept header must include text/event-stream.");
    }
    return promise;
  }
}

export function answerProblem({ method }: Question, answer: unknown): string | undefined {
  const field = ANSWER_FIELD[method];
  return isObject(answer) && field in answer ? undefined : `has no "${field}"`;
}

/** The capabilities that the questions need and the client lacks, in the shape that a client declares them. */
export function missingCapabilities(
  declared: JsonObject,
  questions: [string, Question][],
): JsonObject | undefined {
  const missing: Record<string, JsonObject> = {};
  for (const [, question] of questions) {
    const [name, part] = capabilityFor(question);
    if (!declares(declared, name, part)) missing[name] = { ...missing[name], ...part && { [part]: {} } };
  }
  // Forms alone are asked for in the way that every revision knows.
  if (missing.elicitation && !missing.elicitation.url && !isObject(declared.elicitation)) {
    missing.elicitation = {};
  }
  return Object.keys(missing).length > 0 ? missing : undefined;
}

function capabilityFor({ method, params = {} }: Question): [name: string, part?: string] {
  if (method === "elicitation/create") return ["elicitation", params.mode === "url" ? "url" : "form"];
  if (method === "sampling/createMessage") return ["sampling", params.tools ? "tools" : undefined];
  return ["roots"];
}

function declares(declared: JsonObject, name: string, part?: string): boolean {
  if (!isObject(declared[name])) return false;
  if (part === undefined || valueAt(declared, [name, part])) return true;
  // An empty elicitation capability means forms.
  return part === "form" && !asObject(declared[name]).url;
}
