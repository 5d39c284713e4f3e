import { type Advice, CHAT_ADVICE } from "../../base/advice.ts";
import { parseCaptured } from "../../base/captured.ts";
import { UserError } from "../../base/errors.ts";
import { asArray, asObject, spelled } from "../../base/json.ts";
import { plural, quote } from "../../base/text.ts";
import type { Fetch } from "../../mcp/capture.ts";
import { explainResponse, ModelError, statedError } from "./errors.ts";
import { openModel } from "./model.ts";
import { checkKey, send } from "./send.ts";
import { baseUrl, urlBelow } from "./url.ts";

/** Long enough for a local server to load its model. */
const TIMEOUT_MS = 30_000;

export interface EmbeddingsOptions {
  /** An OpenAI-compatible endpoint: with or without /v1, or the whole URL of a request. */
  url: string;
  /** Without it, the only model listed. */
  name?: string;
  apiKey?: string;
  /** What the user calls `name`. */
  nameFlag?: string;
  fetch?: Fetch;
  timeoutMs?: number;
}

/** One embedding model behind an endpoint. Nothing is sent until it is used, and each failure is a `UserError`. */
export class EmbeddingModel {
  readonly #base: URL;
  readonly #advice: Advice;
  #name?: string;

  constructor(private readonly options: EmbeddingsOptions) {
    const url = URL.parse(options.url.trim());
    if (url?.username || url?.password) {
      throw new UserError("The URL for embeddings holds a login. Leave it out, and set OPENAI_API_KEY.");
    }
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new UserError(
        `Embeddings need an endpoint, such as http://127.0.0.1:11434/v1, and ${quote(options.url)} is none.`,
      );
    }
    checkKey(options.apiKey);
    const base = url.pathname.replace(/\/embeddings\/*$/, "");
    this.#base = base === url.pathname ? baseUrl(url) : Object.assign(url, { pathname: base });
    this.#advice = adviceOn(options.nameFlag ?? "--embeddings-model");
    this.#name = options.name;
  }

  get url(): string {
    return urlBelow(this.#base, (base) => `${base}/embeddings`).href;
  }

  async name(): Promise<string> {
    const { apiKey, fetch, timeoutMs = TIMEOUT_MS } = this.options;
    const listing = { url: this.#base, apiKey, fetch, timeoutMs, advice: this.#advice };
    return this.#name ??= (await openModel(listing)).name;
  }

  /** One request. The vectors have length 1, so that their product is their cosine. */
  async embed(input: string[]): Promise<Float32Array[]> {
    const { apiKey, fetch, timeoutMs = TIMEOUT_MS } = this.options;
    const url = new URL(this.url);
    const label = url.origin + url.pathname;
    const body = JSON.stringify({ model: await this.name(), input });
    const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    const response = await send(url, headers, body, { fetch, timeoutMs })
      .catch((error) => Promise.reject(error instanceof ModelError ? error.advise(this.#advice) : error));
    const { data } = asObject(parseCaptured(response.text));
    if (response.status >= 300 || !Array.isArray(data) || statedError(response.text)) {
      throw explainResponse(label, response, apiKey).advise(this.#advice);
    }
    const vectors = data.map(asObject).toSorted((a, b) =>
      Number(spelled(a.index ?? 0)) - Number(spelled(b.index ?? 0))
    )
      .flatMap(({ embedding }) => unitVector(asArray(embedding)) ?? []);
    if (vectors.length === input.length) return vectors;
    const counts = `${plural(vectors.length, "usable vector")} for ${plural(input.length, "text")}`;
    throw new ModelError("reply", `${label} answered with ${counts}.`);
  }
}

function unitVector(numbers: unknown[]): Float32Array | undefined {
  if (numbers.length === 0 || !numbers.every((value) => Number.isFinite(value))) return undefined;
  const vector = Float32Array.from(numbers as number[]);
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}

function adviceOn(nameFlag: string): Advice {
  const checkPath = "Check that the URL is an OpenAI-compatible endpoint that serves embeddings.";
  return {
    ...CHAT_ADVICE,
    moreTime: "",
    checkKey: "Check the key, which is read from OPENAI_API_KEY by default.",
    checkName: `Check ${nameFlag}, and the path in the URL.`,
    checkPath,
    checkApi: checkPath,
    keepRequest: "Check that the model is one that makes embeddings.",
    skipList: ` With ${nameFlag} no list is needed.`,
    nameFlag,
  };
}
