import { LRUCache } from "lru-cache";
import { UserError } from "../../base/errors.ts";
import { asString } from "../../base/json.ts";
import { dot, type EmbeddingModel } from "../../wires/client/embeddings.ts";
import { ModelError } from "../../wires/client/errors.ts";
import type { Searchable } from "./rank.ts";
import { splitNames } from "./words.ts";

/** The most that Text Embeddings Inference takes by default. */
const BATCH = 32;
/** A token has at least one byte, so this fits the 512 tokens past which llama.cpp refuses a whole batch. */
const MAX_TEXT_BYTES = 500;
const MAX_CACHE_BYTES = 256 * 2 ** 20;
const REST_AFTER_TIMEOUT_MS = 60_000;

export interface VectorCache {
  get(text: string): Float32Array | undefined;
  set(text: string, vector: Float32Array): unknown;
  clear(): void;
}

/** Says how near each tool is to a query in meaning. A tool's text is embedded once, whichever catalog it is in. */
export class Meaning {
  #filling: Promise<unknown> = Promise.resolve();
  #resting?: { until: number; error: ModelError };
  readonly #texts = new WeakMap<readonly Searchable[], string[]>();

  constructor(
    private readonly model: Pick<EmbeddingModel, "embed">,
    private readonly cache: VectorCache = new LRUCache<string, Float32Array>({
      maxSize: MAX_CACHE_BYTES,
      sizeCalculation: (vector) => vector.byteLength,
    }),
  ) {}

  /** The cosine of each tool. Throws a `UserError` where the endpoint fails. */
  async similarities(query: string, tools: readonly Searchable[]): Promise<number[]> {
    const [wanted] = await this.#embed([head(query)]);
    const vectors = await this.vectors(tools);
    if (vectors.every(({ length }) => length === wanted!.length)) {
      return vectors.map((one) => dot(one, wanted!));
    }
    this.cache.clear();
    throw new UserError("The embeddings differ in length, as they do when the model has been changed.");
  }

  /** One at a time, so that searches that come together do not each embed the catalog. */
  vectors(tools: readonly Searchable[]): Promise<Float32Array[]> {
    if (!this.#texts.has(tools)) this.#texts.set(tools, tools.map(textOf));
    const filled = this.#filling.then(() => this.#fill(this.#texts.get(tools)!));
    this.#filling = filled.catch(() => {});
    return filled;
  }

  async #fill(texts: string[]): Promise<Float32Array[]> {
    const known = new Map(texts.map((text) => [text, this.cache.get(text)]));
    const missing = [...known.keys()].filter((text) => !known.get(text));
    for (let start = 0; start < missing.length; start += BATCH) {
      const batch = missing.slice(start, start + BATCH);
      for (const [at, vector] of (await this.#embed(batch)).entries()) {
        known.set(batch[at]!, vector);
        this.cache.set(batch[at]!, vector);
      }
    }
    return texts.map((text) => known.get(text)!);
  }

  /** An endpoint that hangs would otherwise hold up every search. */
  async #embed(texts: string[]): Promise<Float32Array[]> {
    if (this.#resting && Date.now() < this.#resting.until) throw this.#resting.error;
    try {
      return await this.model.embed(texts);
    } catch (error) {
      if (error instanceof ModelError && error.kind === "timeout") {
        this.#resting = { until: Date.now() + REST_AFTER_TIMEOUT_MS, error };
      }
      throw error;
    }
  }
}

function textOf({ name, title, description }: Searchable): string {
  const words = splitNames(name).replace(/[_.-]+/g, " ");
  return head(`${words}: ${asString(description) ?? asString(title) ?? ""}`);
}

function head(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES)).read);
}
