import type { JsonObject } from "../base/json.ts";
import type { Frame, WireRequest, WireResponse } from "../mcp/exchange.ts";
import type { WireClient } from "./client/types.ts";
import type { MockApi, QuirkEntry } from "./mock-api.ts";
import type { Provider } from "./providers/providers.ts";
import type { ReplyReader } from "./reply-parts.ts";
import type { OfferedTool, Round, SocketRound } from "./round.ts";

/** All that the lab knows of one model API over HTTP. `wires.ts` lists them, and no code outside its folder names one. */
export interface Wire {
  /** The `event` of its rows. */
  name: string;
  /** What people call it. */
  title: string;
  /** Whose rules for tools hold, unless the model's name says otherwise. */
  provider: Provider;
  /** Its names in OpenTelemetry's GenAI conventions, where they are not `provider` and `chat`. */
  genAi?: { provider: string; operation?: string };
  /** The end of the path of a request for a reply. */
  path: RegExp;
  /** The end of the path of a GET that fetches a `queued` reply. Its group is the id of the reply. */
  fetchPath?: RegExp;
  /** Behind any other path: what the start of a reply shows, and failing that whether the request has its shape. */
  replySign: RegExp;
  /** What the start of a reply shows where the request asked for none, and so is no round. */
  noRoundSign?: RegExp;
  hasShape(body: JsonObject, request: WireRequest): boolean;
  /** The round that a request opens, with no reply. It takes any body, however malformed. */
  decodeRequest(body: JsonObject, request: WireRequest): Round;
  readReply: ReplyReader;
  /** Where a request may leave history with the provider that `Round.continues` does not lead to. */
  storedHistory?(): StoredHistory;
  /** A result need not name its call by id. */
  resultsWithoutIds?: true;
  /** A call that has no arguments may stream no text at all for them. */
  emptyArguments?: true;
  /** A copy of a request in which every word and medium of the user has gone through `change`. */
  mapUserText(body: JsonObject, change: TextChange): JsonObject;
  /** In a row's JSON, what stands just before the base64 of a medium in the request, of which no decoder reads more. */
  beforeMedia?: RegExp;
  edits: RequestEdits;
  /** Absent where the lab cannot send to it. */
  address?: WireAddress;
  /** The lab as a chat client of this API. */
  client?(): Promise<WireClient>;
  /** Its name for `--api`, where it has a client. */
  flag?: string;
  /** How the provider's SDK is pointed at a lab or a tap: the variable that it reads, and what it wants after the origin. */
  sdk: { variable: string; path: string; keyVariable?: string };
  /** The key in a request, where the API does not carry it as a bearer token. */
  keyIn?(headers: Headers, url: string): string | undefined;
  /** The mock model behind this API. */
  mock?: {
    serves(path: string, headers: Headers, url: string): boolean;
    /** Where the lab's pages have the same path: whether this request is the API's. */
    claims?(request: Request, path: string): Promise<boolean>;
    load(): Promise<MockApi>;
    /** Failures that only this API has. Its mock does the damage, where `Brain.find` names one. */
    quirks?: QuirkEntry[];
    /** The general quirks that this API cannot express. */
    lacks?: string[];
  };
}

/** A model API over a WebSocket, where a round spans many messages. */
export interface SocketWire {
  name: string;
  title: string;
  provider: Provider;
  recognises(request: WireRequest | undefined, frames: Pick<Frame, "text">[]): boolean;
  /** Reads one socket, from its first message on. */
  decoder(url: string | undefined): SocketDecoder;
  mapUserText(event: JsonObject, change: TextChange): JsonObject;
  /** Why a round cannot be sent again, and what to try instead. */
  noRetest: string;
}

export interface SocketDecoder {
  /** The rounds that a message completes. */
  feed(frame: Frame, at: number): SocketRound[];
  /** What is still open. */
  end(): SocketRound[];
}

/** Takes a capture's exchanges in order, and gives each request with its whole history. */
export type StoredHistory = (request: WireRequest, response?: WireResponse) => WireRequest;

export type TextChange = (text: string) => string;

/** Changes to a captured request that leave the rest of it as the client wrote it. */
export interface RequestEdits {
  withTarget(body: JsonObject, target: RequestTarget): JsonObject;
  /** Replaces each function's definition. Undefined takes the function out. */
  mapTools(body: JsonObject, change: (tool: OfferedTool) => OfferedTool | undefined): JsonObject;
  /** Demands some call. Absent where the API cannot. */
  forceCall?(body: JsonObject): EditedRequest;
  withoutSystemPrompt(body: JsonObject): JsonObject;
  /** Takes out what would make the provider run a tool, and names it. */
  withoutHostedTools(body: JsonObject): { body: JsonObject; omitted: string[] };
  /** Why sending the request again would do harm, if it would. */
  unrepeatable?(body: JsonObject): string | undefined;
}

/** The changed request and what was done to it, or why the change does not apply. */
export interface EditedRequest {
  body?: JsonObject;
  detail: string;
}

/** Some APIs take these in the body, and others in the URL. */
export interface RequestTarget {
  model?: string;
  stream: boolean;
}

/** Where a request goes, and how it carries a key. */
export interface WireAddress {
  /** What `path` appends, to take it off a URL that a user pasted whole. */
  suffix: RegExp;
  /** From the endpoint's base, which ends in its version. */
  path(base: string, target: RequestTarget): string;
  /** `captured` are the headers of a request that is sent again. */
  headers(key: string | undefined, captured?: Record<string, string>): Record<string, string>;
  /** Where the provider's own SDK reads the key. */
  keyVariable: string;
  /** Read where that is unset, for a server that takes one key on several APIs. */
  fallbackVariable?: string;
}
