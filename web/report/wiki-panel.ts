import { html } from "hono/html";
import { script } from "../pages/assets.ts";
import type { Html } from "../pages/shell.ts";
import { WIKI_STYLE } from "../pages/wiki.ts";
import { wikiPanelScript } from "./wiki-panel.js";

export const WIKI_PANEL_ASSETS = [WIKI_STYLE, script("wiki-panel", wikiPanelScript)];

export function wikiPanel(): Html {
  return html`
    <section class="wiki" id="wiki">
      <div>
        <h2>Wikipedia</h2>
        <p
          class="hint">An article in sections, as the lab's Wikipedia tools give it to a model. Your browser asks Wikipedia when you press Fetch.</p>
      </div>
      <form class="row fields">
        <label
          class="field grow"><span>Title</span><input value="Yokohama" required data-testid="pages-wiki-title"></label>
        <label
          class="field"><span>Language</span><input value="en" size="6" autocapitalize="off" data-testid="pages-wiki-lang"></label>
        <button class="primary" data-testid="pages-wiki-fetch">Fetch</button>
      </form>
      <noscript><p class="notice warn">This panel needs JavaScript. Turn it on, or run the lab and open /wiki.</p></noscript>
      <p class="hint" role="status" data-testid="pages-wiki-status"></p>
      <p class="notice bad" role="alert" data-testid="pages-wiki-error" hidden></p>
      <article class="card stack" data-testid="pages-wiki-article" hidden>
        <h3 data-testid="pages-wiki-canonical"></h3>
        <label class="field"><span>Heading</span><select data-testid="pages-wiki-heading"></select></label>
        <div class="text" dir="auto" data-testid="pages-wiki-extract"></div>
        <p
          class="hint"><a data-testid="pages-wiki-source">The article</a> is by Wikipedia's contributors, under CC BY-SA 4.0.</p>
      </article>
    </section>
  `;
}
