import type { StandardSchemaV1, Tool } from "@modelcontextprotocol/client";
import { secretsInRequest, withoutEchoes } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, asString, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { isStateless, META } from "../revisions.ts";
import type { Connection, ConnectOptions, Target } from "./connection.ts";
import { type Elicit, withAnswers } from "./elicitation.ts";
import { ConnectionError } from "./errors.ts";
import { refuseInvalidHeaders } from "./invalid-headers.ts";
import { negotiate } from "./negotiate.ts";
import { opener } from "./opener.ts";
import { type Listing, type ListName, readPages } from "./pages.ts";
import { explain, unseal } from "./sealed.ts";
import { AwaitedTasks } from "../tasks/client.ts";
import { handleIn, taskSupportOf } from "../tasks/protocol.ts";

export const DEFAULT_TIMEOUT_MS = 30_000;

const ANY_RESULT: StandardSchemaV1 = {
  "~standard": { version: 1, vendor: "lab", validate: (value) => ({ value }) },
};

/** The options with the target's own headers, where they have none of the same name. */
export function withHeadersOf<Options extends ConnectOptions>(target: Target, options: Options): Options {
  if (!("url" in target && target.headers)) return options;
  const headers = new Headers(target.headers);
  new Headers(options.headers).forEach((value, name) => headers.set(name, value));
  return { ...options, headers };
}

export async function connect(target: Target, options: ConnectOptions = {}): Promise<Connection> {
  try {
    return await connectAsGiven(target, options);
  } catch (error) {
    const isOld = error instanceof ConnectionError && error.kind === "old_transport";
    if (!isOld || !("url" in target) || target.transport) throw error;
    return await connectAsGiven({ ...target, transport: "sse" }, options);
  }
}

async function connectAsGiven(target: Target, options: ConnectOptions): Promise<Connection> {
  const transport = "url" in target ? target.transport : undefined;
  options = withHeadersOf(target, options);
  const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options;
  const elicit: Elicit | undefined = options.elicit &&
    ((form) => Promise.race([closed.promise, options.elicit!(form)]));
  signal?.throwIfAborted();
  const open = opener(target, options);
  let link = open();
  let closing: Promise<void> | undefined;
  const closed = Promise.withResolvers<never>();
  let tasks: AwaitedTasks | undefined = undefined;
  const ended = new AbortController();
  closed.promise.catch((error) => ended.abort(error));
  const close = (): Promise<void> => {
    signal?.removeEventListener("abort", close);
    closed.reject(new ConnectionError("closed", `The connection to ${link.label} was closed.`));
    return closing ??= tasks?.cancelAll()?.then(() => link.end()) ?? link.end();
  };
  signal?.addEventListener("abort", close);
  const restart = async (): Promise<void> => {
    await link.end();
    if (closing) return closed.promise;
    link = open();
  };

  function forUser(error: unknown): unknown {
    if (error instanceof UserError && options.advice) error.advise(options.advice);
    if (!(error instanceof UserError && "url" in target)) return error;
    error.message = withoutEchoes(error.message, secretsInRequest(target.url, new Headers(options.headers)));
    return error;
  }

  const { client, revision, handshake } = await Promise.race([
    closed.promise,
    negotiate({
      link: () => link,
      restart: "command" in target ? restart : undefined,
      elicit,
      timeoutMs,
      revision: options.revision,
      handshakeOnly: transport === "sse",
    }),
  ]).catch(async (error) => {
    await close();
    throw forUser(error);
  });

  async function exchange(method: string, send: () => Promise<unknown>): Promise<unknown> {
    try {
      if (!closing) return unseal(await send());
    } catch (error) {
      if (!closing) throw forUser(explain(error, link, method, timeoutMs));
    }
    return closed.promise;
  }

  const request: Connection["request"] = (method, params) =>
    exchange(method, () => client.request({ method, params }, ANY_RESULT, { timeout: timeoutMs }));

  const awaited = tasks = new AwaitedTasks({
    link,
    stateless: isStateless(revision),
    timeoutMs,
    closed: ended.signal,
    request,
    cancel: (taskId) => client.request({ method: "tasks/cancel", params: { taskId } }, ANY_RESULT),
  });
  const takesTasks = !isStateless(revision) &&
    isObject(valueAt(handshake, ["capabilities", "tasks", "requests", "tools", "call"]));

  let tools: unknown[] | undefined;
  async function list(name: ListName): Promise<Listing> {
    const listing = await readPages(name, request);
    if (name === "tools") tools = listing.items;
    return listing;
  }

  async function callTool(name: string, args: JsonObject = {}, meta?: JsonObject): Promise<JsonObject> {
    // A stateless server may want arguments repeated in headers, and says which in the tool's input schema.
    if ((isStateless(revision) || takesTasks) && !tools) await list("tools").catch(() => tools = []);
    const listed = asObject(tools?.find((tool) => asObject(tool).name === name));
    if (isStateless(revision) && "url" in target) {
      refuseInvalidHeaders(link.label, name, asObject(listed.inputSchema));
    }
    const toolDefinition = { name, inputSchema: asObject(listed.inputSchema) } as Tool;
    const asTask = takesTasks && taskSupportOf(listed) === "required";
    const params = { name, arguments: args, ...meta && { _meta: meta }, ...asTask && { task: {} } };
    let began = 0;
    let result = await withAnswers(elicit, (answers) => {
      began = performance.now();
      return exchange(
        "tools/call",
        () => client.callTool({ ...params, ...answers }, { timeout: timeoutMs, toolDefinition }),
      );
    });
    const handle = handleIn(result);
    if (handle) {
      result = await awaited.resultOf(handle, began).catch((error) => Promise.reject(forUser(error)));
    }
    if (isObject(result)) return result;
    throw new ConnectionError(
      "reply",
      `${link.label} answered tools/call with ${quote(result)}, not an object.`,
    );
  }

  return {
    label: link.label,
    transport,
    revision,
    serverInfo: asObject(handshake.serverInfo ?? asObject(handshake._meta)[META.serverInfo]),
    capabilities: asObject(handshake.capabilities),
    instructions: asString(handshake.instructions),
    handshake,
    closed: ended.signal,
    listTools: () => list("tools"),
    list,
    callTool,
    request,
    close,
  };
}
