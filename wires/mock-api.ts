import type { JsonObject } from "../base/json.ts";
import type { ApiError } from "./api-error.ts";
import type { Draft } from "./draft.ts";
import type { Round } from "./round.ts";

/** The server side of one API. It checks a request as the provider would, asks the brain, and renders the reply. */
export interface MockApi {
  routes: ApiRoute[];
  /** Its paths, for someone who asked for another. */
  summary: string;
  renderError(error: ApiError): ApiResponse;
}

export interface ApiRoute {
  method: string;
  /** Below the scope. Its groups are the request's `params`. */
  path: RegExp;
  /** Throws an `ApiError` to refuse. */
  serve(request: ApiRequest, brain: Brain): ApiResponse | Promise<ApiResponse>;
}

export interface ApiRequest {
  url: string;
  headers: Headers;
  params: string[];
  /** The parsed JSON of a POST. */
  body: unknown;
}

export interface ApiResponse {
  status?: number;
  /** By default those of JSON, or of server-sent events. */
  headers?: Record<string, string>;
  /** One document, the pieces of a stream, or a binary event stream. */
  body: string | string[] | Uint8Array;
}

/** The mock model, which is the same behind every API. */
export interface Brain {
  /** It replays a recording, whose endpoint took these requests. The provider's rules for them are then not applied. */
  replays?: boolean;
  /** The plain model comes first, since clients take the first as their default. */
  list(): ListedModel[];
  /** With the name of its quirk. Throws where that is misspelt, or cannot show on this API. */
  find(name: string): ListedModel & { quirk?: string };
  /** Throws where a quirk refuses the request. */
  reply(round: Round, options: ReplyOptions): Draft | Promise<Draft>;
  /** What an API stores between requests, for this scope and across instances. */
  recall<Value>(key: string): Promise<Value | undefined>;
  remember(key: string, value: unknown): Promise<void>;
}

/** A way in which real back ends go wrong. */
export interface QuirkEntry {
  name: string;
  description: string;
  /** The stage of a turn that it breaks, in a client that does not cope with it. */
  stage:
    | "connect"
    | "offer"
    | "choose"
    | "emit"
    | "arguments"
    | "dispatch"
    | "execute"
    | "deliver"
    | "answer";
  /** What a request must have for it to show. Without that, the model behaves. */
  needs?: string[];
}

export interface ListedModel {
  id: string;
  description?: string;
  /** The stage of a turn that its quirk breaks. */
  stage?: string;
}

export interface ReplyOptions {
  /** Whether one reply may hold several calls. True by default. */
  parallel?: boolean;
  /** The text must be JSON: valid by this schema, or any object where that is absent. */
  json?: { schema?: JsonObject };
  stops?: string[];
  maxTokens?: number;
  /** Of the offered tools, only these may be called. */
  allowed?: (string | undefined)[];
}
