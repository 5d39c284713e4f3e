import { UserError } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { connect } from "../../mcp/client/connect.ts";
import type { Fetch } from "../../mcp/capture.ts";
import { ChatClient } from "./client.ts";
import { openModel } from "../../wires/client/model.ts";
import type { ChatTurn } from "./types.ts";
import type { ChatMessage } from "../../wires/client/types.ts";

/** The address of a lab that is reached through its handler. Nothing is ever sent to it. */
export const IN_PROCESS_URL = "http://localhost";

interface SendOptions {
  /** A lab's URL, a started lab, or a handler. By default a new in-process lab. */
  lab?: string | URL | { url: string } | Fetch;
  /** Any MCP endpoint, in place of the lab's. */
  mcp?: string | URL;
  /** For each MCP request. */
  headers?: HeadersInit;
  /** Sent as `_meta.trace_id`. */
  traceId?: string;
  /** For each answer. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface DirectOptions extends SendOptions {
  tool: string;
  arguments?: JsonObject;
}

export interface ChatOptions extends SendOptions {
  prompt: string;
  /** In place of the lab's: an OpenAI-compatible endpoint, or the whole URL of another API's requests. */
  model?: string | URL;
  modelName?: string;
  apiKey?: string;
  system?: string;
  /** auto, none, required, or a tool's name. */
  toolChoice?: string;
  stream?: boolean;
  /** The `messages` of the turn before. */
  history?: readonly ChatMessage[];
  chatId?: string;
}

type NewLab = () => Promise<Fetch & AsyncDisposable>;

const SEND_KEYS = ["lab", "mcp", "headers", "traceId", "timeoutMs", "signal"];
const CHAT_KEYS = ["model", "modelName", "apiKey", "system", "toolChoice", "stream", "history", "chatId"];

export async function sendChat(options: ChatOptions, newLab: NewLab): Promise<ChatTurn> {
  checkOptions(options, "prompt", CHAT_KEYS);
  const { prompt, system, toolChoice, stream, history, chatId, traceId, timeoutMs, signal, headers } =
    options;
  await using own = !options.lab && !(options.mcp && options.model) ? await newLab() : undefined;
  const server = placeOf(options.mcp, options.lab ?? own, "/mcp");
  const endpoint = placeOf(options.model, options.lab ?? own, "/v1");
  const { modelName: name, apiKey } = options;
  const model = await openModel({ ...endpoint, name, apiKey, timeoutMs }, { signal });
  const connecting = { fetch: server.fetch, headers, timeoutMs, signal };
  await using client = await ChatClient.connect(server, { ...connecting, chatId: chatId ?? mintId("chat_") });
  return await client.turn({ prompt, model, system, toolChoice, stream, history, traceId, signal });
}

export async function sendCall(options: DirectOptions, newLab: NewLab): Promise<JsonObject> {
  checkOptions(options, "tool", ["arguments"]);
  const { tool, traceId, timeoutMs, signal, headers } = options;
  await using own = !options.lab && !options.mcp ? await newLab() : undefined;
  const server = placeOf(options.mcp, options.lab ?? own, "/mcp");
  const connection = await connect(server, { fetch: server.fetch, headers, timeoutMs, signal });
  try {
    return await connection.callTool(tool, options.arguments, { source: "direct", trace_id: traceId });
  } finally {
    await connection.close();
  }
}

/** A misspelt option must not send the call to an in-process lab, where it would pass. */
function checkOptions(options: unknown, required: string, optional: string[]): void {
  const known = [required, ...optional, ...SEND_KEYS];
  const given = asObject(options);
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) {
    const hint = didYouMean(stray, known) || ` The options are ${known.join(", ")}.`;
    throw new UserError(`There is no option ${quote(stray)}.${hint}`);
  }
  const text = given[required];
  if (typeof text !== "string" || !text.trim()) throw new UserError(`Give the option ${required}, as text.`);
  const empty = ["lab", "mcp", "model"].find((key) => given[key] === "");
  if (empty) throw new UserError(`The option ${empty} is empty. Give a URL, or leave it out.`);
}

function placeOf(
  given: SendOptions["mcp"],
  lab: SendOptions["lab"],
  path: string,
): { url: URL; fetch?: Fetch } {
  if (given) return { url: httpUrl(given) };
  if (typeof lab === "function") return { url: new URL(path, IN_PROCESS_URL), fetch: lab };
  const url = httpUrl(asObject(lab).url ?? lab);
  url.pathname = url.pathname.replace(/(\/mcp|\/v1)?\/*$/, path);
  return { url };
}

function httpUrl(given: unknown): URL {
  const url = URL.parse(String(given));
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new UserError(`${quote(given)} is not an http:// or https:// URL.`);
}
