// What the tap changes in each step of a login.
import { Buffer } from "node:buffer";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type JsonObject,
  spelled,
  tryParse,
} from "../../../base/json.ts";
import { recordOf } from "../headers.ts";
import { authorize } from "./authorize.ts";
import { idOf, type Provider } from "./providers.ts";
import type { LoginRoute } from "./routes.ts";
import { documentIn, type WholeRequest, type WholeResponse, without } from "./send.ts";
import type { LoginView } from "./view.ts";

export interface LoginStepPlan {
  /** What the upstream gets. */
  request: WholeRequest;
  /** What the client gets for the upstream's answer. */
  shown(response: WholeResponse): WholeResponse;
}

export interface StepContext {
  view: LoginView;
  /** Tells the user of something that cannot work behind a changed URL. */
  cannot(what: string): void;
}

export function planStep(route: LoginRoute, request: WholeRequest, context: StepContext): LoginStepPlan {
  const { view } = context;
  if (route.step === "resource") return metadata(request, (document) => view.resourceMetadata(document));
  const { step, provider } = route;
  if (step === "metadata") return metadata(request, (document) => view.serverMetadata(provider, document));
  if (step === "authorize") return authorize(provider, request, context);
  return (step === "register" ? register : token)(provider, request, context);
}

function metadata(request: WholeRequest, edit: (document: JsonObject) => JsonObject): LoginStepPlan {
  return {
    request,
    shown(response) {
      const document = documentIn(response);
      return document ? withJson(response, edit(document)) : response;
    },
  };
}

/** A provider that names itself in its answer needs the tap's callback, since the client knows another issuer. */
function register(provider: Provider, request: WholeRequest, { view, cannot }: StepContext): LoginStepPlan {
  const sent = tryParse(String(request.body));
  const own = asArray(asObject(sent).redirect_uris).flatMap((url) => asString(url) ?? []);
  if (!provider.sendsIssuer || !isObject(sent) || own.length === 0) {
    return {
      request,
      shown: (same) => same,
    };
  }
  const added = own.map((url) => view.callbackFor(provider, url));
  return {
    request: {
      ...request,
      body: Buffer.from(JSON.stringify({ ...sent, redirect_uris: [...own, ...added] })),
    },
    shown(response) {
      const client = documentIn(response);
      if (response.status === 400) cannot("refused a registration to which the tap had added its callback");
      if (!client) return response;
      const kept = asArray(client.redirect_uris);
      provider.registered.set(spelled(client.client_id), own.filter((_, at) => kept.includes(added[at])));
      if (kept.length === 0) return response;
      return withJson(response, {
        ...client,
        redirect_uris: kept.filter((url) => !added.includes(spelled(url))),
      });
    },
  };
}

function token(provider: Provider, request: WholeRequest, { view, cannot }: StepContext): LoginStepPlan {
  const { "content-type": type = "", dpop } = recordOf(request.rawHeaders);
  if (!/x-www-form-urlencoded/i.test(type)) return { request, shown: (same) => same };
  const params = view.restoreResource(new URLSearchParams(String(request.body)));
  const cameBy = provider.codes.get(idOf(params.get("code") ?? ""));
  const named = params.get("redirect_uri");
  // Another URL than that of the authorization request stays as wrong as it is.
  if (cameBy && named !== null && cameBy.endsWith(idOf(named))) {
    params.set("redirect_uri", view.callbackFor(provider, named));
  }
  return {
    request: { ...request, body: Buffer.from(String(params)) },
    shown(response) {
      if (response.status >= 400 && (dpop || params.has("client_assertion"))) {
        cannot("refused a request that the client signed for the tap's URL");
      }
      return response;
    },
  };
}

function withJson({ status, rawHeaders }: WholeResponse, document: JsonObject): WholeResponse {
  return { status, rawHeaders: without(rawHeaders, "etag"), body: Buffer.from(JSON.stringify(document)) };
}
