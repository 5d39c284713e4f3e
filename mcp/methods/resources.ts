import type { JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import { CODE, invalidParams, requireString, RpcError } from "../jsonrpc.ts";
import { isStateless } from "../revisions.ts";
import { matchTemplate } from "./uri-template.ts";

const MAX_SUBSCRIPTIONS = 1000;
const MAX_URI_LENGTH = 8192;

export async function readResource(call: Call): Promise<JsonObject> {
  const uri = uriOf(call);
  const { resources, catalog } = call.server.served;
  const resource = resources.get(uri);
  if (resource) {
    return { contents: [{ uri, mimeType: resource.definition.mimeType, ...await resource.read(call) }] };
  }
  for (const template of catalog.templates ?? []) {
    const variables = matchTemplate(template.definition.uriTemplate, uri);
    const content = variables && await template.read(variables, call);
    if (content) return { contents: [{ uri, mimeType: template.definition.mimeType, ...content }] };
  }
  const code = isStateless(call.revision) ? CODE.invalidParams : CODE.resourceNotFound;
  throw new RpcError(
    code,
    `Resource not found: ${quote(uri, 200)}.${didYouMean(uri, resources.keys())}`,
    200,
    { uri },
  );
}

export function subscribe(call: Call): Promise<JsonObject> {
  if ((call.peer.state.subscriptions?.length ?? 0) >= MAX_SUBSCRIPTIONS) {
    throw invalidParams(`A session may subscribe to at most ${MAX_SUBSCRIPTIONS} resources.`);
  }
  return setSubscribed(call, true);
}

export function unsubscribe(call: Call): Promise<JsonObject> {
  return setSubscribed(call, false);
}

async function setSubscribed(call: Call, subscribed: boolean): Promise<JsonObject> {
  const uri = uriOf(call);
  await call.server.sessions.update(call.peer.session!, ({ subscriptions = [] }) => ({
    subscriptions: subscriptions.filter((other) => other !== uri).concat(subscribed ? [uri] : []),
  }));
  return {};
}

function uriOf({ params }: Call): string {
  const uri = requireString(params, "uri");
  if (uri.length > MAX_URI_LENGTH) {
    throw invalidParams(`"uri" is past the limit of ${MAX_URI_LENGTH} characters.`);
  }
  return uri;
}
