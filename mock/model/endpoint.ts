import { dropCopiesOf } from "../../base/memory.ts";
import { type BrokenRequest, readCapped } from "../../base/body.ts";
import { reasonOf } from "../../base/errors.ts";
import { transcribe } from "../../base/event-stream.ts";
import { nestsDeeperThan } from "../../base/json.ts";
import { formatBytes, percentDecoded, quote } from "../../base/text.ts";
import { NAME } from "../../base/version.ts";
import { type IncomingRequest, JSON_HEADERS } from "../../mcp/http/incoming-request.ts";
import { ApiError } from "../../wires/api-error.ts";
import type { ApiResponse, MockApi } from "../../wires/mock-api.ts";
import { wireServing } from "../../wires/serving.ts";
import type { Wire } from "../../wires/wire.ts";
import { brainOf, type BrainSettings } from "./brain.ts";
import type { Script } from "./script.ts";

/** Stands before each reply. `serve` answers the request with these settings changed, as often as it is called. */
export type ModelInterceptor = (
  serve: (changes: Partial<BrainSettings>) => Promise<ApiResponse>,
  wire: Wire,
  state: BrainSettings["state"],
) => Promise<ApiResponse>;

export interface ModelSettings extends Omit<BrainSettings, "script"> {
  /** Asked for each request, since mock files reload and tests add replies. */
  script?(scope: string): Script | Promise<Script>;
  intercept?: ModelInterceptor;
  maxRequestBytes: number;
  maxDepth: number;
}

/** The mock model, on whichever API the path belongs to. It never rejects. */
export async function serveModel(
  incoming: IncomingRequest,
  path: string,
  settings: ModelSettings,
): Promise<void> {
  const wire = wireServing(incoming.request, path);
  const api = await wire.mock!.load();
  const { status = 200, headers, body } = await answer(api, wire, incoming, path, settings).catch((thrown) =>
    api.renderError(
      thrown instanceof ApiError
        ? thrown
        : new ApiError(`The mock model failed: ${reasonOf(thrown)}`, null, null, 500),
    )
  );
  if (typeof body === "string") return await incoming.reply(status, { ...JSON_HEADERS, ...headers }, body);
  if (body instanceof Uint8Array) {
    return await incoming.replyBytes({ status, headers, ...transcribe(body) }, body);
  }
  incoming.open(headers);
  for (const event of body.slice(0, -1)) incoming.write(event);
  await incoming.close(body.at(-1));
}

async function answer(
  api: MockApi,
  wire: Wire,
  incoming: IncomingRequest,
  path: string,
  settings: ModelSettings,
): Promise<ApiResponse> {
  const { method, headers, url } = incoming.request;
  const atPath = api.routes.filter((route) => route.path.test(path));
  if (atPath.length === 0) {
    const message = `There is nothing at ${quote(path)}. The mock model has ${api.summary}.`;
    throw new ApiError(message, null, "unknown_url", 404);
  }
  if (headers.get("upgrade")?.toLowerCase() === "websocket") {
    // On this status a client turns to HTTP at once. On any other it tries again for seconds.
    throw new ApiError("The mock model serves no WebSocket. Use HTTP.", null, "websocket_not_supported", 426);
  }
  const route = atPath.find((route) => route.method === method);
  if (!route) {
    const allow = atPath.map((route) => route.method).join(", ");
    const error = new ApiError(
      `${method} is not allowed here. Use ${allow}.`,
      null,
      "method_not_supported",
      405,
    );
    const rendered = api.renderError(error);
    return { ...rendered, headers: { ...rendered.headers, allow } };
  }
  const body = method === "POST" ? await readBody(incoming, settings) : undefined;
  const params = route.path.exec(path)!.slice(1).map((part) => percentDecoded(part ?? ""));
  const script = await settings.script?.(incoming.scope);
  const notes = {};
  incoming.exchange.handled = [{ request: {}, notes }];
  const isOwnClient = headers.get("user-agent")?.startsWith(`${NAME}/`);
  const serve = async (changes: Partial<BrainSettings>): Promise<ApiResponse> =>
    await route.serve(
      { url, headers, params, body },
      brainOf({ ...settings, script, notes, isOwnClient, ...changes }, wire, incoming.scope),
    );
  return await (settings.intercept && method === "POST"
    ? settings.intercept(serve, wire, settings.state)
    : serve({}));
}

async function readBody(
  { request, exchange }: IncomingRequest,
  { maxRequestBytes, maxDepth }: ModelSettings,
): Promise<unknown> {
  const text = exchange.request.body = await readCapped(request, maxRequestBytes).catch(
    (error: BrokenRequest) => {
      throw new ApiError(reasonOf(error), null, null, error.status);
    },
  );
  if (text === undefined) {
    const message = `The request is past the limit of ${
      formatBytes(maxRequestBytes)
    } (--max-model-request-mb).`;
    throw new ApiError(message, null, "request_too_large", 413);
  }
  dropCopiesOf(text);
  if (nestsDeeperThan(text, maxDepth)) {
    throw new ApiError(`The JSON nests deeper than the limit of ${maxDepth} levels (--max-depth).`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ApiError(
      `Cannot parse the JSON body of the request: ${text.trim() ? reasonOf(error) : "it is empty"}.`,
    );
  }
}
