import { mintId } from "../base/ids.ts";
import { asObject, isObject, type JsonObject } from "../base/json.ts";
import type { Call } from "./call.ts";
import type { Question } from "./catalog.ts";
import type { RpcReply } from "./jsonrpc.ts";

const ANSWER_TIMEOUT_MS = 10 * 60_000;

/** Requests from the server to a client with a session, waiting for the client to post its answers. */
export class Questions {
  readonly #waiting = new Map<string, (reply: RpcReply) => void>();

  ask(call: Call, questions: [string, Question][]): Promise<JsonObject[]> {
    const missing = Object.keys(missingCapabilities(call.capabilities, questions));
    if (missing.length > 0) {
      throw new Error(
        `This needs the client capability ${missing.join(" and ")}, which initialize did not declare.`,
      );
    }
    return Promise.all(questions.map(([, question]) => this.#askOne(call, question)));
  }

  /** An answer that nobody waits for is dropped, as the protocol allows. */
  answered(channel: string, reply: RpcReply): void {
    this.#waiting.get(`${channel} ${reply.id}`)?.(reply);
  }

  #askOne(call: Call, question: Question): Promise<JsonObject> {
    const id = mintId("ask_");
    const key = `${call.link.channel} ${id}`;
    return new Promise((resolve, reject) => {
      const settle = (result: JsonObject | undefined, problem: string): void => {
        clearTimeout(timer);
        this.#waiting.delete(key);
        if (result) resolve(result);
        else reject(new Error(`${question.method} failed: ${problem}`));
      };
      const timer = setTimeout(
        () => settle(undefined, "the client did not answer in 10 minutes."),
        ANSWER_TIMEOUT_MS,
      );
      this.#waiting.set(key, (reply) => settle(reply.result, String(reply.error?.message)));
      call.ended.then(() => settle(undefined, "the request ended first."));
      if (!call.link.send({ jsonrpc: "2.0", id, ...question })) {
        settle(undefined, "the request's Accept header must include text/event-stream.");
      }
    });
  }
}

/** The capabilities that the questions need and the client lacks, in the shape that a client declares them. */
export function missingCapabilities(declared: JsonObject, questions: [string, Question][]): JsonObject {
  const missing: JsonObject = {};
  for (const [, { method, params = {} }] of questions) {
    const name = method.slice(0, method.indexOf("/"));
    const own = asObject(declared[name]);
    let part: string | undefined;
    if (name === "sampling" && params.tools) part = "tools";
    // An empty elicitation capability means forms.
    if (name === "elicitation") part = params.mode === "url" ? "url" : own.url ? "form" : undefined;
    if (!isObject(declared[name]) || (part && !own[part])) missing[name] = part ? { [part]: {} } : {};
  }
  return missing;
}
