import { html } from "hono/html";
import { NAME, VERSION } from "../../base/version.ts";
import { type Asset, ASSET_PATH } from "./assets.ts";
import { BASE_STYLE } from "./style.ts";

/** What hono's `html` tag returns. It escapes every value that is not itself Html. */
export type Html = ReturnType<typeof html>;

export interface PageLink {
  label: string;
  href: string;
}

/** Where a page is shown: in a lab, in a tap, or in a folder of static files. */
export interface Site {
  /** The first is also where the name in the header leads. */
  links: PageLink[];
  /** What goes before the file name of an asset. */
  assetPath: string;
}

export interface Page {
  title: string;
  /** The label of the link to mark as current. Default: the title. */
  section?: string;
  /** Beside the base stylesheet. */
  assets?: Asset[];
  /** More for the head, such as the policy of a page that has no headers. */
  head?: Html;
  body: Html;
}

/** No inline script or style, and nothing from another origin. */
export const CONTENT_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
  "connect-src 'self'; form-action 'self'; base-uri 'none'";

export const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": `${CONTENT_POLICY}; frame-ancestors 'none'`,
  "x-content-type-options": "nosniff",
  // With no-referrer, a browser would send the lab's own forms with the Origin "null".
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const ICON = "data:image/svg+xml," + encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#3558d4"/>' +
    '<path d="M6 9h11l-3-3M18 15H7l3 3" fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round" ' +
    'stroke-linejoin="round"/></svg>',
);

export async function pageResponse(site: Site, page: Page, status = 200): Promise<Response> {
  return new Response(String(await layout(site, page)), { status, headers: PAGE_HEADERS });
}

export function layout({ links, assetPath }: Site, page: Page): Html {
  const { title, section = title, assets = [], head, body } = page;
  const tags = [BASE_STYLE, ...assets].map(({ kind, file }) =>
    kind === "css"
      ? html`<link rel="stylesheet" href="${assetPath}${file}">`
      : html`<script defer src="${assetPath}${file}"></script>`
  );
  const nav = links.map(({ label, href }) =>
    html`<a href="${href}" aria-current="${label === section ? "page" : "false"}">${label}</a>`
  );
  return html`
    <!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        ${head}
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · ${NAME}</title>
        <link rel="icon" href="${ICON}">
        ${tags}
      </head>
      <body>
        <a class="skip" href="#main">Skip to the content</a>
        <header class="top">
          <a class="brand" href="${links[0]
            ?.href}"><img src="${ICON}" alt="" width="22" height="22">${NAME}</a>
          <nav aria-label="Pages">${nav}</nav>
        </header>
        <main id="main">${body}</main>
        <footer>${NAME} ${VERSION}</footer>
      </body>
    </html>
  `;
}

export function failurePage(title: string, message: string, onward: PageLink): Page {
  const body = html`
    <div class="empty">
      <h1>${title}</h1>
      <p>${message}</p>
      <a class="button" href="${onward.href}">${onward.label}</a>
    </div>
  `;
  return { title, body };
}

/** What goes before each path of a scope. */
export function baseOf(scope: string): string {
  return scope ? `/scope/${scope}` : "";
}

export function labSite(scope: string): Site {
  const paths = { Home: "/", Chat: "/c", Traces: "/traces", Wikipedia: "/wiki" };
  const links = Object.entries(paths).map(([label, path]) => ({ label, href: baseOf(scope) + path }));
  return { links, assetPath: ASSET_PATH };
}

/** For a tap, and for a trace that is opened from a file. */
export function tracesSite(scope: string): Site {
  return { links: [{ label: "Traces", href: `${baseOf(scope)}/traces` }], assetPath: ASSET_PATH };
}
