// The step of a login that a browser takes.
import { Buffer } from "node:buffer";
import { recordOf } from "../headers.ts";
import { idOf, type Provider } from "./providers.ts";
import { locationOf, type WholeRequest, type WholeResponse } from "./send.ts";
import type { LoginStepPlan, StepContext } from "./steps.ts";
import type { LoginView } from "./view.ts";

/** An answer that comes at once is passed on. A provider's pages work only on its own origin, so the user is sent there. */
export function authorize(
  provider: Provider,
  request: WholeRequest,
  { view, cannot }: StepContext,
): LoginStepPlan {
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
      if (provider.sendsIssuer && !hasCallback) {
        cannot(
          "will name itself to a client that did not register through this tap, and strict clients refuse that",
        );
      }
      return redirectTo(url.href);
    },
  };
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

function answerClient(provider: Provider, to: URL, view: LoginView, cameBy?: string): WholeResponse {
  const code = to.searchParams.get("code");
  if (code && cameBy) provider.codes.set(idOf(code), cameBy);
  return redirectTo(view.answer(provider, to));
}

function placeOf(url: URL | null): string | undefined {
  return url?.href.replace(/[?#].*/s, "");
}
