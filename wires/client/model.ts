import { type Advice, CHAT_ADVICE } from "../../base/advice.ts";
import { parseCaptured } from "../../base/captured.ts";
import { UserError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import type { Fetch } from "../../mcp/capture.ts";
import type { Wire } from "../wire.ts";
import { adviceOn, chooseWire } from "./apis.ts";
import { explainResponse, ModelError, statedError } from "./errors.ts";
import { checkKey, send, type SendOptions } from "./send.ts";
import type { ModelReply, ModelRequest, WireClient } from "./types.ts";
import { baseUrl, urlBelow } from "./url.ts";

export const DEFAULT_MODEL_TIMEOUT_MS = 120_000;

export interface EndpointOptions {
  /** With or without /v1, or the whole URL of a request. */
  url: string | URL;
  /** The API that it speaks. By default the one whose path `url` ends in, or Chat Completions. */
  wire?: Wire;
  /** Without it: the only model listed, or the plain mock model of a lab. */
  name?: string;
  apiKey?: string;
  fetch?: Fetch;
  /** For one attempt, up to the last byte of its reply. */
  timeoutMs?: number;
  /** How the hints of errors are worded. */
  advice?: Advice;
}

export type RequestOptions = Pick<SendOptions, "chatId" | "watcher" | "signal">;

/** One model behind an endpoint. */
export interface Model {
  readonly name: string;
  /** How messages name the endpoint. */
  readonly label: string;
  /** One attempt. Failures are `ModelError`. */
  complete(request: ModelRequest, options?: RequestOptions): Promise<ModelReply>;
}

/** `listing` is for the request that finds the model's name, which is made only where none is given. */
export async function openModel(options: EndpointOptions, listing: RequestOptions = {}): Promise<Model> {
  const { wire = chooseWire(undefined, options.url), apiKey, fetch, timeoutMs = DEFAULT_MODEL_TIMEOUT_MS } =
    options;
  const advice = adviceOn(wire, options.advice ?? CHAT_ADVICE);
  const base = baseUrl(options.url, advice);
  const label = base.origin + base.pathname.replace(/\/$/, "");
  checkKey(apiKey);
  const [client, address] = [await wire.client!(), wire.address!];

  /** `read` gives undefined for a body that is not of the expected kind. */
  async function exchange<T>(
    url: URL,
    body: string | undefined,
    request: RequestOptions,
    read: (text: string) => T | undefined,
  ): Promise<T> {
    const response = await send(url, address.headers(apiKey), body, { ...request, fetch, timeoutMs })
      .catch((error) => Promise.reject(error instanceof ModelError ? error.advise(advice) : error));
    const result = response.status < 300 && !statedError(response.text) ? read(response.text) : undefined;
    if (result === undefined) {
      throw explainResponse(url.origin + url.pathname, response, apiKey, wire.replySign).advise(advice);
    }
    return result;
  }

  const name = options.name ?? nameIn(options.url, wire) ?? await defaultName(
    label,
    async ({ path, read }) =>
      await exchange(urlBelow(base, path), undefined, listing, (text) => read(asObject(parseCaptured(text)))),
    client.models,
    advice,
  );
  return {
    name,
    label,
    complete(request, options = {}): Promise<ModelReply> {
      const body = client.encodeRequest(request, name);
      // A suite's params may turn streaming on or off.
      const stream = (body.stream ?? request.params?.stream ?? request.stream) === true;
      const url = urlBelow(base, (path) => address.path(path, { model: name, stream }));
      return exchange(url, JSON.stringify(body), options, (text) => client.readReply(text, stream));
    },
  };
}

/** Some APIs name the model in the URL of a request. */
export function nameIn(url: string | URL, wire: Wire): string | undefined {
  return wire.decodeRequest({}, { method: "POST", url: String(url), headers: {} }).model || undefined;
}

type ModelList = NonNullable<WireClient["models"]>;

async function defaultName(
  label: string,
  fetchList: (list: ModelList) => Promise<NonNullable<ReturnType<ModelList["read"]>>>,
  list: ModelList | undefined,
  { nameFlag, skipList }: Advice,
): Promise<string> {
  if (!list) throw new UserError(`Name a model of ${label} with ${nameFlag}.`);
  const listed = await fetchList(list).catch((error) => {
    if (!(error instanceof ModelError) || !["refused", "reply"].includes(error.kind)) throw error;
    error.message += skipList;
    throw error;
  });
  // A lab lists its plain model first, and may have been told to call it something else.
  const own = listed.find(({ name }) => name === "lab-model") ?? listed.find(({ mock }) => mock);
  const names = (own ? [own] : listed).flatMap(({ name }) => name || []);
  if (names.length === 1) return names[0]!;
  if (names.length === 0) {
    throw new UserError(`${label} lists no model. Load one, or name one with ${nameFlag}.`);
  }
  const all = oneLine(names.join(", "), 2000);
  throw new UserError(`${label} lists ${names.length} models. Choose one with ${nameFlag}: ${all}`);
}
