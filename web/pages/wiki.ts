import type { Hono } from "hono";
import { html } from "hono/html";
import { UserError } from "../../base/errors.ts";
import type { Section } from "../../base/markdown-sections.ts";
import { quote } from "../../base/text.ts";
import { openWikipedia, type Wikipedia, type WikipediaOptions } from "../../tools/wikipedia/articles.ts";
import type { ArticleName } from "../../tools/wikipedia/names.ts";
import type { Article } from "../../tools/wikipedia/reply.ts";
import { articleSections, findArticleSection } from "../../tools/wikipedia/sections.ts";
import { stylesheet } from "./assets.ts";
import { option } from "./form.ts";
import type { Lab, PageEnv } from "./lab.ts";
import { baseOf, type Html, labSite, pageResponse } from "./shell.ts";

type Fetched = { cache: "hit" | "miss"; article: Article } | { cache: "error"; message: string };
type Caller = Parameters<Wikipedia["article"]>[1];

/** It reads as the tools do, but not through them: a GET must not use up a fixture's answer or add a row. */
export function addWiki(app: Hono<PageEnv>, lab: Lab): void {
  const read = articleReader(lab.wikipedia);
  app.get("/wiki", async ({ req, env: { scope, info } }) => {
    const { title = "", lang = "", heading = "" } = req.query();
    const name = { title, lang: lang.trim() || "en" };
    const action = `${baseOf(scope)}/wiki`;
    const caller = { address: info?.remoteAddr?.hostname ?? "local", signal: req.raw.signal };
    const fetched = title.trim() ? await read(name, caller) : undefined;
    const body = html`
      <div class="wiki">
        <h1>Wikipedia</h1>
        ${titleForm(action, name)}
        ${fetched ? fetchedView(fetched, action, name, heading) : emptyView(action)}
      </div>
    `;
    return await pageResponse(labSite(scope), { title: "Wikipedia", assets: [WIKI_STYLE], body });
  });
}

function articleReader(options: WikipediaOptions): (wanted: ArticleName, caller: Caller) => Promise<Fetched> {
  let wikipedia: Wikipedia | undefined;
  return async (wanted, caller) => {
    try {
      wikipedia ??= await openWikipedia(options);
      const article = await wikipedia.article(wanted, caller);
      return { cache: article.cached ? "hit" : "miss", article };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { cache: "error", message: error.message };
    }
  };
}

function titleForm(action: string, { title, lang }: ArticleName): Html {
  return html`
    <form class="row fields" action="${action}">
      <label
        class="field grow"><span>Title</span><input name="title" value="${title}" placeholder="Yokohama" required data-testid="wiki-title"></label>
      <label
        class="field"><span>Language</span><input name="lang" value="${lang}" size="6" autocapitalize="off" data-testid="wiki-lang"></label>
      <button class="primary" data-testid="wiki-fetch">Fetch</button>
    </form>
  `;
}

function emptyView(action: string): Html {
  return html`
    <div class="empty">
      <h2>Read an article as a model gets it</h2>
      <p>Give a title, and then pick a heading. The text is cut into sections as <code>fetch_wikipedia_section</code> cuts it.</p>
      <a class="button" href="${action}?title=Yokohama">Try Yokohama</a>
    </div>
  `;
}

function fetchedView(fetched: Fetched, action: string, name: ArticleName, heading: string): Html {
  if (fetched.cache === "error") {
    return html`
      <div data-testid="wiki-cache" data-cache="error">
        <p class="notice bad" role="alert" data-testid="wiki-error">${fetched.message}</p>
      </div>
    `;
  }
  const { article, cache } = fetched;
  const sections = articleSections(article);
  const values = optionValues(sections);
  const section = sections[values.indexOf(heading)] ?? findArticleSection(sections, heading);
  const options = sections.map((one, index) =>
    option(values[index]!, `${"#".repeat(one.level)} ${one.heading}`, one === section)
  );
  const missing = `No heading matches ${quote(heading)}. Pick one from the list.`;
  const extract = html`<div class="text" dir="auto" data-testid="wiki-extract">${article.extract}</div>`;
  return html`
    <article class="card stack">
      <header class="row">
        <h2 data-testid="wiki-canonical-title">${article.title}</h2>
        <span class="badge" data-testid="wiki-cache" data-cache="${cache}">cache ${cache}</span>
        ${article.redirectedFrom && html`<span class="hint">Redirected from ${article.redirectedFrom}</span>`}
      </header>
      ${article.disambiguation &&
        html`<p class="notice">The title has several meanings. Fetch one of those below.</p>`}
      <form class="row fields" action="${action}">
        <input type="hidden" name="title" value="${name.title}">
        <input type="hidden" name="lang" value="${name.lang}">
        <label class="field grow"><span>Heading</span><select name="heading" data-testid="wiki-heading-select">${options}</select></label>
        <button data-testid="wiki-show-section">Show section</button>
      </form>
      ${heading.trim() && !section &&
        html`<p class="notice warn" role="alert" data-testid="wiki-error">${missing}</p>`}
      ${section && html`
        <h3>${section.heading}</h3>
        <div class="text" dir="auto" data-testid="wiki-section">${section.body}</div>
        ${section.body === "" &&
          html`<p class="muted">This section has no plain text. Pick another heading.</p>`}
      `}
      ${section
        ? html`<details><summary class="muted">The whole article</summary>${extract}</details>`
        : extract}
      <p class="hint">Wikipedia's text is by its contributors, under CC BY-SA 4.0.</p>
    </article>
  `;
}

/** An article may repeat a heading. As in Wikipedia's own links, the second is "History_2". */
function optionValues(sections: Section[]): string[] {
  const counts = new Map<string, number>();
  return sections.map(({ heading }) => {
    const count = (counts.get(heading) ?? 0) + 1;
    counts.set(heading, count);
    return count === 1 ? heading : `${heading}_${count}`;
  });
}

export const WIKI_STYLE = stylesheet(
  "wiki",
  `
.wiki { display: flex; flex-direction: column; gap: 1.25rem; width: 100%; max-width: 54rem; margin-inline: auto; }
.wiki article { gap: 1rem; overflow-wrap: anywhere; }
.wiki article h2 { font-size: 1.375rem; }
.wiki article form { padding-bottom: 1.125rem; border-bottom: 1px solid var(--line); }
.wiki h3 { font-size: 1.0625rem; }
.wiki .text { line-height: 1.65; white-space: pre-wrap; }
.wiki details .text { margin-top: 0.75rem; }`,
);
