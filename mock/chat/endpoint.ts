import type OpenAI from "openai";
import { UserError } from "../../base/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import type { Watcher } from "../../mcp/exchange.ts";
import { capturing, type Fetch } from "../../trace/capture.ts";
import { explainFailure, ModelError } from "./endpoint-faults.ts";
import { fetchUnpooled } from "./fetch-unpooled.ts";
import { fetchWhole, type WholeResponse } from "./fetch-whole.ts";
import { joinChunks, type ModelReply, readCompletion } from "./reply.ts";

export const DEFAULT_MODEL_TIMEOUT_MS = 120_000;

export interface EndpointOptions {
  /** With or without /v1, or the whole URL of /chat/completions. */
  url: string | URL;
  /** Without it: the only model listed, or the plain mock model of a lab. */
  name?: string;
  apiKey?: string;
  fetch?: Fetch;
  /** For one attempt, up to the last byte of its reply. */
  timeoutMs?: number;
  /** Further attempts after a 408, 409, 429, 5xx or network failure. They wait for Retry-After. */
  retries?: number;
}

export interface RequestOptions {
  chatId?: string;
  /** Hears of every attempt. */
  watcher?: Watcher;
  signal?: AbortSignal;
}

/** One model behind an OpenAI-compatible endpoint. */
export interface Model {
  readonly name: string;
  /** How messages name the endpoint. */
  readonly label: string;
  /** Sends a request body as it is, but for `model`. Failures are `ModelError`. */
  complete(body: JsonObject, options?: RequestOptions): Promise<ModelReply>;
}

type Endpoint = Omit<EndpointOptions, "url"> & { url: URL; label: string; timeoutMs: number };

/** `listing` is for the request that finds the model's name, which is made only where none is given. */
export async function openModel(options: EndpointOptions, listing: RequestOptions = {}): Promise<Model> {
  const url = baseUrl(options.url);
  const label = url.origin + url.pathname.replace(/\/$/, "");
  const endpoint = { ...options, url, label, timeoutMs: options.timeoutMs ?? DEFAULT_MODEL_TIMEOUT_MS };
  if (/[^ -~]/.test(options.apiKey ?? "")) {
    throw new UserError("The API key holds a line break or another character that a header cannot carry.");
  }
  const name = options.name ?? await defaultName(endpoint, listing);
  return {
    name,
    label,
    complete: (body, request = {}) =>
      ask(endpoint, "/chat/completions", request, async (sdk, signal) => {
        const params = { ...body, model: name } as OpenAI.ChatCompletionCreateParams;
        const reply = await sdk.chat.completions.create(params, { signal });
        return body.stream ? await joinChunks(reply as AsyncIterable<unknown>) : readCompletion(reply);
      }),
  };
}

/** What /models and /chat/completions are appended to. A path that names no version gets /v1. */
export function baseUrl(given: string | URL): URL {
  const text = String(given).trim();
  const url = URL.parse(text);
  if (url?.username || url?.password) {
    throw new UserError("The model's URL holds a login. Leave it out, and give a key with --api-key-env.");
  }
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(
      `${quote(text)} is not an http:// or https:// URL. --model takes an endpoint, such as ` +
        "http://127.0.0.1:11434/v1, and --model-name the name of a model.",
    );
  }
  const path = url.pathname.replace(/\/+$/, "");
  const base = path.replace(/\/(chat\/completions|models)$/, "");
  url.pathname = base !== path || /\/v\d\w*(\/|$)/.test(path) ? base : `${path}/v1`;
  return url;
}

async function defaultName(endpoint: Endpoint, request: RequestOptions): Promise<string> {
  const listed = await ask(endpoint, "/models", request, async (sdk, signal) => {
    const { data } = asObject(await sdk.get("/models", { signal }));
    return data === null || Array.isArray(data) ? asArray(data).map(asObject) : undefined;
  }).catch((error) => {
    if (!(error instanceof ModelError) || !["refused", "reply"].includes(error.kind)) throw error;
    throw new ModelError(error.kind, `${error.message} With --model-name no list is needed.`, error.status);
  });
  // A lab lists its plain model first, and may have been told to call it something else.
  const own = listed.find((model) => model.id === "lab-model") ??
    listed.find((model) => model.owned_by === NAME);
  const names = (own ? [own] : listed).flatMap((model) => asString(model.id) || []);
  if (names.length === 1) return names[0]!;
  if (names.length === 0) {
    throw new UserError(`${endpoint.label} lists no model. Load one, or name one with --model-name.`);
  }
  const all = oneLine(names.join(", "), 2000);
  throw new UserError(`${endpoint.label} lists ${names.length} models. Choose one with --model-name: ${all}`);
}

/** `work` gives undefined for a reply that is not of the expected kind. */
async function ask<T>(
  endpoint: Endpoint,
  path: string,
  { chatId, watcher, signal }: RequestOptions,
  work: (sdk: OpenAI, signal: AbortSignal) => Promise<T | undefined>,
): Promise<T> {
  const { default: Sdk } = await import("openai");
  const { url, label, apiKey, timeoutMs, retries = 0, fetch: plain = fetchUnpooled } = endpoint;
  const send = watcher ? capturing(watcher, { wire: "model" }, plain) : plain;
  let last: WholeResponse | undefined;
  const sdk = new Sdk({
    ...NOTHING_FROM_THE_ENVIRONMENT,
    baseURL: label,
    timeout: Math.ceil(timeoutMs),
    maxRetries: retries,
    async fetch(target, init): Promise<Response> {
      // The SDK's headers are replaced, since no option keeps OPENAI_CUSTOM_HEADERS out of them.
      const headers = new Headers({ accept: "application/json", "user-agent": `${NAME}/${VERSION}` });
      if (init?.body) headers.set("content-type", "application/json");
      if (apiKey) headers.set("authorization", `Bearer ${apiKey}`);
      if (chatId) headers.set("x-chat-id", chatId);
      last = undefined;
      last = await fetchWhole(
        send,
        new Request(target + url.search, { ...init, headers, redirect: "manual" }),
      );
      return new Response(last.text || null, last);
    },
  });
  // Through a signal that outlives it, the SDK would keep every request in memory.
  const own = new AbortController();
  const abort = (): void => own.abort();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", abort);
  let error: unknown;
  try {
    const result = await work(sdk, own.signal);
    if (result !== undefined) return result;
  } catch (thrown) {
    error = thrown;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
  signal?.throwIfAborted();
  const timedOut = error instanceof Sdk.APIConnectionTimeoutError;
  throw explainFailure({ label: label + path, apiKey, timeoutMs, timedOut, error, response: last });
}

/** The SDK looks up a variable for each of these that is left out. It needs a key, but this one is never sent. */
const NOTHING_FROM_THE_ENVIRONMENT = {
  apiKey: "unused",
  adminAPIKey: null,
  organization: null,
  project: null,
  webhookSecret: null,
  logLevel: "off",
} as const;
