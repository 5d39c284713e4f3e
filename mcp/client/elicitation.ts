import {
  Client,
  type ClientOptions,
  type ElicitResult,
  type Implementation,
} from "@modelcontextprotocol/client";
import { asObject, type JsonObject } from "../../base/json.ts";

/** Has the user fill in a server's form. A field that the answer leaves out gets its default. */
export type Elicit = (form: JsonObject) => Promise<ElicitResult>;

/** A server that asks on and on gets its last question shown as the result. */
const MAX_ROUNDS = 10;

/** With `elicit`, it declares elicitation, and answers the requests of a server that has a session. */
export function clientWith(elicit: Elicit | undefined, info: Implementation, options: ClientOptions): Client {
  const client = new Client(info, options);
  if (!elicit) return client;
  client.registerCapabilities({ elicitation: { form: {} } });
  client.setRequestHandler("elicitation/create", ({ params }) => answer(elicit, params));
  return client;
}

/** In the stateless revision, repeats a request with the answers for as long as it asks only for forms. */
export async function withAnswers(
  elicit: Elicit | undefined,
  send: (answers?: JsonObject) => Promise<unknown>,
): Promise<unknown> {
  let result = await send();
  for (let round = 0; elicit && round < MAX_ROUNDS; round++) {
    const { resultType, inputRequests, requestState } = asObject(result);
    const requests = Object.entries(asObject(inputRequests));
    if (resultType !== "input_required" || !requests.length || !requests.every(([, one]) => isForm(one))) {
      break;
    }
    const answers = [];
    for (const [key, request] of requests) {
      answers.push([key, await answer(elicit, asObject(request).params)]);
    }
    result = await send({ inputResponses: Object.fromEntries(answers), requestState });
  }
  return result;
}

function isForm(request: unknown): boolean {
  const { method, params } = asObject(request);
  return method === "elicitation/create" && (asObject(params).mode ?? "form") === "form";
}

async function answer(elicit: Elicit, params: unknown): Promise<ElicitResult> {
  const form = asObject(params);
  const given = await elicit(form);
  if (given.action !== "accept") return given;
  const defaults = Object.entries(asObject(asObject(form.requestedSchema).properties))
    .flatMap(([key, field]) => asObject(field).default === undefined ? [] : [[key, asObject(field).default]]);
  return { action: "accept", content: { ...Object.fromEntries(defaults), ...given.content } };
}
