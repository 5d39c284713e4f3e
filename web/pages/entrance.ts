import { html } from "hono/html";
import { readCapped } from "../../base/body.ts";
import type { State } from "../../store/store.ts";
import type { Refusal } from "../../base/refusal.ts";
import { refusalResponse } from "../refuse.ts";
import { type Route, wantsPage } from "../route.ts";
import { DRAFT_QUERY, keepDraft } from "./drafts.ts";
import { readForm } from "./form.ts";
import { failurePage, labSite, pageResponse, type Site, tracesSite } from "./shell.ts";

const SIGN_IN_QUERY = "sign-in";
const PAGES_WITH_FORMS = /^\/(c(\/|$)|$)/;
const MAX_FORM_BYTES = 16 * 1024;

/**
 * The answer to a request that may not see its page yet: a refusal, the form that asks for the token, or the
 * redirect that sets the cookie. Nothing, if it may go on. `refusal` is what the access checks said to it.
 * A lab's `state` keeps a form that has to wait for the token.
 */
export async function turnAway(
  request: Request,
  { scope, path }: Route,
  refusal: Refusal | undefined,
  { cookieFor, state }: { cookieFor(token: string): string | undefined; state?: State },
): Promise<Response | undefined> {
  const site = state ? labSite(scope) : tracesSite(scope);
  const drafts = PAGES_WITH_FORMS.test(path) ? state : undefined;
  const url = new URL(request.url);
  const token = !refusal || refusal.status === 401 ? await tokenIn(request, url) : null;
  const wasWrong = token !== null || url.searchParams.get(SIGN_IN_QUERY) === "wrong";
  for (const name of ["token", SIGN_IN_QUERY]) url.searchParams.delete(name);
  const cookie = token === null ? undefined : cookieFor(token);
  if (cookie) return seeOther(url, { "set-cookie": cookie });
  if (!refusal) return;
  if (!wantsPage(request)) return refusalResponse(refusal);
  if (refusal.status !== 401) return await errorPage(site, refusal.status, "Not allowed", refusal.message);
  // The browser cannot go Back to a page that was the answer to a POST.
  if (request.method === "POST" && (wasWrong || drafts)) {
    if (wasWrong) url.searchParams.set(SIGN_IN_QUERY, "wrong");
    else if (drafts) {
      const id = await readForm(request).then((form) => keepDraft(drafts, form)).catch(() => undefined);
      if (!id) return await signInPage(site, url, false);
      url.searchParams.set(DRAFT_QUERY, id);
    }
    return seeOther(url);
  }
  return await signInPage(site, url, wasWrong);
}

export function errorPage(site: Site, status: number, title: string, message: string): Promise<Response> {
  const { href, label } = site.links[0]!;
  return pageResponse(site, failurePage(title, message, { href, label: `Go to ${label}` }), status);
}

async function tokenIn(request: Request, { searchParams }: URL): Promise<string | null> {
  if (request.method === "GET") return searchParams.get("token");
  if (!searchParams.has(SIGN_IN_QUERY)) return null;
  const form = await readCapped(request, MAX_FORM_BYTES).catch(() => undefined);
  return new URLSearchParams(form).get("token") ?? "";
}

function seeOther(url: URL, headers?: Record<string, string>): Response {
  return new Response(null, {
    status: 303,
    headers: { "location": pathOf(url), "cache-control": "no-store", ...headers },
  });
}

/** With two slashes at its start, it would name another host. */
function pathOf({ pathname, search }: URL): string {
  return pathname.replace(/^\/+/, "/") + search;
}

function signInPage(site: Site, url: URL, wasWrong: boolean): Promise<Response> {
  const action = `${pathOf(url)}${url.search ? "&" : "?"}${SIGN_IN_QUERY}`;
  const body = html`
    <form class="empty" method="post" action="${action}">
      <h1>This lab needs its token</h1>
      <p>It was given at the start, as <code>--token</code> or <code>LAB_TOKEN</code>.</p>
      ${url.searchParams.has(DRAFT_QUERY) && html`<p>What you typed is kept until you have signed in.</p>`}
      ${wasWrong && html`<div class="notice bad" role="alert">That token is wrong.</div>`}
      <div class="row">
        <input type="password" name="token" aria-label="Token" autocomplete="current-password" required autofocus>
        <button class="primary">Sign in</button>
      </div>
    </form>
  `;
  return pageResponse(site, { title: "Sign in", body }, 401);
}
