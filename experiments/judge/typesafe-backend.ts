import {
  APIConnectionError,
  APIError,
  APITimeoutError,
  type SystemOneRequest,
  TypeSafeClient,
} from "@typesafe-ai/sdk";
import { withoutKey } from "../../base/credentials.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { isObject, valueAt } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";
import { networkFault } from "../../mcp/client/http-faults.ts";
import { ModelError } from "../../wires/client/errors.ts";
import { BodyError, fetchWhole } from "../../wires/client/fetch-whole.ts";
import { DEFAULT_JUDGE_MODEL } from "../../mock/judge/request.ts";
import { capturing } from "../../mcp/capture.ts";
import type { Backend } from "./backend.ts";
import { parseAnswer } from "./model-backend.ts";

export interface TypeSafeOptions {
  /** With or without /v1/systemone. It has no default, so that no key or state leaves by a slip. */
  url: string;
  /** A lab needs none. */
  apiKey?: string;
  model?: string;
  timeoutMs: number;
}

/** TypeSafe's API through the official SDK, with its retries. No setting is left to the SDK's variables. */
export function typeSafeBackend(options: TypeSafeOptions): Backend {
  const { apiKey = "none", model = DEFAULT_JUDGE_MODEL, timeoutMs: timeout } = options;
  const baseURL = rootOf(options.url);
  const label = `${baseURL}/v1/systemone`;
  if (/[^ -~]/.test(apiKey)) throw new UserError("The API key holds a character that a header cannot carry.");
  return {
    name: "typesafe",
    model,
    async answer({ name, state, question }, watcher): Promise<unknown> {
      const send = capturing(watcher, { wire: "model" });
      const client = new TypeSafeClient({
        apiKey,
        baseURL,
        timeout,
        defaultModel: model,
        logLevel: "off",
        // The trace keeps the request as text.
        compression: false,
        async fetch(target, init): Promise<Response> {
          const whole = await fetchWhole(send, new Request(target, { ...init, redirect: "manual" }));
          return new Response(whole.text || null, whole);
        },
      });
      const request = { state, questions: { [name]: question } } as SystemOneRequest;
      const response = await client.systemOne(request).asResponse().catch((error) => {
        throw explain(error, label, options.apiKey);
      });
      const text = await response.text();
      const answers = valueAt(parseAnswer(text), ["answers"]);
      if (isObject(answers)) return valueAt(answers, [name]);
      // A web page or a torn body says nothing of the judge, so it must not count as a wrong answer.
      const said = quote(oneLine(withoutKey(text, options.apiKey), 200), 300);
      throw new ModelError("reply", `${label} answered ${said}, which has no "answers". Check --typesafe.`);
    },
  };
}

function rootOf(given: string): string {
  const url = URL.parse(given.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new UserError(
      "--typesafe takes an http:// or https:// URL with no login or query, such as http://127.0.0.1:8000.",
    );
  }
  return url.origin + url.pathname.replace(/(\/v1(\/systemone)?)?\/*$/, "");
}

function explain(error: unknown, label: string, apiKey?: string): unknown {
  if (error instanceof APITimeoutError) {
    const limit = `${error.timeoutMs / 1000} s`;
    return new ModelError("timeout", `${label} did not answer within ${limit}. Allow more with --timeout.`);
  }
  if (error instanceof APIConnectionError) {
    return error.cause instanceof BodyError
      ? new ModelError("reply", `${label} ${error.cause.message}.`)
      : new ModelError("unreachable", networkFault(label, error.cause ?? error).message);
  }
  if (!(error instanceof APIError)) return error;
  const said = withoutKey(reasonOf(error), apiKey);
  const advice =
    { 401: " Check TYPESAFE_API_KEY.", 404: " Check --typesafe and --model-name." }[error.status];
  return new ModelError(
    "refused",
    `${label} answered ${quote(oneLine(said, 500), 600)}.${advice ?? ""}`,
    error.status,
  );
}
