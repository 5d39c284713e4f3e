// What the tap changes in each step of a login.
import { Buffer } from "node:buffer";
import { asArray, asObject, asString, isObject, type JsonObject, tryParse } from "../../../base/json.ts";
import { recordOf } from "../headers.ts";
import { idOf, type Provider } from "./providers.ts";
import type { LoginRoute } from "./routes.ts";
import { documentIn, locationOf, type WholeRequest, type WholeResponse, without } from "./send.ts";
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

/** Passes on the answer that a browser brings back. Undefined where no login waits for it. */
export function callback(provider: Provider, url: URL, view: LoginView): WholeResponse | undefined {
  const redirect = provider.redirects.get(url.pathname.split("/").at(-1)!);
  if (!redirect) return;
  const to = new URL(redirect);
  for (const [name, value] of url.searchParams) to.searchParams.append(name, value);
  return answerClient(provider, to, view, view.callbackFor(provider, redirect));
}

export function redirectTo(location: string): WholeResponse {
  return {
    status: 302,
    rawHeaders: ["Location", location, "Cache-Control", "no-store"],
    body: Buffer.alloc(0),
  };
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
function register(provider: Provider, request: WholeRequest, { view }: StepContext): LoginStepPlan {
  const sent = tryParse(String(request.body));
  const own = asArray(asObject(sent).redirect_uris).flatMap((url) => asString(url) ?? []);
  if (!namesItself(provider) || !isObject(sent) || own.length === 0) {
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
      if (!client) return response;
      const kept = asArray(client.redirect_uris);
      provider.registered.set(String(client.client_id), own.filter((_, at) => kept.includes(added[at])));
      if (kept.length === 0) return response;
      return withJson(response, {
        ...client,
        redirect_uris: kept.filter((url) => !added.includes(String(url))),
      });
    },
  };
}

/** An answer that comes at once is passed on. A provider's pages work only on its own origin, so the user is sent there. */
function authorize(provider: Provider, request: WholeRequest, { view, cannot }: StepContext): LoginStepPlan {
  const params = view.restoreResource(request.url.searchParams);
  const own = params.get("redirect_uri") ?? "";
  const hasCallback = URL.canParse(own) &&
    provider.registered.get(params.get("client_id") ?? "")?.includes(own);
  if (hasCallback) {
    provider.redirects.set(idOf(own), own);
    params.set("redirect_uri", view.callbackFor(provider, own));
  }
  const url = Object.assign(new URL(request.url), { search: String(params) });
  return {
    request: { ...request, url },
    shown(response) {
      const to = locationOf(response, url);
      const isAnswer = to && placeOf(to) === placeOf(URL.parse(params.get("redirect_uri") ?? ""));
      if (isAnswer) return hasCallback ? callback(provider, to, view)! : answerClient(provider, to, view);
      const wantsPage = recordOf(request.rawHeaders).accept?.includes("text/html");
      if (request.method !== "GET" || (response.status >= 400 && !wantsPage)) return response;
      if (namesItself(provider) && !hasCallback) {
        cannot(
          "will name itself to a client that did not register through this tap, and strict clients refuse that",
        );
      }
      return redirectTo(url.href);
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

function answerClient(provider: Provider, to: URL, view: LoginView, cameBy?: string): WholeResponse {
  const code = to.searchParams.get("code");
  if (code && cameBy) provider.codes.set(idOf(code), cameBy);
  return redirectTo(view.answer(provider, to));
}

function namesItself({ metadata }: Provider): boolean {
  return metadata?.authorization_response_iss_parameter_supported === true;
}

function placeOf(url: URL | null): string | undefined {
  return url?.href.replace(/[?#].*/s, "");
}

function withJson({ status, rawHeaders }: WholeResponse, document: JsonObject): WholeResponse {
  return { status, rawHeaders: without(rawHeaders, "etag"), body: Buffer.from(JSON.stringify(document)) };
}
