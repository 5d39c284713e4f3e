import { html } from "hono/html";
import { readCapped } from "../../base/body.ts";
import { checkForm, type Door, type Refusal } from "../door.ts";
import { refusalResponse } from "../refuse.ts";
import { wantsPage } from "./paths.ts";
import { pageResponse, type Site } from "./shell.ts";

const SIGN_IN_QUERY = "sign-in";
const MAX_FORM_BYTES = 16 * 1024;

/**
 * The answer to a request that may not see its page yet: a refusal, the form that asks for the token, or the
 * redirect that sets the cookie. Nothing, if it may go on. `refusal` is what the door said to it.
 */
export async function turnAway(
  request: Request,
  door: Door,
  site: Site,
  refusal: Refusal | undefined,
): Promise<Response | undefined> {
  refusal = checkForm(request) ?? refusal;
  const url = new URL(request.url);
  const token = !refusal || refusal.status === 401 ? await tokenIn(request, url) : null;
  for (const name of ["token", SIGN_IN_QUERY]) url.searchParams.delete(name);
  const here = url.pathname.replace(/^\/+/, "/") + url.search;
  const cookie = token === null ? undefined : door.cookieFor(token, request);
  if (cookie) {
    const headers = { "location": here, "set-cookie": cookie, "cache-control": "no-store" };
    return new Response(null, { status: 303, headers });
  }
  if (!refusal) return;
  if (!wantsPage(request)) return refusalResponse(refusal);
  if (refusal.status !== 401) return await errorPage(site, refusal.status, "Not allowed", refusal.message);
  return await signInPage(site, `${here}${url.search ? "&" : "?"}${SIGN_IN_QUERY}`, token !== null);
}

export function errorPage(site: Site, status: number, title: string, message: string): Promise<Response> {
  const [first] = site.links;
  const body = html`
    <div class="empty">
      <h1>${title}</h1>
      <p>${message}</p>
      <a class="button" href="${first?.href}">Go to ${first?.label}</a>
    </div>
  `;
  return pageResponse(site, { title, body }, status);
}

async function tokenIn(request: Request, { searchParams }: URL): Promise<string | null> {
  if (request.method === "GET") return searchParams.get("token");
  if (!searchParams.has(SIGN_IN_QUERY)) return null;
  const form = await readCapped(request, MAX_FORM_BYTES).catch(() => undefined);
  return new URLSearchParams(form).get("token") ?? "";
}

function signInPage(site: Site, action: string, wasWrong: boolean): Promise<Response> {
  const body = html`
    <form class="empty" method="post" action="${action}">
      <h1>This lab needs its token</h1>
      <p>It was given at the start, as <code>--token</code> or <code>LAB_TOKEN</code>.</p>
      ${wasWrong && html`<div class="notice bad" role="alert">That token is wrong.</div>`}
      <div class="row">
        <input type="password" name="token" aria-label="Token" autocomplete="current-password" required autofocus>
        <button class="primary">Sign in</button>
      </div>
    </form>
  `;
  return pageResponse(site, { title: "Sign in", body }, 401);
}
