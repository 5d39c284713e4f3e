import { UserError } from "../../../base/errors.ts";
import { asArray, asObject, asString, tryParse } from "../../../base/json.ts";
import { oneLine } from "../../../base/text.ts";
import { baseUrl, DEFAULT_MODEL_TIMEOUT_MS, type Model, openModel } from "../../chat/endpoint.ts";
import { explainFailure, ModelError } from "../../chat/endpoint-faults.ts";
import { fetchWhole, type WholeResponse } from "../../chat/fetch-whole.ts";

export interface LlmEndpoint {
  /** An OpenAI-compatible endpoint, or one that ends in /messages for Anthropic's API. Default: Anthropic. */
  url?: string;
  name?: string;
  apiKey?: string;
}

export interface Line {
  role: "user" | "assistant";
  content: string;
}

/** Gives the text of the model's reply. Failures are `UserError`. */
export type Ask = (system: string, messages: Line[], signal: AbortSignal) => Promise<string>;

const ANTHROPIC_URL = "https://api.anthropic.com/v1/messages";
const ANTHROPIC_MODEL = "claude-haiku-4-5-20251001";
const MAX_TOKENS = 4096;

export function speaksAnthropic(url: string | undefined): boolean {
  return url === undefined || /\/messages\/?$/.test(URL.parse(url)?.pathname ?? "");
}

/** Refuses bad settings at once, but sends nothing before the first call. */
export function askerFor(endpoint: LlmEndpoint): Ask {
  if (endpoint.url === undefined && !endpoint.apiKey) {
    throw new UserError(
      "The llm strategy needs a model. Give --model URL for an OpenAI-compatible endpoint, or set ANTHROPIC_API_KEY.",
    );
  }
  if (/[^ -~]/.test(endpoint.apiKey ?? "")) {
    throw new UserError("The API key holds a line break or another character that a header cannot carry.");
  }
  const url = endpoint.url ?? ANTHROPIC_URL;
  try {
    baseUrl(url);
  } catch (error) {
    throw forServe(error as UserError);
  }
  return speaksAnthropic(url) ? anthropic(new URL(url), endpoint) : openAiStyle({ ...endpoint, url });
}

function openAiStyle(endpoint: LlmEndpoint & { url: string }): Ask {
  let model: Model | undefined;
  return async (system, messages, signal) => {
    try {
      model ??= await openModel(endpoint, { signal });
      const body = { messages: [{ role: "system", content: system }, ...messages] };
      const { text, refusal } = await model.complete(body, { signal });
      return text || refusal;
    } catch (error) {
      throw error instanceof UserError ? forServe(error) : error;
    }
  };
}

function anthropic(url: URL, { name = ANTHROPIC_MODEL, apiKey }: LlmEndpoint): Ask {
  const label = url.origin + url.pathname;
  const headers = {
    "content-type": "application/json",
    "anthropic-version": "2023-06-01",
    ...apiKey && { "x-api-key": apiKey },
  };
  return async (system, messages, cancelled) => {
    const timeoutMs = DEFAULT_MODEL_TIMEOUT_MS;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    const signal = AbortSignal.any([cancelled, deadline.signal]);
    const body = JSON.stringify({ model: name, max_tokens: MAX_TOKENS, system, messages });
    let response: WholeResponse | undefined;
    let error: unknown;
    try {
      // A redirect would take the key to another host.
      response = await fetchWhole(
        fetch,
        new Request(url, { method: "POST", headers, body, signal, redirect: "manual" }),
      );
    } catch (cause) {
      error = { cause };
    } finally {
      clearTimeout(timer);
    }
    const { content, stop_reason: stop } = asObject(response?.status === 200 && tryParse(response.text));
    if (stop === "max_tokens") {
      throw new ModelError(
        "reply",
        `${oneLine(name, 200)} was cut off at the limit of ${MAX_TOKENS} tokens.`,
      );
    }
    if (content) return asArray(content).map((block) => asString(asObject(block).text) ?? "").join("");
    throw forServe(
      explainFailure({ label, apiKey, timeoutMs, timedOut: deadline.signal.aborted, error, response }),
    );
  };
}

/** The shared messages advise the flags of `chat`, some of which `serve` lacks or uses for the mock model. */
function forServe({ message }: UserError): UserError {
  return new UserError(
    message.replaceAll("--model-name", "--llm-model")
      .replace(/, or allow more time with --timeout| --log FILE keeps the request that it refused\./, "")
      .replace(
        "(OPENAI_API_KEY by default)",
        "(by default OPENAI_API_KEY, or ANTHROPIC_API_KEY for Anthropic's API)",
      ),
  );
}
